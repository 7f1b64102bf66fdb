//! An array of numbers that may be larger than its memory budget.

use std::io;

use super::TempFile;

/// Small, because neighbours are seldom wanted together.
const PAGE: usize = 512;
const WORD: usize = size_of::<u64>();

#[derive(Clone, Copy)]
struct Slot {
    page: u64,
    is_changed: bool,
}

/// Numbers that start as zero. Each page has one place in memory, and waits in a nameless file while another has it.
pub(crate) struct Table {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
    size: u64,
    file: Option<TempFile>,
}

impl Table {
    pub(crate) fn new(length: u64, memory: usize) -> Self {
        let pages = (length * WORD as u64).div_ceil(PAGE as u64);
        let count = pages.min((memory / (PAGE + size_of::<Slot>())) as u64).max(1);
        let slots = (0..count).map(|page| Slot { page, is_changed: false }).collect();
        Self { bytes: vec![0; count as usize * PAGE], slots, size: pages * PAGE as u64, file: None }
    }

    #[inline]
    pub(crate) fn get(&mut self, index: u64) -> io::Result<u64> {
        self.word(index, false).map(|word| u64::from_ne_bytes(*word))
    }

    #[inline]
    pub(crate) fn set(&mut self, index: u64, value: u64) -> io::Result<()> {
        self.word(index, true).map(|word| *word = value.to_ne_bytes())
    }

    #[inline]
    fn word(&mut self, index: u64, will_change: bool) -> io::Result<&mut [u8; WORD]> {
        let (page, offset) = (index / (PAGE / WORD) as u64, index as usize * WORD % PAGE);
        let slot = (page % self.slots.len() as u64) as usize;
        if self.slots[slot].page != page {
            self.exchange(slot, page)?;
        }
        self.slots[slot].is_changed |= will_change;
        Ok(self.bytes[slot * PAGE + offset..].first_chunk_mut().expect("a page holds whole words"))
    }

    #[cold]
    fn exchange(&mut self, slot: usize, page: u64) -> io::Result<()> {
        // All before the last byte is a hole, which reads as zeros.
        let create = || TempFile::new().and_then(|file| file.write_all_at(&[0], self.size).map(|()| file));
        let file = self.file.take().map_or_else(create, Ok)?;
        let (file, bytes) = (self.file.insert(file), &mut self.bytes[slot * PAGE..][..PAGE]);
        let old = std::mem::replace(&mut self.slots[slot], Slot { page, is_changed: false });
        if old.is_changed {
            file.write_all_at(bytes, old.page * PAGE as u64)?;
        }
        file.read_exact_at(bytes, page * PAGE as u64)
    }
}
