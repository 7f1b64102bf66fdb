//! The bounded queue from the thread that splits the input to the other workers.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::input::{Body, PageHints, RawPage};
use crate::report::{Class, Journal, Note, Origin, Report};
use crate::sync::lock;

/// Workers take this many bytes at a time, so that small pages do not cost a wake-up each.
const BATCH: usize = 128 << 10;
/// Pages are queued until each worker has this much to do, and more while the next page is larger.
const LEAST_BACKLOG: usize = 2 * BATCH;
const LARGEST_BACKLOG: usize = 2 << 20;
/// After this long, a worker takes less than a batch.
const PATIENCE: Duration = Duration::from_millis(20);
const ITEM_WEIGHT: usize = 512;

pub(super) enum Item {
    /// A note from between two pages.
    Note(Note),
    Page(Origin, PageHints, Bytes),
}

impl Item {
    fn weight(&self) -> usize {
        match self {
            Self::Note(_) => ITEM_WEIGHT,
            Self::Page(.., Bytes::Whole(bytes)) => ITEM_WEIGHT + bytes.len(),
            Self::Page(.., Bytes::Large(_)) => BATCH,
        }
    }
}

pub(super) enum Bytes {
    Whole(Vec<u8>),
    Large(Pieces),
}

impl Bytes {
    pub(super) fn body(&mut self) -> Body<'_> {
        match self {
            Self::Whole(bytes) => Body::Whole(bytes),
            Self::Large(pieces) => Body::Large(pieces),
        }
    }
}

/// A large page, as it arrives.
pub(super) struct Pieces {
    current: Cursor<Vec<u8>>,
    rest: Receiver<Vec<u8>>,
}

impl Read for Pieces {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.rest.recv().unwrap_or_default());
        }
        self.current.read(out)
    }
}

#[derive(Default)]
struct State {
    /// Each with its turn in the output.
    items: VecDeque<(u64, Item)>,
    weight: usize,
    /// Finished batches. The splitter frees them, since threads that free each other's memory wait for a lock.
    finished: Vec<Vec<Item>>,
    next_turn: u64,
    is_complete: bool,
    is_aborted: bool,
    busy_workers: usize,
    is_splitter_waiting: bool,
}

impl State {
    /// Whether a batch is worth taking: it is large enough, or nothing more can join it.
    fn has_batch(&self) -> bool {
        self.weight >= BATCH || self.is_complete || self.items.back().is_some_and(|(turn, _)| turn + 1 < self.next_turn)
    }

    fn take_turn(&mut self) -> io::Result<u64> {
        self.next_turn += 1;
        // Whoever aborted the queue has the reason.
        if self.is_aborted { Err(io::ErrorKind::Other.into()) } else { Ok(self.next_turn - 1) }
    }
}

pub(super) struct Queue {
    state: Mutex<State>,
    has_work: Condvar,
    has_room: Condvar,
    workers: usize,
}

impl Queue {
    pub(super) fn new(workers: usize) -> Self {
        Self { state: Mutex::default(), has_work: Condvar::new(), has_room: Condvar::new(), workers }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Makes the notes of `report` travel through the queue.
    pub(super) fn divert(self: &Arc<Self>, report: Report) -> Report {
        match report.journal().cloned() {
            Some(journal) => report.with_journal(Arc::new(QueuedNotes { queue: self.clone(), journal })),
            None => report,
        }
    }

    /// Dropping this says that nothing more comes.
    pub(super) fn completion(&self) -> Completion<'_> {
        Completion(self)
    }

    /// The turn of the next page, if the other workers have enough to do while the caller takes it.
    pub(super) fn claim(&self, body: &Body<'_>) -> io::Result<Option<u64>> {
        let mut state = self.state();
        let are_occupied = match body {
            Body::Whole(bytes) => state.weight >= self.workers * (LEAST_BACKLOG + bytes.len()).min(LARGEST_BACKLOG),
            Body::Large(_) => state.busy_workers == self.workers,
        };
        are_occupied.then(|| state.take_turn()).transpose()
    }

