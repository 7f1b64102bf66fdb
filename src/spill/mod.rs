//! The one external sorter, shared by merge and query.
//!
//! Records gather in batches that fit the processor's cache. Each batch is sorted and kept as a
//! run in which a record holds only what it does not share with the one before. When the runs
//! fill the budget, some are merged into a compressed run in a file that has no name. The
//! result is a merge of all runs, in memory and on disk.

mod batch;
mod run;
mod sorter;
mod table;
mod tournament;

pub(crate) use sorter::{Sorted, Sorter};
pub(crate) use table::Table;
pub(crate) use tournament::{Ordered, Tournament};

use crate::scan::{Block, WIDTH};

/// What becomes of equal records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duplicates {
    Keep,
    Drop,
}

/// The number of leading bytes that `a` and `b` have in common.
#[inline]
pub(crate) fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let length = a.len().min(b.len());
    let difference = |at: usize| {
        let word = |bytes: &[u8]| u128::from_le_bytes(Block::load(bytes, at).to_array());
        let bits = word(a) ^ word(b);
        (bits != 0).then(|| at + bits.trailing_zeros() as usize / 8)
    };
    if length < WIDTH {
        return a.iter().zip(b).take_while(|(a, b)| a == b).count();
    }
    let mut at = 0;
    while at + WIDTH < length {
        if let Some(found) = difference(at) {
            return found;
        }
        at += WIDTH;
    }
    difference(length - WIDTH).unwrap_or(length)
}
