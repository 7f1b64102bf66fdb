//! The sorter's budget: which runs stay in memory, which go to disk, and the passes at the end.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};

use super::batch::Batch;
use super::ranges::Ranges;
use super::run::{Reader, Run, Writer, record_size};
use super::shelf::{HUGE_PAGE, Shelf, Stock};
use super::tournament::RECORD_LIMIT;
use super::{Duplicates, Ordered, Tournament};
use crate::sync::lock;

const SMALLEST_BATCH: usize = 16 << 10;
/// A batch of this size is sorted within the processor's cache.
const CACHED_BATCH: usize = 4 << 20;
const LARGEST_BATCH: usize = 256 << 20;
/// The most runs that one pass reads from disk, and about how many fill a large budget.
const FAN_IN: usize = 1024;

/// What the members of a team share.
struct Team {
    memory: usize,
    members: usize,
    duplicates: Duplicates,
    runs: Mutex<Runs>,
}

#[derive(Default)]
struct Runs {
    in_memory: VecDeque<Stock>,
    /// The cost of those, and of the ones that are on their way to disk.
    held: usize,
    on_disk: VecDeque<Run>,
}

impl Team {
    fn runs(&self) -> MutexGuard<'_, Runs> {
        lock(&self.runs)
    }

    fn merge(&self, runs: impl IntoIterator<Item = Run>) -> io::Result<Tournament<Reader>> {
        Ok(Tournament::new(runs.into_iter().map(Run::into_reader).collect::<io::Result<_>>()?, self.duplicates))
    }
}

/// Takes records of any bytes and gives them back in byte order.
///
/// It keeps to its budget, from the first record in to the last one out, as long as no record
/// is longer than half of it. It touches no file while the records fit, and starts no thread.
pub(crate) struct Sorter {
    team: Arc<Team>,
    batch: Batch,
    batch_size: usize,
    shelf: Option<Shelf>,
    shelf_size: usize,
    file: Option<Writer>,
}

impl Sorter {
    pub(crate) fn new(memory: usize, duplicates: Duplicates) -> Self {
        Self::team(memory, duplicates, 1).remove(0)
    }

    /// One sorter for each of several threads, with one budget. End with [`Self::finish_team`].
    pub(crate) fn team(memory: usize, duplicates: Duplicates, members: usize) -> Vec<Self> {
        let team = Arc::new(Team { memory, members, duplicates, runs: Mutex::default() });
        let largest = (memory / FAN_IN).clamp(CACHED_BATCH, LARGEST_BATCH);
        let batch_size = (memory / (16 * members)).clamp(SMALLEST_BATCH, largest);
        let shelf_size = match (memory / (4 * members)).min(4 * batch_size) {
            small @ ..HUGE_PAGE => small.max(batch_size),
            large => large - large % HUGE_PAGE,
        };
        let member =
            |_| Self { team: team.clone(), batch: Batch::default(), batch_size, shelf: None, shelf_size, file: None };
        (0..members).map(member).collect()
    }

    #[inline]
    pub(crate) fn push(&mut self, record: &[u8]) -> io::Result<()> {
        self.push_parts(&[record])
    }

    /// Adds the one record that `parts` make when they are joined.
    #[inline]
    pub(crate) fn push_parts(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        if length > self.batch_size {
            return self.push_long(parts, length);
        }
        if self.batch.size() + length > self.batch_size {
            self.end_batch(self.shelf_size)?;
        }
        self.batch.push(parts);
        Ok(())
    }

    /// Moves runs to disk until `bytes` of the budget are free for the caller's own use.
    pub(crate) fn make_room(&mut self, bytes: usize) -> io::Result<()> {
        let own = (self.batch_size + self.shelf_size) * self.team.members;
        self.shrink_to(self.team.memory.saturating_sub(bytes + own))
    }

    /// Sorts what this member holds. Members that do so on their own threads spare [`Self::finish_team`] the work.
    pub(crate) fn seal(&mut self) -> io::Result<()> {
        self.end_batch(0)?;
        self.close_shelf();
        self.batch = Batch::default();
        Ok(())
    }

    pub(crate) fn finish(self) -> io::Result<Sorted> {
        Self::finish_team(vec![self])?.merge()
    }

