//! The URLs that the crawl has met, as a hash set of fingerprints that may outgrow its memory.

use std::io;

use crate::spill::Table;

const MEMORY: usize = 4 << 20;
const FIRST_BITS: u32 = 10;

pub(super) struct Seen {
    /// Two words a slot. The high bits pick the slot, so that growing is one pass in order.
    table: Table,
    bits: u32,
    count: u64,
}

impl Seen {
    pub fn new() -> Self {
        Self::with_bits(FIRST_BITS)
    }

    fn with_bits(bits: u32) -> Self {
        Self { table: Table::new(2 << bits, MEMORY), bits, count: 0 }
    }

    /// Returns whether the fingerprint is new.
    pub fn insert(&mut self, fingerprint: u128) -> io::Result<bool> {
        if self.count >= 1 << (self.bits - 1) {
            let mut old = std::mem::replace(self, Self::with_bits(self.bits + 1));
            for slot in 0..1 << old.bits {
                let words = old.words(slot)?;
                if words[0] != 0 {
                    self.place(words)?;
                }
            }
        }
        // Zero marks an empty slot.
        self.place([(fingerprint >> 64) as u64 | 1, fingerprint as u64])
    }

    fn place(&mut self, words: [u64; 2]) -> io::Result<bool> {
        let mut slot = words[0] >> (64 - self.bits);
        loop {
            match self.words(slot)? {
                [0, _] => break,
                known if known == words => return Ok(false),
                _ => slot = (slot + 1) % (1 << self.bits),
            }
        }
        self.table.set(2 * slot, words[0])?;
        self.table.set(2 * slot + 1, words[1])?;
        self.count += 1;
        Ok(true)
    }

    fn words(&mut self, slot: u64) -> io::Result<[u64; 2]> {
        Ok([self.table.get(2 * slot)?, self.table.get(2 * slot + 1)?])
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_128;

    #[test]
    fn nothing_is_forgotten_when_the_set_spills() {
        let mut seen = super::Seen::new();
        let fingerprints = || (0..140_000u32).map(|number| xxh3_128(&number.to_le_bytes()));
        assert!(fingerprints().all(|fingerprint| seen.insert(fingerprint).unwrap()));
        assert!(fingerprints().all(|fingerprint| !seen.insert(fingerprint).unwrap()));
    }
}
