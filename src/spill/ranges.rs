//! Cuts runs in memory into ranges of keys, so that several threads can merge at once.
//!
//! The bounds are drawn from samples of the runs. Each thread has readers of its own, which pass over
//! the ranges of the others without putting their records together.

use std::io;

use super::run::{Reader, Run};
use super::shelf::Stock;
use super::{Duplicates, Ordered, Tournament, shared_length};

/// A sample stands for this many bytes of records.
const SPACING: usize = 64 << 10;
const KEY_LIMIT: usize = 256;
/// Each range costs a search in every run, so ranges grow with the number of runs.
const RUNS_FOR_A_SAMPLE: usize = 8;
const FEWEST_SAMPLES: usize = 8;

/// The start of a record.
pub(super) type Key = Box<[u8]>;

/// Picks the samples of one run.
pub(super) struct Sampler {
    due: usize,
}

impl Sampler {
    /// Runs that are alike need different seeds, or all their samples would lie together.
    pub(super) fn new(seed: usize) -> Self {
        Self { due: xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as usize % SPACING }
    }

    /// Takes the next record, with the length that it shares with the one before.
    #[inline]
    pub(super) fn pass(&mut self, record: &[u8], shared: usize) -> Option<Key> {
        let is_due = record.len() > self.due;
        self.due = self.due.wrapping_sub(record.len()) % SPACING;
        is_due.then(|| record[..record.len().min(shared + 1).min(KEY_LIMIT)].into())
    }
}

/// Sorted records, in ranges that follow each other.
pub(crate) struct Ranges {
    runs: Vec<Run>,
    duplicates: Duplicates,
    /// Where each range starts.
    starts: Vec<Key>,
    /// Few ranges have more bytes than this.
    pub size: usize,
    /// How many threads can each have a cursor and that many bytes.
    pub threads: usize,
}

impl Ranges {
    /// `None` unless there are several ranges, and several threads fit in `room`.
    pub(super) fn new<'s>(
        stocks: impl Iterator<Item = &'s Stock> + Clone,
        duplicates: Duplicates,
        room: usize,
    ) -> Option<Self> {
        let runs: Vec<_> = stocks.clone().flat_map(|stock| stock.runs.clone()).collect();
        let mut samples: Vec<_> = stocks.flat_map(|stock| &stock.samples).collect();
        samples.sort_unstable();
        let step = FEWEST_SAMPLES.max(runs.len() / RUNS_FOR_A_SAMPLE);
        let mut starts = vec![Key::default()];
        starts.extend(samples.into_iter().skip(step).step_by(step).cloned());
        starts.dedup();
        let size = 2 * step * SPACING;
        let threads = (room / (size + runs.iter().map(Run::cursor_cost).sum::<usize>())).min(starts.len());
        (threads > 1).then_some(Self { runs, duplicates, starts, size, threads })
    }

    pub(crate) fn count(&self) -> usize {
        self.starts.len()
    }

    pub(crate) fn cursor(&self) -> io::Result<Cursor<'_>> {
        let mut readers = self.runs.iter().cloned().map(Run::into_reader).collect::<io::Result<Vec<_>>>()?;
        readers.iter_mut().try_for_each(|reader| reader.advance().map(drop))?;
        Ok(Cursor { records: Tournament::new(readers, self.duplicates), starts: &self.starts })
    }
}

/// One thread's way through the ranges.
pub(crate) struct Cursor<'r> {
    records: Tournament<Reader>,
    starts: &'r [Key],
}

impl Cursor<'_> {
    /// Gives `take` the records of a range, which must come after those that this cursor has read.
    pub(crate) fn read(&mut self, range: usize, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        self.records.start(|reader| reader.seek(&self.starts[range]))?;
        // What the record shares with the one before, and what that one shares with the end of the range.
        let (end, mut shared, mut known) = (self.starts.get(range + 1), 0, 0);
        while let Some(record) = self.records.current() {
            if let Some(end) = end.filter(|_| shared <= known) {
                known = shared_length(record, end);
                if record.get(known) >= end.get(known) {
                    break;
                }
            }
            take(record)?;
            shared = self.records.advance()?.unwrap_or_default();
        }
        Ok(())
    }
}
