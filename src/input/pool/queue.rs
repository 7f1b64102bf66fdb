//! The bounded queue from the thread that splits the input to the workers.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::input::{Body, PageHints, Pages, RawPage};
use crate::report::{Class, Journal, Note, Origin, Report};

/// Workers take this many bytes at a time, so that small pages do not cost a wake-up each.
const BATCH: usize = 128 << 10;
const QUEUED_PER_WORKER: usize = 1 << 20;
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
    items: VecDeque<Item>,
    weight: usize,
    next_turn: u64,
    is_complete: bool,
    is_aborted: bool,
    idle_workers: usize,
    is_splitter_waiting: bool,
}

pub(super) struct Queue {
    state: Mutex<State>,
    has_work: Condvar,
    has_room: Condvar,
    capacity: usize,
}

impl Queue {
    pub(super) fn new(workers: usize) -> Self {
        Self {
            state: Mutex::default(),
            has_work: Condvar::new(),
            has_room: Condvar::new(),
            capacity: workers * QUEUED_PER_WORKER,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues all of `pages`, with the notes on them, and returns the counts.
    pub(super) fn fill(self: Arc<Self>, pages: Pages, mut report: Report) -> Report {
        let _completes = Completes(&self);
        if let Some(journal) = report.journal().cloned() {
            report = report.with_journal(Arc::new(QueuedNotes { queue: self.clone(), journal }));
        }
        // It fails only if the queue was aborted, and whoever did that has the reason.
        let _ = pages.for_each(&mut report, &mut |page, report| self.push_page(page, report));
        report
    }

    fn push_page(&self, page: RawPage<'_>, report: &Report) -> io::Result<()> {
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
        state.weight += item.weight();
        state.items.push_back(item);
        if state.idle_workers > 0 && state.weight >= BATCH {
            self.has_work.notify_one();
        }
        state.is_splitter_waiting = state.weight >= self.capacity;
        let state = self.has_room.wait_while(state, |state| state.is_splitter_waiting && !state.is_aborted);
        if state.is_ok_and(|state| !state.is_aborted) { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
    }

    /// The next batch and its turn, or `None` when there will be no more.
    pub(super) fn take(&self) -> Option<(u64, Vec<Item>)> {
        let mut state = self.state();
        state.idle_workers += 1;
        while state.weight < BATCH && !state.is_complete {
            let waited;
            (state, waited) = self.has_work.wait_timeout(state, PATIENCE).unwrap_or_else(PoisonError::into_inner);
            if waited.timed_out() && !state.items.is_empty() {
                break;
            }
        }
        state.idle_workers -= 1;
        let (mut batch, mut weight) = (Vec::new(), 0);
        while weight < BATCH
            && let Some(item) = state.items.pop_front()
        {
            weight += item.weight();
            batch.push(item);
        }
        state.weight -= weight;
        state.next_turn += 1;
        if state.is_splitter_waiting && state.weight <= self.capacity / 2 {
            state.is_splitter_waiting = false;
            self.has_room.notify_one();
        }
        (!batch.is_empty() && !state.is_aborted).then(|| (state.next_turn - 1, batch))
    }

    pub(super) fn abort(&self) {
        let mut state = self.state();
        *state = State { is_complete: true, is_aborted: true, idle_workers: state.idle_workers, ..State::default() };
        self.has_work.notify_all();
        self.has_room.notify_all();
    }
}

/// Lets the workers finish, even if the splitter panics.
struct Completes<'a>(&'a Queue);

impl Drop for Completes<'_> {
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
