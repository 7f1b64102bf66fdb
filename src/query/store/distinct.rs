//! Drops repeated records and keeps the order of the rest.
//!
//! Records are told apart by 128-bit fingerprints. While those fit the budget, each new record is
//! passed on at once. After that, records wait in a spool and only fingerprints are sorted.

use std::io;

use super::spool::Spool;
use super::{Budget, Seen, Share};
use crate::spill::Sorter;

pub(crate) struct Distinct<'b> {
    budget: &'b Budget,
    seen: Seen,
    share: Share<'b>,
    overflow: Option<Overflow<'b>>,
}

struct Overflow<'b> {
    /// Each fingerprint with its record's number: from 1 in the spool, and 0 if it was passed on.
    prints: (Sorter, Share<'b>),
    records: Spool,
    count: u64,
}

impl<'b> Distinct<'b> {
    pub(crate) fn new(budget: &'b Budget) -> Self {
        Self { budget, seen: Seen::default(), share: budget.share(), overflow: None }
    }

    /// Is told of fingerprints that are about to come.
    #[inline]
    pub(crate) fn expect(&self, prints: &[u128]) {
        self.seen.expect(prints);
    }

    /// Says whether to pass `record` on now. If not, it is a repeat or will come from [`Self::finish`].
    #[inline]
    pub(crate) fn admit(&mut self, print: u128, record: &[u8]) -> io::Result<bool> {
        self.admit_parts(print, &[record])
    }

    /// Like [`Self::admit`], for the record that `parts` make when they are joined.
    #[inline]
    pub(crate) fn admit_parts(&mut self, print: u128, parts: &[&[u8]]) -> io::Result<bool> {
        if self.overflow.is_none() && self.share.ask(self.seen.next_size()) {
            return Ok(self.seen.insert(print));
        }
        self.defer(print, parts).map(|()| false)
    }

    fn defer(&mut self, print: u128, parts: &[&[u8]]) -> io::Result<()> {
        let overflow = match &mut self.overflow {
            Some(overflow) => overflow,
            None => {
                let mut prints = self.budget.sorter();
                for known in std::mem::take(&mut self.seen).into_prints() {
                    prints.0.push_parts(&[&known.to_be_bytes(), &[0; 8]])?;
                }
                self.share.set(0);
                self.overflow.insert(Overflow { prints, records: Spool::new(&[])?, count: 0 })
            }
        };
        overflow.count += 1;
        overflow.prints.0.push_parts(&[&print.to_be_bytes(), &overflow.count.to_be_bytes()])?;
        overflow.records.push_parts(parts)
    }

    /// Lends the new records that had to wait.
    pub(crate) fn finish<E: From<io::Error>>(self, take: &mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let Some(Overflow { prints: (prints, prints_share), records, .. }) = self.overflow else { return Ok(()) };
        let (mut repeats, _share) = self.budget.sorter();
        let (mut prints, mut previous) = (prints.finish()?, Vec::new());
        while let Some(entry) = prints.next()? {
            let (print, number) = entry.split_at(size_of::<u128>());
            if print == previous {
                repeats.push(number)?;
            } else {
                print.clone_into(&mut previous);
            }
        }
        drop((prints, prints_share));

        let (mut repeats, mut number) = (repeats.finish()?, 0u64);
        repeats.next()?;
        records.read(0..records.size(), &mut |record| {
            number += 1;
            if repeats.current() != Some(&number.to_be_bytes()) {
                return take(record);
            }
            repeats.next()?;
            Ok(())
        })
    }
}
