//! The one external sorter, shared by merge and query.
//!
//! Records gather in batches that fit the processor's cache. Each batch is sorted and kept as a
//! run in which a record holds only what it does not share with the one before. When the runs
//! fill the budget, some are merged into one run in a file that has no name. The
//! result is a merge of all runs, in memory and on disk.

mod batch;
mod file;
mod prefetch;
mod ranges;
mod run;
mod shelf;
mod sorter;
mod table;
mod tournament;

pub(crate) use file::{TempFile, describe, with_quota};
pub(crate) use ranges::Ranges;
pub(crate) use sorter::{Finished, Sorted, Sorter};
pub(crate) use table::Table;
pub(crate) use tournament::{Ordered, Tournament};

use wide::u8x16;

/// What becomes of equal records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duplicates {
    Keep,
    Drop,
}

/// The number of leading bytes that `a` and `b` have in common.
#[inline]
pub(crate) fn shared_length(a: &[u8], b: &[u8]) -> usize {
    const STEP: usize = 32;
    let length = a.len().min(b.len());
    if length < STEP {
        let words = a[..length].as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
        let at = 8 * words.take_while(|(a, b)| a == b).count();
        return at + a[at..].iter().zip(&b[at..]).take_while(|(a, b)| a == b).count();
    }
    let mut at = 0;
    loop {
        // The last step goes over some bytes again.
        at = at.min(length - STEP);
        let [a, b] = [a, b].map(|bytes| bytes[at..at + STEP].as_chunks().0);
        let equal = |half: usize| u8x16::from(a[half]).simd_eq(u8x16::from(b[half])).to_bitmask();
        let count = (equal(0) | equal(1) << 16).trailing_ones() as usize;
        at += count;
        if count < STEP || at == length {
            return at;
        }
    }
}