    pub(super) fn push_page(&self, page: RawPage<'_>, report: &Report) -> io::Result<()> {
        let item = |bytes| Item::Page(report.origin.clone(), page.hints, bytes);
        match page.body {
            Body::Whole(bytes) => self.push(item(Bytes::Whole(bytes.to_vec()))),
            Body::Large(reader) => {
                let (sender, rest) = sync_channel(4);
                self.push(item(Bytes::Large(Pieces { current: Cursor::default(), rest })))?;
                loop {
                    let mut piece = Vec::with_capacity(BATCH);
                    if reader.take(BATCH as u64).read_to_end(&mut piece)? == 0 || sender.send(piece).is_err() {
                        return if self.state().is_aborted { Err(io::ErrorKind::Other.into()) } else { Ok(()) };
                    }
                }
            }
        }
    }

    fn push(&self, item: Item) -> io::Result<()> {
        let mut state = self.state();
        state.finished.clear();
        // Only notes can come this far, since pages are claimed before.
        state.is_splitter_waiting = state.weight > (self.workers + 4) * LARGEST_BACKLOG;
        state =
            self.has_room.wait_while(state, |state| state.is_splitter_waiting).unwrap_or_else(PoisonError::into_inner);
        let turn = state.take_turn()?;
        state.weight += item.weight();
        state.items.push_back((turn, item));
        if state.busy_workers < self.workers && state.weight >= BATCH {
            self.has_work.notify_one();
        }
        Ok(())
    }

    /// The next batch and its turns, or `None` when there will be no more. [`Self::release`] must follow.
    pub(super) fn take(&self) -> Option<(Range<u64>, Vec<Item>)> {
        let mut state = self.state();
        while !state.has_batch() {
            let waited;
            (state, waited) = self.has_work.wait_timeout(state, PATIENCE).unwrap_or_else(PoisonError::into_inner);
            if waited.timed_out() && !state.items.is_empty() {
                break;
            }
        }
        let first = state.items.front()?.0;
        let (mut batch, mut end, mut weight) = (Vec::new(), first, 0);
        while weight < BATCH
            && state.items.front().is_some_and(|&(turn, _)| turn == end)
            && let Some((_, item)) = state.items.pop_front()
        {
            (end, weight) = (end + 1, weight + item.weight());
            batch.push(item);
        }
        state.weight -= weight;
        state.busy_workers += 1;
        if std::mem::take(&mut state.is_splitter_waiting) {
            self.has_room.notify_one();
        }
        Some((first..end, batch))
    }

    /// Says that a worker is done with its batch.
    pub(super) fn release(&self, mut batch: Vec<Item>) {
        // The splitter may be waiting for a large page to be read or dropped.
        batch.retain(|item| !matches!(item, Item::Page(.., Bytes::Large(_))));
        let mut state = self.state();
        state.busy_workers -= 1;
        state.finished.push(batch);
    }

    pub(super) fn abort(&self) {
        let mut state = self.state();
        *state = State { is_complete: true, is_aborted: true, busy_workers: state.busy_workers, ..State::default() };
        self.has_work.notify_all();
        self.has_room.notify_all();
    }
}

/// Lets the workers finish, even if the splitter panics.
pub(super) struct Completion<'a>(&'a Queue);

impl Drop for Completion<'_> {
    fn drop(&mut self) {
        self.0.state().is_complete = true;
        self.0.has_work.notify_all();
    }
}

struct QueuedNotes {
    queue: Arc<Queue>,
    journal: Arc<dyn Journal>,
}

impl Journal for QueuedNotes {
    fn wants(&self, class: Class) -> bool {
        self.journal.wants(class)
    }

    fn record(&self, note: Note) {
        // After an abort, nobody reads the notes.
        let _ = self.queue.push(Item::Note(note));
    }
}
