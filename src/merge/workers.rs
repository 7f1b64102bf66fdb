//! What the workers do with the lines that they read: sort them, or pass them on.

use std::io;
use std::sync::Mutex;

use super::printer::{Layout, Printer};
use crate::rdf::{Line, LineSink, NextReader, read_parallel};
use crate::report::Report;
use crate::spill::{Duplicates, Finished, Sorter};
use crate::sync::lock;

/// A block of Turtle can stand for far more than this, so lines are also passed on before it ends.
const HELD_LIMIT: usize = 1 << 20;

/// The distinct records of all inputs, in order.
pub(super) fn sort(
    inputs: NextReader<'_>,
    layout: Layout,
    memory: usize,
    jobs: usize,
    report: &mut Report,
) -> io::Result<Finished> {
    let team = Sorter::team(memory, Duplicates::Drop, jobs);
    let mut workers: Vec<_> = team.into_iter().map(|sorter| Sorting { sorter, layout }).collect();
    read_parallel(inputs, &mut workers, report)?;
    Sorter::finish_team(workers.into_iter().map(|worker| worker.sorter).collect())
}

struct Sorting {
    sorter: Sorter,
    layout: Layout,
}

impl LineSink for Sorting {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.layout.record(line, |parts| self.sorter.push_parts(parts))
    }

    fn is_prompt(&self) -> bool {
        false
    }

    fn end(&mut self) -> io::Result<()> {
        self.sorter.seal()
    }

    fn make_room(&mut self, bytes: usize) -> io::Result<()> {
        self.sorter.make_room(bytes)
    }
}

/// Prints the lines of all inputs in the order that they have there; without a layout, only reads them.
pub(super) fn stream(
    inputs: NextReader<'_>,
    layout: Option<Layout>,
    jobs: usize,
    printer: &Mutex<Printer<'_>>,
    report: &mut Report,
) -> io::Result<()> {
    let mut workers: Vec<_> = (0..jobs).map(|_| Streaming { layout, records: Vec::new(), printer }).collect();
    read_parallel(inputs, &mut workers, report)
}

struct Streaming<'p, 'a> {
    layout: Option<Layout>,
    records: Vec<u8>,
    printer: &'p Mutex<Printer<'a>>,
}

impl LineSink for Streaming<'_, '_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        if let Some(layout) = self.layout {
            layout.record(line, |parts| parts.iter().for_each(|part| self.records.extend_from_slice(part)));
        }
        Ok(())
    }

    fn is_ordered(&self) -> bool {
        self.layout.is_some()
    }

    fn is_full(&self) -> bool {
        self.records.len() > HELD_LIMIT
    }

    fn end_block(&mut self) -> io::Result<()> {
        lock(self.printer).print(&self.records)?;
        self.records.clear();
        self.records.shrink_to(2 * HELD_LIMIT);
        Ok(())
    }
}
