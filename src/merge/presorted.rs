//! Merges inputs that are in order already, holding one block of each.

use std::io::{self, BufRead, BufReader, BufWriter, IntoInnerError, Read, Seek, Write};
use std::sync::Mutex;

use rustix::process::{Resource, getrlimit};
use tempfile::SpooledTempFile;

use super::parcels::print_all;
use super::printer::{Layout, Printer, read_record};
use crate::rdf::{Block, LINE_LIMIT, Line, NextReader, Reader};
use crate::report::{Position, Report};
use crate::spill::{Duplicates, Ordered, Sorter, Tournament, describe, shared_length};
use crate::sync::lock;

/// What an open input may take, with the window of its decompressor.
const INPUT_MEMORY: usize = 4 << 20;
const INPUTS_LIMIT: usize = 64;
/// Standard streams, output, report, rejects and temporary files.
const OTHER_FILES: u64 = 12;
/// The budget for joining the results when not all inputs can be open at once.
const JOIN_MEMORY: usize = 16 << 20;
/// What an input holds up to here is part of `INPUT_MEMORY`.
const USUAL_RECORDS: usize = 1 << 20;
/// A longer backlog goes to a file.
const BACKLOG_MEMORY: usize = 512 << 10;

/// An input that is out of order.
#[derive(Debug, thiserror::Error)]
#[error("{name}:{number}: the input is not sorted: in canonical form, this line comes before the one above it")]
pub(super) struct Disorder {
    name: std::sync::Arc<str>,
    number: u64,
}

pub(super) fn merge(
    inputs: NextReader<'_>,
    layout: Layout,
    memory: usize,
    jobs: usize,
    printer: &Mutex<Printer<'_>>,
    report: &mut Report,
) -> io::Result<()> {
    let files = getrlimit(Resource::Nofile).current.map_or(u64::MAX, |limit| limit.saturating_sub(OTHER_FILES));
    let at_once = (memory / INPUT_MEMORY).min(files as usize).clamp(2, INPUTS_LIMIT);
    let shared = Mutex::new(Shared { block: Block::default(), layout, room: memory / 2, report });
    let mut readers = std::iter::from_fn(|| inputs(lock(&shared).report)).peekable();
    let mut joined = None;
    loop {
        let group = readers.by_ref().take(at_once).map(|reader| Input::new(reader, &shared)).collect();
        let mut records = Tournament::new(group, Duplicates::Drop);
        let is_last = readers.peek().is_none();
        if is_last && joined.is_none() {
            return print_all(printer, jobs, &mut records);
        }
        let mut sorter = joined.take().unwrap_or_else(|| Sorter::new(JOIN_MEMORY.min(memory), Duplicates::Drop));
        while records.advance()?.is_some() {
            sorter.push(records.record())?;
        }
        if is_last {
            return print_all(printer, jobs, &mut sorter.finish()?);
        }
        joined = Some(sorter);
    }
}

struct Shared<'r> {
    block: Block,
    layout: Layout,
    /// The memory that is left for long lines.
    room: usize,
    report: &'r mut Report,
}

