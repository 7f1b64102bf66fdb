//! Records in memory, sorted a few bytes at a time so that shared prefixes are read only once.

use std::ops::Range;

use super::{Duplicates, shared_length};

/// How many bytes of a record a key holds. Its last byte counts them.
const KEY_BYTES: usize = 7;

#[derive(Clone, Copy)]
struct Entry {
    /// While sorting, the bytes at the current depth; afterwards, how many it shares with the entry before.
    key: u64,
    start: u32,
    length: u32,
}

impl Entry {
    #[inline]
    fn bytes_from(self, depth: usize, bytes: &[u8]) -> &[u8] {
        &bytes[self.start as usize + depth..self.start as usize + self.length as usize]
    }

    #[inline]
    fn load_key(&mut self, depth: usize, bytes: &[u8]) {
        let count = (self.length as usize - depth).min(KEY_BYTES);
        let word = bytes[self.start as usize + depth..].first_chunk().expect("the batch is padded");
        self.key = u64::from_be_bytes(*word) & !(u64::MAX >> (8 * count)) | count as u64;
    }
}

#[derive(Default)]
pub(super) struct Batch {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl Batch {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The memory in use.
    #[inline]
    pub(super) fn size(&self) -> usize {
        self.bytes.len() + self.entries.len() * size_of::<Entry>()
    }

    #[inline]
    pub(super) fn push(&mut self, parts: &[&[u8]]) {
        let start = self.bytes.len();
        for part in parts {
            self.bytes.extend_from_slice(part);
        }
        self.entries.push(Entry { key: 0, start: start as u32, length: (self.bytes.len() - start) as u32 });
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
    }

    /// The records in order, each with the length that it shares with the one before. Clear the batch next.
    pub(super) fn sorted(&mut self, duplicates: Duplicates) -> impl Iterator<Item = (&[u8], usize)> + Clone {
        self.bytes.extend([0; size_of::<u64>()]);
        self.sort();
        let is_kept = move |&(index, entry): &(usize, &Entry)| {
            duplicates == Duplicates::Keep || index == 0 || entry.key < u64::from(entry.length)
        };
        let (bytes, entries) = (&self.bytes, self.entries.iter().enumerate().filter(is_kept));
        entries.map(|(_, entry)| (entry.bytes_from(0, bytes), entry.key as usize))
    }

    fn sort(&mut self) {
        // Groups of entries that agree up to a depth, with what the first shares with the entry before the group.
        let mut groups: Vec<(Range<usize>, usize, u64)> = vec![(0..self.entries.len(), 0, 0)];
        while let Some((range, mut depth, mut shared)) = groups.pop() {
            let mut start = range.start;
            let group = &mut self.entries[range];
            if let [first, second] = group {
                let (a, b) = (first.bytes_from(depth, &self.bytes), second.bytes_from(depth, &self.bytes));
                let common = shared_length(a, b);
                if a.get(common) > b.get(common) {
                    std::mem::swap(first, second);
                }
                (first.key, second.key) = (shared, (depth + common) as u64);
                continue;
            }
            depth += common_length(group, depth, &self.bytes);
            for entry in group.iter_mut() {
                entry.load_key(depth, &self.bytes);
            }
            group.sort_unstable_by_key(|entry| entry.key);

            let mut previous_key = None;
            for equals in group.chunk_by_mut(|a, b| a.key == b.key) {
                let key = equals[0].key;
                if let Some(previous) = previous_key.replace(key) {
                    shared = depth as u64 + u64::from((previous ^ key).leading_zeros() / 8).min(previous & 0xFF);
                }
                if equals.len() > 1 && key & 0xFF == KEY_BYTES as u64 {
                    groups.push((start..start + equals.len(), depth + KEY_BYTES, shared));
                } else {
                    equals.iter_mut().for_each(|entry| entry.key = entry.length.into());
                    equals[0].key = shared;
                }
                start += equals.len();
            }
        }
    }
}

/// How many bytes from `depth` on are the same in all of `group`.
fn common_length(group: &[Entry], depth: usize, bytes: &[u8]) -> usize {
    let Some((first, others)) = group.split_first() else { return 0 };
    let mut common = first.bytes_from(depth, bytes);
    // From the far end, where input that is nearly in order differs most.
    for other in others.iter().rev() {
        common = &common[..shared_length(common, other.bytes_from(depth, bytes))];
        if common.is_empty() {
            break;
        }
    }
    common.len()
}
