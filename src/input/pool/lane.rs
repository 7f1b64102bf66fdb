//! Each worker's output, and the taking of turns that puts it all in order.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use crate::report::{Class, Journal, Note, Report};
use crate::sync::lock;

/// A lane holds back this much, so that a page that fails leaves no half behind.
const HELD_BYTES: usize = 2 << 20;
const HELD_NOTES: usize = 4096;
const NOTE_WEIGHT: usize = 256;
/// Output up to this size is parked by copying it to the batch before it.
const SMALL_BATCH: usize = 32 << 10;

#[derive(Default)]
struct Batch {
    turns: Range<u64>,
    bytes: Vec<u8>,
    notes: Vec<Note>,
}

impl Batch {
    fn weight(&self) -> usize {
        self.bytes.len() + NOTE_WEIGHT * (1 + self.notes.len())
    }
}

#[derive(Default)]
struct Turns {
    /// The turn that may write now.
    current: u64,
    /// Finished batches whose turn has not come, and emptied buffers.
    parked: BTreeMap<u64, Batch>,
    parked_weight: usize,
    spare: Vec<Vec<u8>>,
    error: Option<io::Error>,
}

impl Turns {
    /// Keeps a batch until its turn, and leaves an empty one in its place.
    fn park(&mut self, batch: &mut Batch) {
        let before = self.parked.range_mut(..batch.turns.start).next_back().map(|(_, before)| before);
        match before.filter(|before| before.turns.end == batch.turns.start && batch.bytes.len() <= SMALL_BATCH) {
            Some(before) => {
                self.parked_weight -= before.weight();
                before.turns.end = batch.turns.end;
                before.bytes.append(&mut batch.bytes);
                before.notes.append(&mut batch.notes);
                self.parked_weight += before.weight();
            }
            None => {
                let empty = Batch { bytes: self.spare.pop().unwrap_or_default(), ..Batch::default() };
                self.parked_weight += batch.weight();
                self.parked.insert(batch.turns.start, std::mem::replace(batch, empty));
            }
        }
    }
}

#[derive(Default)]
struct Order {
    turns: Mutex<Turns>,
    has_moved: Condvar,
}

impl Order {
    /// Waits until `turn` has come or `is_enough`. Fails if the run has failed.
    fn wait(&self, turn: u64, is_enough: impl Fn(&Turns) -> bool) -> io::Result<MutexGuard<'_, Turns>> {
        let turns = self
            .has_moved
            .wait_while(lock(&self.turns), |turns| turns.current != turn && turns.error.is_none() && !is_enough(turns));
        turns.ok().filter(|turns| turns.error.is_none()).ok_or_else(|| io::Error::other("another worker failed"))
    }
}

/// Where all lanes end.
pub(super) struct Outlet<W: ?Sized> {
    journal: Option<Arc<dyn Journal>>,
    order: Arc<Order>,
    parking: usize,
    out: Mutex<W>,
}

pub(super) type AnyOutlet<'a> = Outlet<dyn Write + Send + 'a>;

impl<W> Outlet<W> {
    pub(super) fn new(out: W, journal: Option<Arc<dyn Journal>>, workers: usize) -> Self {
        Self { out: Mutex::new(out), journal, order: Arc::default(), parking: workers * HELD_BYTES }
    }

    /// Keeps the first error and stops all lanes.
    pub(super) fn fail(&self, error: io::Error) {
        lock(&self.order.turns).error.get_or_insert(error);
        self.order.has_moved.notify_all();
    }

    pub(super) fn take_result(&self) -> io::Result<()> {
        lock(&self.order.turns).error.take().map_or(Ok(()), Err)
    }
}

impl AnyOutlet<'_> {
    /// Writes a batch whose turn it is, and empties it.
    fn write(&self, batch: &mut Batch) -> io::Result<()> {
        self.journal.iter().for_each(|journal| batch.notes.drain(..).for_each(|note| journal.record(note)));
        lock(&self.out).write_all(&batch.bytes).inspect(|()| batch.bytes.clear())
    }
}

/// The notes of one lane's current batch.
struct LaneNotes {
    journal: Arc<dyn Journal>,
    order: Arc<Order>,
    held: Mutex<(u64, Vec<Note>)>,
}