    /// The records of all members of one team.
    pub(crate) fn finish_team(mut members: Vec<Self>) -> io::Result<Finished> {
        members.iter_mut().try_for_each(Self::seal)?;
        members.truncate(1);
        let mut last = members.pop().expect("a team has a member");
        let team = last.team.clone();
        loop {
            let runs = team.runs();
            // The largest counts twice, because whoever takes a record may copy it.
            let costs = runs.on_disk.iter().map(Run::cost);
            let disk_cost = costs.clone().sum::<usize>() + costs.max().unwrap_or(0);
            let fits = runs.held + disk_cost <= team.memory && runs.on_disk.len() <= FAN_IN;
            let (held, on_disk) = (runs.held, runs.on_disk.len());
            drop(runs);
            match held {
                _ if fits => break,
                0 if on_disk <= 2 => break,
                0 => last.merge_on_disk(disk_cost.saturating_sub(team.memory))?,
                _ => last.shrink_to(team.memory.saturating_sub(disk_cost).min(held - 1))?,
            }
        }
        Ok(Finished(team))
    }

    /// A record that no batch can hold is a run by itself.
    #[cold]
    fn push_long(&mut self, parts: &[&[u8]], length: usize) -> io::Result<()> {
        if length > RECORD_LIMIT {
            return Err(io::Error::other(format!("cannot sort a record of {length} bytes")));
        }
        let file = self.file()?;
        file.push(0, parts)?;
        let run = file.end_run()?;
        self.team.runs().on_disk.push_back(run);
        Ok(())
    }

    /// Puts the batch on the shelf, or on a new one of at least `shelf_size` bytes.
    fn end_batch(&mut self, shelf_size: usize) -> io::Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        let mut batch = std::mem::take(&mut self.batch);
        let records = batch.sorted(self.team.duplicates);
        let size = records.clone().map(|(record, shared)| record_size(record, shared)).sum();
        if self.shelf.as_ref().is_some_and(|shelf| !shelf.has_room(size)) {
            self.close_shelf();
            self.make_room(0)?;
        }
        let shelf = self.shelf.take().map_or_else(|| Shelf::new(shelf_size.max(size)), Ok)?;
        self.shelf.insert(shelf).push(records, size);
        batch.clear();
        self.batch = batch;
        Ok(())
    }

    fn close_shelf(&mut self) {
        if let Some(stock) = self.shelf.take().map(Shelf::into_stock) {
            let mut runs = self.team.runs();
            runs.held += stock.cost;
            runs.in_memory.push_back(stock);
        }
    }

    /// Spills one member's share at a time, so that all members can do so at once.
    fn shrink_to(&mut self, limit: usize) -> io::Result<()> {
        loop {
            let mut runs = self.team.runs();
            if runs.in_memory.is_empty() || runs.held <= limit {
                return Ok(());
            }
            let share = runs.held / self.team.members.max(2);
            let (mut group, mut cost) = (Vec::new(), 0);
            while cost <= share
                && let Some(stock) = runs.in_memory.pop_front()
            {
                cost += stock.cost;
                group.extend(stock.runs);
            }
            drop(runs);
            self.write_merged(group)?;
            self.team.runs().held -= cost;
        }
    }

    /// Merges the oldest runs on disk: enough to save `excess`, or else all that fit.
    fn merge_on_disk(&mut self, excess: usize) -> io::Result<()> {
        let mut runs = self.team.runs();
        let wanted = runs.on_disk.len().saturating_sub(FAN_IN).min(FAN_IN) + 1;
        let (mut group, mut cost, mut largest) = (Vec::new(), 0, 0);
        while let Some(next) = runs.on_disk.front().map(Run::cost) {
            let is_enough = cost - largest >= excess && group.len() >= wanted;
            if group.len() >= 2 && (is_enough || cost + next > self.team.memory || group.len() == FAN_IN) {
                break;
            }
            (cost, largest) = (cost + next, largest.max(next));
            group.extend(runs.on_disk.pop_front());
        }
        drop(runs);
        // Each pass gets a new file, so that the old one vanishes with its last run.
        self.file.take_if(|file| group.iter().any(|run| file.holds(run)));
        self.write_merged(group)
    }

    fn write_merged(&mut self, group: Vec<Run>) -> io::Result<()> {
        let mut records = self.team.merge(group)?;
        let file = self.file()?;
        while let Some(shared) = records.advance()? {
            file.push(shared, &[&records.record()[shared..]])?;
        }
        let run = file.end_run()?;
        self.team.runs().on_disk.push_back(run);
        Ok(())
    }

    fn file(&mut self) -> io::Result<&mut Writer> {
        let file = self.file.take().map_or_else(Writer::new, Ok)?;
        Ok(self.file.insert(file))
    }
}

