//! Fingerprints, and a set of them.

use std::hash::{BuildHasher, RandomState};

use xxhash_rust::xxh3::xxh3_128_with_secret;

/// Hashes with a secret of this run, so that no input can be made to collide. No order depends on it.
pub(crate) struct Fingerprinter([u8; 192]);

impl Fingerprinter {
    pub(crate) fn new() -> Self {
        let (mut secret, random) = ([0; 192], RandomState::new());
        for (index, word) in secret.chunks_exact_mut(8).enumerate() {
            word.copy_from_slice(&random.hash_one(index).to_le_bytes());
        }
        Self(secret)
    }

    #[inline]
    pub(crate) fn of(&self, bytes: &[u8]) -> u128 {
        xxh3_128_with_secret(bytes, &self.0)
    }
}

const EMPTY: u128 = 0;
const FEWEST_BITS: u32 = 3;
/// How many slots are added when a run of full ones reaches the end.
const TAIL: usize = 16;

/// A set of fingerprints, each in the first free slot from the one that its leading bits name.
///
/// Unlike a general table, it costs one cache miss for an insertion, and grows in place and in order.
#[derive(Default)]
pub(crate) struct Seen {
    slots: Vec<u128>,
    bits: u32,
    count: usize,
}

impl Seen {
    /// Adds a fingerprint and says whether it is new.
    #[inline]
    pub(crate) fn insert(&mut self, print: u128) -> bool {
        if self.is_full() {
            self.grow();
        }
        let is_new = self.place(print.max(EMPTY + 1));
        self.count += usize::from(is_new);
        is_new
    }

    /// Loads the slots of fingerprints that are about to come, so that the waits for memory overlap.
    #[inline]
    pub(crate) fn expect(&self, prints: &[u128]) {
        let loaded = prints.iter().filter_map(|&print| self.slots.get(self.home(print)));
        std::hint::black_box(loaded.fold(0, |all, &slot| all ^ slot as u64));
    }

    /// The memory that it takes after the next insertion.
    #[inline]
    pub(crate) fn next_size(&self) -> usize {
        size_of::<u128>() << (self.bits.max(FEWEST_BITS) + u32::from(self.is_full()))
    }

    pub(crate) fn into_prints(self) -> impl Iterator<Item = u128> {
        self.slots.into_iter().filter(|&slot| slot != EMPTY)
    }

    #[inline]
    fn is_full(&self) -> bool {
        4 * (self.count + 1) > 3 << self.bits
    }

    #[inline]
    fn home(&self, print: u128) -> usize {
        ((print >> 65) as u64 >> (63 - self.bits)) as usize
    }

    #[inline]
    fn place(&mut self, print: u128) -> bool {
        let home = self.home(print);
        match self.slots[home..].iter_mut().find(|slot| **slot == EMPTY || **slot == print) {
            Some(slot) => std::mem::replace(slot, print) == EMPTY,
            None => {
                self.slots.reserve_exact(if self.slots.len() == self.slots.capacity() { TAIL } else { 0 });
                self.slots.push(print);
                true
            }
        }
    }

    /// Nearly all fingerprints move up, so going from the end they meet only those that have moved.
    #[cold]
    fn grow(&mut self) {
        let length = self.slots.len();
        self.bits = FEWEST_BITS.max(self.bits + 1);
        let new_length = length.max(1 << self.bits);
        self.slots.reserve_exact(new_length + TAIL - length);
        self.slots.resize(new_length, EMPTY);
        let mut waiting = Vec::new();
        for at in (0..length).rev() {
            match std::mem::replace(&mut self.slots[at], EMPTY) {
                EMPTY => {}
                print if self.home(print) < at => waiting.push(print),
                print => _ = self.place(print),
            }
        }
        waiting.into_iter().for_each(|print| _ = self.place(print));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_set_however_fingerprints_crowd() {
        let mut random = fastrand::Rng::with_seed(1);
        for shift in [0, 3, 100] {
            let (mut seen, mut expected) = (Seen::default(), std::collections::BTreeSet::new());
            let prints: Vec<_> = (0..1500).map(|n| (random.u128(..) >> shift) ^ [0, u128::MAX][n % 2]).collect();
            for _ in 0..4000 {
                let print = prints[random.usize(..prints.len())];
                assert_eq!(seen.insert(print), expected.insert(print));
            }
            assert_eq!(seen.into_prints().count(), expected.len());
        }
    }
}