type Take<'t, I> = &'t mut dyn FnMut(&mut I, &Line<'_>) -> io::Result<()>;

struct Input<'s, 'r> {
    reader: Reader,
    shared: &'s Mutex<Shared<'r>>,
    /// The record before this block, then those of the block.
    bytes: Vec<u8>,
    /// Where each of the block's records starts, and what it shares with the one before.
    records: Vec<(usize, usize)>,
    next: usize,
    /// The lines of the block that did not fit, each after its number. Turtle can stand for any number of bytes.
    backlog: Option<BufReader<SpooledTempFile>>,
    /// What this input has taken of the room for long lines.
    taken: usize,
}

impl<'s, 'r> Input<'s, 'r> {
    fn new(reader: Reader, shared: &'s Mutex<Shared<'r>>) -> Self {
        Self { reader, shared, bytes: Vec::new(), records: Vec::new(), next: 0, backlog: None, taken: 0 }
    }

    /// Reads on until there is a record, and says whether there is one.
    fn refill(&mut self) -> io::Result<bool> {
        let Shared { block, layout, room, report } = &mut *lock(self.shared);
        self.bytes.drain(..self.records.last().map_or(0, |&(start, _)| start));
        self.bytes.shrink_to(USUAL_RECORDS);
        self.records.clear();
        self.next = 0;
        *room += self.taken;
        report.set_source(self.reader.name());
        let mut refused = Vec::new();
        let mut take = |input: &mut Self, line: &Line<'_>| {
            let is_long = line.text().len() > USUAL_RECORDS;
            if is_long && input.bytes.len() + line.text().len() > *room + USUAL_RECORDS {
                refused.push(line.number);
                return Ok(());
            }
            input.push(line, *layout)
        };
        self.read_backlog(&mut take)?;
        while self.records.is_empty() && self.reader.next_block(block, &mut |_| Ok(()), report)? {
            self.read_block(block, &mut take, report)?;
        }
        for number in refused {
            let message =
                "with the long lines of other inputs, this one passes the line-limit; a larger --memory raises it";
            report.note(&LINE_LIMIT, Position::Line(number), message);
        }
        if self.records.is_empty() {
            self.bytes = Vec::new();
        }
        self.taken = self.bytes.len().saturating_sub(USUAL_RECORDS).min(*room);
        *room -= self.taken;
        Ok(!self.records.is_empty())
    }

    fn is_full(&self) -> bool {
        self.records.first().is_some_and(|&(start, _)| self.bytes.len() - start > USUAL_RECORDS)
    }

    fn read_block(&mut self, block: &mut Block, take: Take<'_, Self>, report: &mut Report) -> io::Result<()> {
        let mut backlog = None;
        block.read(report, &mut |line| {
            if !self.is_full() {
                return take(self, line);
            }
            let backlog = backlog.get_or_insert_with(|| BufWriter::new(SpooledTempFile::new(BACKLOG_MEMORY)));
            let parts = [&line.number.to_le_bytes(), line.text().as_bytes()];
            parts.into_iter().try_for_each(|part| backlog.write_all(part)).map_err(describe)
        })?;
        if let Some(backlog) = backlog {
            let file = backlog.into_inner().map_err(IntoInnerError::into_error);
            let file = file.and_then(|mut file| file.rewind().map(|()| file)).map_err(describe)?;
            self.backlog = Some(BufReader::new(file));
        }
        block.finish()
    }

    fn read_backlog(&mut self, take: Take<'_, Self>) -> io::Result<()> {
        let (mut number, mut text) = ([0; size_of::<u64>()], Vec::new());
        while !self.is_full()
            && let Some(backlog) = &mut self.backlog
        {
            text.clear();
            backlog.read_exact(&mut number).and_then(|()| backlog.read_until(b'\n', &mut text)).map_err(describe)?;
            if backlog.fill_buf().map_err(describe)?.is_empty() {
                self.backlog = None;
            }
            let mut line = read_record(&text)?;
            line.number = u64::from_le_bytes(number);
            take(self, &line)?;
        }
        Ok(())
    }

    fn push(&mut self, line: &Line<'_>, layout: Layout) -> io::Result<()> {
        let start = self.bytes.len();
        layout.record(line, |parts| parts.iter().for_each(|part| self.bytes.extend_from_slice(part)));
        let previous = &self.bytes[self.records.last().map_or(0, |&(start, _)| start)..start];
        let record = &self.bytes[start..];
        let shared = shared_length(previous, record);
        if previous.get(shared) > record.get(shared) {
            let (name, number) = (self.reader.name(), line.number);
            return Err(io::Error::other(Disorder { name: name.clone(), number }));
        }
        self.records.push((start, shared));
        Ok(())
    }
}

impl Ordered for Input<'_, '_> {
    fn advance(&mut self) -> io::Result<Option<usize>> {
        if self.next == self.records.len() && !self.refill()? {
            return Ok(None);
        }
        self.next += 1;
        Ok(Some(self.records[self.next - 1].1))
    }

    fn record(&self) -> &[u8] {
        let end = self.records.get(self.next).map_or(self.bytes.len(), |&(start, _)| start);
        &self.bytes[self.records[self.next - 1].0..end]
    }
}