/// The runs of a team, which one pass can merge within the budget.
pub(crate) struct Finished(Arc<Team>);

impl Finished {
    pub(crate) fn merge(self) -> io::Result<Sorted> {
        let Runs { in_memory, on_disk, .. } = std::mem::take(&mut *self.0.runs());
        self.0.merge(in_memory.into_iter().flat_map(|stock| stock.runs).chain(on_disk)).map(Sorted)
    }

    /// The records as ranges for several threads to merge, if all are in memory and the budget has room for that.
    pub(crate) fn split(&self) -> Option<Ranges> {
        let runs = self.0.runs();
        let room = self.0.memory.saturating_sub(runs.held);
        runs.on_disk.is_empty().then(|| Ranges::new(runs.in_memory.iter(), self.0.duplicates, room)).flatten()
    }
}

/// A cursor over sorted records.
pub(crate) struct Sorted(Tournament<Reader>);

impl Sorted {
    /// Moves to the next record.
    #[inline]
    pub(crate) fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.0.advance()?;
        Ok(self.current())
    }

    /// What [`Self::next`] returned last.
    #[inline]
    pub(crate) fn current(&self) -> Option<&[u8]> {
        self.0.current()
    }

    /// Goes back to before the first record.
    pub(crate) fn rewind(&mut self) {
        self.0.restart().iter_mut().for_each(Reader::rewind);
    }
}

impl Ordered for Sorted {
    #[inline]
    fn advance(&mut self) -> io::Result<Option<usize>> {
        self.0.advance()
    }

    #[inline]
    fn record(&self) -> &[u8] {
        self.0.record()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few distinct bytes, so that many records are equal or prefixes of each other.
    fn records(random: &mut fastrand::Rng, count: usize) -> Vec<Vec<u8>> {
        let mut record = || {
            let prefix = if random.u32(..2000) == 0 { 70_000 } else { [0, 0, 3, 7, 40][random.usize(..5)] };
            let mut bytes = vec![b'a'; prefix];
            bytes.extend((0..random.usize(..12)).map(|_| [0, b'a', 0xFF][random.usize(..3)]));
            bytes
        };
        (0..count).map(|_| record()).collect()
    }

    #[test]
    fn agrees_with_a_sort_in_memory_for_every_budget() {
        let mut random = fastrand::Rng::with_seed(1);
        let cases = [(0, 1 << 20, 1), (1, 1, 1), (9000, 1, 2), (30_000, 300 << 10, 3), (20_000, 64 << 20, 1)];
        for (count, memory, members) in cases {
            for duplicates in [Duplicates::Keep, Duplicates::Drop] {
                let mut expected = records(&mut random, count);
                let mut team = Sorter::team(memory, duplicates, members);
                for record in &expected {
                    let (head, tail) = record.split_at(record.len() / 2);
                    team[random.usize(..members)].push_parts(&[head, tail]).unwrap();
                }
                expected.sort();
                if duplicates == Duplicates::Drop {
                    expected.dedup();
                }
                let mut sorted = Sorter::finish_team(team).unwrap().merge().unwrap();
                for _ in 0..2 {
                    for record in &expected {
                        assert!(sorted.next().unwrap() == Some(record), "{count} records in {memory} bytes");
                    }
                    assert_eq!(sorted.next().unwrap(), None);
                    sorted.rewind();
                }
            }
        }
    }

    #[test]
    fn ranges_hold_all_records_once_whichever_cursor_reads_them() {
        let mut random = fastrand::Rng::with_seed(2);
        for duplicates in [Duplicates::Keep, Duplicates::Drop] {
            let mut expected = records(&mut random, 40_000);
            expected.iter_mut().step_by(2).for_each(|record| record.resize(record.len() + random.usize(..600), b'a'));
            let mut team = Sorter::team(32 << 20, duplicates, 3);
            expected.iter().for_each(|record| team[random.usize(..3)].push(record).unwrap());
            expected.sort();
            if duplicates == Duplicates::Drop {
                expected.dedup();
            }
            let ranges = Sorter::finish_team(team).unwrap().split().unwrap();
            assert!(ranges.count() > 3);
            let (mut cursors, mut found) = ([(); 3].map(|()| ranges.cursor().unwrap()), Vec::new());
            for range in 0..ranges.count() {
                let take = |record: &[u8]| {
                    found.push(record.to_vec());
                    Ok(())
                };
                cursors[random.usize(..3)].read(range, take).unwrap();
            }
            assert!(found == expected);
        }
    }
}
