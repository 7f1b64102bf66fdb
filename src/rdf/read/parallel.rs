//! Reads inputs with several workers, each of which takes the next block when it is free.

use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use super::relay::Stop;
use super::{Block, Line, Reader};
use crate::report::{Class, Journal, Note, Report};
use crate::sync::lock;

/// Small inputs are taken several at a time, since waking the next worker takes longer than reading one.
const HANDFUL_BLOCKS: usize = 8;
const HANDFUL_BYTES: usize = 64 << 10;

/// One worker's use for lines.
pub(crate) trait LineSink: Send {
    /// Takes a line. An error stops all workers.
    fn line(&mut self, line: &Line<'_>) -> io::Result<()>;

    /// Whether [`Self::end_block`] must be called in the order of the input.
    fn is_ordered(&self) -> bool {
        false
    }

    /// Whether somebody may be waiting for what comes of each line, or for the notes on it.
    fn is_prompt(&self) -> bool {
        true
    }

    /// Whether [`Self::end_block`] should be called now. A block of Turtle can stand for any number of bytes.
    fn is_full(&self) -> bool {
        false
    }

    /// Follows the last line of each block, or of several small ones. Where blocks end depends on how the input arrives.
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
pub(crate) type NextReader<'a> = &'a mut (dyn FnMut(&mut Report) -> Option<Reader> + Send);

/// Gives every line of every input to one of `sinks`, each on its own thread.
///
/// Bad lines are reported, and kept, in the order of the input.
pub(crate) fn read_parallel<S: LineSink>(next: NextReader<'_>, sinks: &mut [S], report: &mut Report) -> io::Result<()> {
    let mut sinks: Vec<_> = sinks.iter_mut().map(|sink| sink as &mut dyn LineSink).collect();
    let pool = Pool {
        turns: Mutex::new(Turns { working_on: vec![None; sinks.len()], ..Turns::default() }),
        turn_ended: Condvar::new(),
        journal: report.journal().cloned(),
        inputs: Mutex::new(Inputs { next, reader: None, has_ended: false, turns_given: 0, report }),
    };
    pool.run(&mut sinks);
    lock(&pool.turns).error.take().map_or(Ok(()), Err)
}

struct Inputs<'a, 'n> {
    next: NextReader<'n>,
    reader: Option<Reader>,
    has_ended: bool,
    turns_given: u64,
    report: &'a mut Report,
}

#[derive(Default)]
struct Turns {
    /// The turn of the blocks that each worker has.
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
        let (mut blocks, mut report) = (<[Block; HANDFUL_BLOCKS]>::default(), None);
        let mut read_all = || {
            while self.read_blocks(worker, sink, &mut blocks, &held, &mut report)? {}
            sink.end()
        };
        if let Err(error) = read_all() {
            self.fail(error);
        }
        lock(&self.inputs).report.absorb(report.unwrap_or_default());
    }

    fn read_blocks(
        &self,
        worker: usize,
        sink: &mut dyn LineSink,
        blocks: &mut [Block],
        held: &Arc<Held>,
        report: &mut Option<Report>,
    ) -> io::Result<bool> {
        let mut inputs = lock(&self.inputs);
        let report = report.get_or_insert_with(|| inputs.report.fork().with_journal(held.clone()));
        let (mut count, mut size) = (0, 0);
        // Output that is due must not wait for the next read, which may stall.
        let most = if sink.is_prompt() { 1 } else { blocks.len() };
        while count < most && size < HANDFUL_BYTES && self.take_block(&mut inputs, sink, &mut blocks[count])? {
            size += blocks[count].chunk.bytes().len();
            count += 1;
        }
        let blocks = &mut blocks[..count];
        let Some(turn) = (count > 0).then(|| self.give_turn(&mut inputs, worker)).flatten() else { return Ok(false) };
        // The budget has room for one very long line at a time.
        let _inputs = blocks.iter().any(Block::is_oversized).then_some(inputs);
        for block in &mut *blocks {
            block.read(report, &mut |line| {
                sink.line(line)?;
                if sink.is_full() { self.await_turn(turn).and_then(|()| sink.end_block()) } else { Ok(()) }
            })?;
        }

        let notes = std::mem::take(&mut *lock(&held.notes));
        if sink.is_ordered() || !notes.is_empty() || blocks.iter().any(Block::has_rejects) {
            self.await_turn(turn)?;
        }
        if let Some(journal) = &self.journal {
            notes.into_iter().for_each(|note| journal.record(note));
        }
        blocks.iter_mut().try_for_each(Block::finish)?;
        sink.end_block()?;
        lock(&self.turns).working_on[worker] = None;
        self.turn_ended.notify_all();
        Ok(true)
    }

    /// The next turn, unless a worker has failed.
    fn give_turn(&self, inputs: &mut Inputs<'_, '_>, worker: usize) -> Option<u64> {
        let mut turns = lock(&self.turns);
        inputs.turns_given += 1;
        turns.working_on[worker] = turns.error.is_none().then_some(inputs.turns_given);
        turns.working_on[worker]
    }

    /// Waits until all turns before this one have ended. Fails if another worker has.
    fn await_turn(&self, turn: u64) -> io::Result<()> {
        let is_early =
            |turns: &mut Turns| turns.error.is_none() && turns.working_on.iter().flatten().any(|&other| other < turn);
        let turns = self.turn_ended.wait_while(lock(&self.turns), is_early).unwrap_or_else(PoisonError::into_inner);
        turns.error.as_ref().map_or(Ok(()), |error| Err(error.kind().into()))
    }

    /// Fills `block`, and says whether there was more to read.
    fn take_block(&self, inputs: &mut Inputs<'_, '_>, sink: &mut dyn LineSink, block: &mut Block) -> io::Result<bool> {
        while !inputs.has_ended && lock(&self.turns).error.is_none() {
            let Some(reader) = &mut inputs.reader else {
                inputs.reader = (inputs.next)(inputs.report);
                inputs.has_ended = inputs.reader.is_none();
                lock(&self.turns).stop = inputs.reader.as_ref().map(|reader| reader.stop.clone()).unwrap_or_default();
                continue;
            };
            if reader.next_block(block, &mut |bytes| sink.make_room(bytes), inputs.report)? {
                return Ok(true);
            }
            inputs.reader = None;
        }
        Ok(false)
    }

    fn fail(&self, error: io::Error) {
        let mut turns = lock(&self.turns);
        turns.error.get_or_insert(error);
        turns.stop.raise();
        self.turn_ended.notify_all();
    }
}