impl Journal for LaneNotes {
    fn wants(&self, class: Class) -> bool {
        self.journal.wants(class)
    }

    fn record(&self, note: Note) {
        let (turn, notes) = &mut *lock(&self.held);
        notes.push(note);
        if notes.len() >= HELD_NOTES {
            let is_running = self.order.wait(*turn, |_| false).is_ok();
            notes.drain(..).filter(|_| is_running).for_each(|note| self.journal.record(note));
        }
    }
}

#[derive(Default)]
struct State {
    batch: Batch,
    /// Where the current page starts in the batch.
    page_start: usize,
}

/// A worker's output. It is a buffer, so small writes are cheap. Clones write to the same place.
#[derive(Clone)]
pub struct Lane<'a> {
    outlet: &'a AnyOutlet<'a>,
    state: Rc<RefCell<State>>,
    notes: Option<Arc<LaneNotes>>,
}

impl<'a> Lane<'a> {
    pub(super) fn new(outlet: &'a AnyOutlet<'a>) -> Self {
        let notes = |journal| Arc::new(LaneNotes { journal, order: outlet.order.clone(), held: Mutex::default() });
        Self { outlet, state: Rc::default(), notes: outlet.journal.clone().map(notes) }
    }

    /// Makes the notes of `report` travel with this lane's output.
    pub(super) fn divert(&self, report: Report) -> Report {
        self.notes.iter().fold(report, |report, notes| report.with_journal(notes.clone()))
    }

    pub(super) fn record(&self, note: Note) {
        if let Some(notes) = &self.notes {
            notes.record(note);
        }
    }

    pub(super) fn start_batch(&self, turns: Range<u64>) {
        self.notes.iter().for_each(|notes| lock(&notes.held).0 = turns.start);
        self.state.borrow_mut().batch.turns = turns;
    }

    /// Makes room for as much output as the page has bytes, so that a new lane is not copied as it grows.
    pub(super) fn start_page(&self, size: usize) {
        let state = &mut *self.state.borrow_mut();
        if state.batch.bytes.capacity() == 0 {
            state.batch.bytes.reserve((size + size / 8).min(HELD_BYTES));
        }
        state.page_start = state.batch.bytes.len();
    }

    /// Takes back what the current page wrote, as far as that is still here.
    pub(super) fn drop_page(&self) {
        let state = &mut *self.state.borrow_mut();
        state.batch.bytes.truncate(state.page_start);
    }

    /// Writes what the lane holds. There must be no other lane.
    pub(super) fn hand_over_alone(&self) -> io::Result<()> {
        self.outlet.write(&mut self.state.borrow_mut().batch)
    }

    /// Ends the batch: writes it and any that waited for it, or parks it.
    pub(super) fn hand_over(&self) -> io::Result<()> {
        let batch = &mut self.state.borrow_mut().batch;
        self.notes.iter().for_each(|notes| batch.notes = std::mem::take(&mut lock(&notes.held).1));
        let Outlet { order, parking, .. } = self.outlet;
        let mut turns = order.wait(batch.turns.start, |turns| turns.parked_weight < *parking)?;
        if turns.current != batch.turns.start {
            turns.park(batch);
            return Ok(());
        }
        loop {
            drop(turns);
            self.outlet.write(batch)?;
            turns = lock(&order.turns);
            turns.current = batch.turns.end;
            let Some(next) = turns.parked.remove(&batch.turns.end) else { break };
            turns.parked_weight -= next.weight();
            turns.spare.push(std::mem::replace(batch, next).bytes);
        }
        // Spare buffers are capacity that no limit counts.
        turns.spare.truncate(2 * parking / HELD_BYTES);
        order.has_moved.notify_all();
        Ok(())
    }

    #[cold]
    fn write_through(&self, state: &mut State, bytes: &[u8]) -> io::Result<()> {
        drop(self.outlet.order.wait(state.batch.turns.start, |_| false)?);
        state.page_start = 0;
        self.outlet.write(&mut state.batch)?;
        lock(&self.outlet.out).write_all(bytes)
    }
}

impl Write for Lane<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let state = &mut *self.state.borrow_mut();
        if state.batch.bytes.len() + bytes.len() > HELD_BYTES {
            self.write_through(state, bytes)?;
        } else {
            state.batch.bytes.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
