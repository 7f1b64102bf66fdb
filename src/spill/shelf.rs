//! Memory for runs, taken from the system and given back in large pieces.
//!
//! An allocator would keep what one thread frees from the others, and fault it in a page at a time.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use memmap2::MmapMut;

use super::ranges::{Key, Sampler};
use super::run::{self, Run};

pub(super) const HUGE_PAGE: usize = 2 << 20;
const PAGE: usize = 4 << 10;
/// Input that is nearly all duplicates makes runs too small to ever fill a shelf.
const RUNS_LIMIT: usize = 64;
/// What a sample takes besides its bytes.
const KEY_OVERHEAD: usize = 48;

/// A piece of memory that is being filled with runs.
pub(super) struct Shelf {
    map: MmapMut,
    page: usize,
    /// Each run's place, and the length of its longest record.
    runs: Vec<(Range<usize>, usize)>,
    used: usize,
    samples: Vec<Key>,
}

/// The runs of a full shelf. Its memory goes when they all do.
pub(super) struct Stock {
    pub runs: Vec<Run>,
    pub samples: Vec<Key>,
    pub cost: usize,
}

impl Shelf {
    pub(super) fn new(size: usize) -> io::Result<Self> {
        let map = MmapMut::map_anon(size)?;
        let is_huge = size.is_multiple_of(HUGE_PAGE);
        // Only a hint, which a system without huge pages refuses.
        #[cfg(target_os = "linux")]
        let _ = is_huge.then(|| map.advise(memmap2::Advice::HugePage));
        Ok(Self { map, page: if is_huge { HUGE_PAGE } else { PAGE }, runs: Vec::new(), used: 0, samples: Vec::new() })
    }

    pub(super) fn has_room(&self, size: usize) -> bool {
        self.used + size <= self.map.len() && self.runs.len() < RUNS_LIMIT
    }

    /// Adds a run of sorted `records`, each with the length that it shares with the one before.
    /// They take `size` bytes.
    pub(super) fn push<'a>(&mut self, records: impl Iterator<Item = (&'a [u8], usize)>, size: usize) {
        let (bytes, start, mut longest) = (&mut self.map[..], self.used, 0);
        let (mut at, mut sampler) = (start, Sampler::new(size));
        for (record, shared) in records {
            run::put_record(record, shared, bytes, &mut at);
            longest = longest.max(record.len());
            self.samples.extend(sampler.pass(record, shared));
        }
        self.used = at;
        self.runs.push((start..at, longest));
    }

    pub(super) fn into_stock(self) -> Stock {
        let (map, samples) = (Arc::new(self.map), self.samples);
        let runs: Vec<_> =
            self.runs.into_iter().map(|(range, longest)| Run::in_memory(map.clone(), range, longest)).collect();
        let cost = self.used.next_multiple_of(self.page)
            + runs.iter().map(Run::cursor_cost).sum::<usize>()
            + samples.iter().map(|key| key.len() + KEY_OVERHEAD).sum::<usize>();
        Stock { runs, samples, cost }
    }
}
