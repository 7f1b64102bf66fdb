//! Finds the end of a term in one step, as a rule, so that the processor has no loop's end to guess.

use crate::scan::{self, Block, WIDTH};

/// Like [`scan::find`], but tests `STEP` bytes at a time: a multiple of 16, up to 64.
#[inline(always)]
pub(super) fn find<const STEP: usize>(bytes: &[u8], mut at: usize, test: impl Fn(Block) -> Block) -> usize {
    while let Some(step) = bytes.get(at..).and_then(<[u8]>::first_chunk::<STEP>) {
        let mut mask = 0;
        for offset in (0..STEP / WIDTH).map(|index| index * WIDTH) {
            mask |= u64::from(test(Block::load(step, offset)).mask()) << offset;
        }
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += STEP;
    }
    scan::find(bytes, at, test)
}
