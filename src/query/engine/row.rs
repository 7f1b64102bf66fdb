//! Rows borrow their terms, so binding a variable means making a copy that lives a little shorter.

use std::ops::{Deref, DerefMut};

use super::{Emit, Flow};
use crate::query::plan::{Row, Slot};
use crate::query::store::record::Fields;

const INLINE: usize = 10;

/// A copy of a row; on the stack if it is narrow.
pub(super) struct RowCopy<'a> {
    inline: [&'a [u8]; INLINE],
    wide: Vec<&'a [u8]>,
    width: usize,
}

impl<'a> RowCopy<'a> {
    #[inline(always)]
    pub(super) fn of(row: &Row<'a>) -> Self {
        // A call of `memcpy` would wait for the stores that have just made `row`.
        let inline = std::array::from_fn(|slot| row.get(slot).copied().unwrap_or_default());
        Self { inline, wide: if row.len() > INLINE { row.to_vec() } else { Vec::new() }, width: row.len() }
    }
}

impl<'a> Deref for RowCopy<'a> {
    type Target = Row<'a>;

    #[inline(always)]
    fn deref(&self) -> &Row<'a> {
        self.inline.get(..self.width).unwrap_or(&self.wide)
    }
}

impl DerefMut for RowCopy<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.inline.get_mut(..self.width).unwrap_or(&mut self.wide)
    }
}

/// Whether no slot is bound to one term in `row` and to another in `terms`.
#[inline]
pub(super) fn agrees<'t>(row: &Row<'_>, slots: &[Slot], terms: impl Iterator<Item = &'t [u8]>) -> bool {
    slots.iter().zip(terms).all(|(&slot, term)| row[slot].is_empty() || term.is_empty() || row[slot] == term)
}

/// Emits `row` with `terms` in `slots`, unless it has other terms there.
#[inline]
pub(super) fn bind<'t>(
    row: &Row<'_>,
    slots: &[Slot],
    terms: impl Iterator<Item = &'t [u8]>,
    emit: &mut Emit<'_>,
) -> Flow {
    let mut copy = RowCopy::of(row);
    for (&slot, term) in slots.iter().zip(terms) {
        if copy[slot].is_empty() {
            copy[slot] = term;
        } else if !term.is_empty() && copy[slot] != term {
            return Ok(());
        }
    }
    emit(&copy)
}

#[inline]
pub(super) fn bind_record(row: &Row<'_>, slots: &[Slot], record: &[u8], emit: &mut Emit<'_>) -> Flow {
    bind(row, slots, Fields(record), emit)
}
