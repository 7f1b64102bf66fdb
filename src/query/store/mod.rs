//! Where rows wait: in memory while the budget allows, and otherwise in files that have no name.

mod budget;
mod distinct;
pub(super) mod record;
mod seen;
mod spool;
mod table;

pub(super) use budget::{Budget, Share};
pub(super) use distinct::Distinct;
pub(super) use seen::{Fingerprinter, Seen};
pub(super) use table::Table;
