//! Reads inputs with several workers, each of which takes the next block when it is free.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::relay::Stop;
use super::{Block, Line, Reader};
use crate::report::{Class, Journal, Note, Report};

/// One worker's use for lines.
pub trait LineSink: Send {
    /// Takes a line. An error stops all workers.
    fn line(&mut self, line: &Line<'_>) -> io::Result<()>;

    /// Whether [`Self::end_block`] must be called in the order of the input.
    fn is_ordered(&self) -> bool {
        false
    }

    /// Whether [`Self::end_block`] should be called now. A block of Turtle can stand for any number of bytes.
    fn is_full(&self) -> bool {
        false
    }

    /// Follows the last line of each block. Where blocks end depends on how the input arrives.
    fn end_block(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Follows this worker's last block.
    fn end(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Asks that `bytes` of the memory budget be left free, for a very long line.
    fn make_room(&mut self, _bytes: usize) -> io::Result<()> {
        Ok(())
    }
}

/// Gives the next input to read, if there is one.
pub type NextReader<'a> = &'a mut (dyn FnMut(&mut Report) -> Option<Reader> + Send);

/// Gives every line of every input to one of `sinks`, each on its own thread.
///
/// Bad lines are reported, and kept, in the order of the input.
pub fn read_parallel<S: LineSink>(next: NextReader<'_>, sinks: &mut [S], report: &mut Report) -> io::Result<()> {
    let mut sinks: Vec<_> = sinks.iter_mut().map(|sink| sink as &mut dyn LineSink).collect();
    let pool = Pool {
        turns: Mutex::new(Turns { working_on: vec![None; sinks.len()], ..Turns::default() }),
        turn_ended: Condvar::new(),
        journal: report.journal().cloned(),
        inputs: Mutex::new(Inputs { next, reader: None, has_ended: false, blocks: 0, report }),
    };
    pool.run(&mut sinks);
    lock(&pool.turns).error.take().map_or(Ok(()), Err)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Inputs<'a, 'n> {
    next: NextReader<'n>,
    reader: Option<Reader>,
    has_ended: bool,
    blocks: u64,
    report: &'a mut Report,
}

#[derive(Default)]
struct Turns {
    /// The number of the block that each worker has.
    working_on: Vec<Option<u64>>,
    error: Option<io::Error>,
    /// Ends the wait for the current input.
    stop: Stop,
}

struct Pool<'a, 'n> {
    inputs: Mutex<Inputs<'a, 'n>>,
    turns: Mutex<Turns>,
    turn_ended: Condvar,
    journal: Option<Arc<dyn Journal>>,
}

/// Holds a block's notes until its turn comes.
struct Held {
    journal: Option<Arc<dyn Journal>>,
    notes: Mutex<Vec<Note>>,
}

impl Journal for Held {
    fn wants(&self, class: Class) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.wants(class))
    }

    fn record(&self, note: Note) {
        lock(&self.notes).push(note);
    }
}

/// Keeps the other workers from waiting for one that has panicked.
struct Watch<'p, 'a, 'n>(&'p Pool<'a, 'n>);

impl Drop for Watch<'_, '_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.fail(io::Error::other("a worker failed"));
        }
    }
}

impl Pool<'_, '_> {
    fn run(&self, sinks: &mut [&mut dyn LineSink]) {
        let Some((first, others)) = sinks.split_first_mut() else { return };
        thread::scope(|scope| {
            for (sink, worker) in others.iter_mut().zip(1..) {
                scope.spawn(move || self.work(worker, *sink));
            }
            self.work(0, *first);
        });
    }

    fn work(&self, worker: usize, sink: &mut dyn LineSink) {
        let _watch = Watch(self);
        let held = Arc::new(Held { journal: self.journal.clone(), notes: Mutex::default() });
        let (mut block, mut report) = (Block::default(), None);
        let mut read_all = || {
            while self.read_block(worker, sink, &mut block, &held, &mut report)? {}
            sink.end()
        };
        if let Err(error) = read_all() {
            self.fail(error);
        }
        lock(&self.inputs).report.absorb(report.unwrap_or_default());
    }

    fn read_block(
        &self,
        worker: usize,
        sink: &mut dyn LineSink,
        block: &mut Block,
        held: &Arc<Held>,
        report: &mut Option<Report>,
    ) -> io::Result<bool> {
        let mut inputs = lock(&self.inputs);
        let report = report.get_or_insert_with(|| inputs.report.fork().with_journal(held.clone()));
        let Some(number) = self.take_block(&mut inputs, worker, sink, block)? else { return Ok(false) };
        // The budget has room for one very long line at a time.
        let _inputs = block.is_oversized().then_some(inputs);
        block.read(report, &mut |line| {
            sink.line(line)?;
            if sink.is_full() { self.await_turn(number).and_then(|()| sink.end_block()) } else { Ok(()) }
        })?;

        let notes = std::mem::take(&mut *lock(&held.notes));
        if sink.is_ordered() || !notes.is_empty() || block.has_rejects() {
            self.await_turn(number)?;
        }
        if let Some(journal) = &self.journal {
            notes.into_iter().for_each(|note| journal.record(note));
        }
        block.finish()?;
        sink.end_block()?;
        lock(&self.turns).working_on[worker] = None;
        self.turn_ended.notify_all();
        Ok(true)
    }

    /// Waits until all blocks before this one are done. Fails if another worker has.
    fn await_turn(&self, block: u64) -> io::Result<()> {
        let is_early =
            |turns: &mut Turns| turns.error.is_none() && turns.working_on.iter().flatten().any(|&n| n < block);
        let turns = self.turn_ended.wait_while(lock(&self.turns), is_early).unwrap_or_else(PoisonError::into_inner);
        turns.error.as_ref().map_or(Ok(()), |error| Err(error.kind().into()))
    }

    fn take_block(
        &self,
        inputs: &mut Inputs<'_, '_>,
        worker: usize,
        sink: &mut dyn LineSink,
        block: &mut Block,
    ) -> io::Result<Option<u64>> {
        while !inputs.has_ended && lock(&self.turns).error.is_none() {
            let Some(reader) = &mut inputs.reader else {
                inputs.reader = (inputs.next)(inputs.report);
                inputs.has_ended = inputs.reader.is_none();
                lock(&self.turns).stop = inputs.reader.as_ref().map(|reader| reader.stop.clone()).unwrap_or_default();
                continue;
            };
            if !reader.next_block(block, &mut |bytes| sink.make_room(bytes), inputs.report)? {
                inputs.reader = None;
                continue;
            }
            let mut turns = lock(&self.turns);
            inputs.blocks += 1;
            turns.working_on[worker] = Some(inputs.blocks);
            return Ok(turns.error.is_none().then_some(inputs.blocks));
        }
        Ok(None)
    }

    fn fail(&self, error: io::Error) {
        let mut turns = lock(&self.turns);
        turns.error.get_or_insert(error);
        turns.stop.raise();
        self.turn_ended.notify_all();
    }
}
