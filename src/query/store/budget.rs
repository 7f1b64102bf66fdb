//! The memory budget, and each holder's share of it.
//!
//! No holder gets more than it leaves free, so there is always room for the next one. What is
//! granted depends on the data and the query alone, never on the number of workers.

use std::cell::Cell;
use std::io;

use crate::spill::{Duplicates, Sorter};

/// What cannot spill may overdraw the budget by this much, so that tiny budgets still work.
const OVERDRAFT: usize = 4 << 20;
const SMALLEST_SORTER: usize = 64 << 10;

pub(crate) struct Budget {
    limit: usize,
    used: Cell<usize>,
}

impl Budget {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, used: Cell::new(0) }
    }

    pub(crate) fn share(&self) -> Share<'_> {
        Share { budget: self, bytes: 0 }
    }

    pub(crate) fn free(&self) -> usize {
        self.limit.saturating_sub(self.used.get())
    }

    /// A sorter, and the share that must be kept for as long as it or its result is.
    pub(crate) fn sorter(&self) -> (Sorter, Share<'_>) {
        let mut share = self.share();
        share.set((self.free() / 2).max(SMALLEST_SORTER));
        (Sorter::new(share.bytes, Duplicates::Keep), share)
    }
}

/// Memory that is given back when this is dropped.
pub(crate) struct Share<'b> {
    budget: &'b Budget,
    bytes: usize,
}

impl Share<'_> {
    #[inline]
    pub(crate) fn set(&mut self, bytes: usize) {
        self.budget.used.set(self.budget.used.get() - self.bytes + bytes);
        self.bytes = bytes;
    }

    /// Asks to hold `bytes` in all. A holder that is refused must spill.
    #[inline]
    pub(crate) fn ask(&mut self, bytes: usize) -> bool {
        let is_granted = bytes <= self.bytes || 2 * bytes <= self.budget.free() + self.bytes;
        if is_granted {
            self.set(bytes);
        }
        is_granted
    }

    /// Takes `bytes` in all for something that cannot spill; `advice` says what it is and what to do.
    #[inline]
    pub(crate) fn demand(&mut self, bytes: usize, advice: &str) -> io::Result<()> {
        if bytes > self.bytes && self.budget.used.get() - self.bytes + bytes > self.budget.limit + OVERDRAFT {
            let message = format!("the query is past its memory budget (query-memory-limit): {advice}");
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, message));
        }
        self.set(bytes);
        Ok(())
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.set(0);
    }
}
