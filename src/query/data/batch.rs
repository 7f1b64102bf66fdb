//! What workers tell the engine, as bytes, and the way there.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::query::flow::{Cancel, Flow};
use crate::query::store::record::{Fields, push_field, push_number, take_number};
use crate::sync::lock;

const PASSED: usize = 0;
const GRAPH: usize = 1;
const PAGES: usize = 2;
const FIRST_LEAF: usize = 3;

const GATHERED_BYTES: usize = 512 << 10;

pub(crate) enum Event<'a> {
    /// This many more triples have been read.
    Passed(usize),
    /// What follows is in this graph, which may be the same as before; empty for the default graph.
    Graph(&'a [u8]),
    /// Pages follow, and their workers need memory.
    Pages,
    /// A leaf, a fingerprint of the match, and its record.
    Match(usize, u128, &'a [u8]),
    /// The fingerprints of the next matches. This is never part of a batch.
    Coming(&'a [u128]),
}

impl<'a> Event<'a> {
    #[inline]
    pub(super) fn push(&self, batch: &mut Vec<u8>) {
        match *self {
            Self::Passed(count) => [PASSED, count].into_iter().for_each(|number| push_number(batch, number)),
            Self::Graph(name) => {
                push_number(batch, GRAPH);
                push_field(batch, name);
            }
            Self::Pages => push_number(batch, PAGES),
            Self::Coming(_) => {}
            Self::Match(leaf, print, record) => {
                push_number(batch, FIRST_LEAF + leaf);
                batch.extend_from_slice(&print.to_le_bytes());
                push_field(batch, record);
            }
        }
    }

    #[inline]
    pub(super) fn print(&self) -> Option<u128> {
        if let Self::Match(_, print, _) = self { Some(*print) } else { None }
    }

    /// Takes the next event off the front of a batch.
    #[inline]
    pub(super) fn take(batch: &mut Fields<'a>) -> Option<Self> {
        Some(match take_number(&mut batch.0)? {
            PASSED => Self::Passed(take_number(&mut batch.0)?),
            GRAPH => Self::Graph(batch.next()?),
            PAGES => Self::Pages,
            leaf => {
                let print;
                (print, batch.0) = batch.0.split_first_chunk()?;
                Self::Match(leaf - FIRST_LEAF, u128::from_le_bytes(*print), batch.next()?)
            }
        })
    }
}

/// The workers' end of the way to the engine. Each write must hold whole events.
pub(super) struct Outbox<'a> {
    batches: SyncSender<Vec<u8>>,
    /// If the engine may stop early, a worker awaits its word, lest it block on a stalled input instead.
    receipts: Option<Mutex<Receiver<()>>>,
    gathered: Mutex<Vec<u8>>,
    may_gather: AtomicBool,
    is_closed: &'a AtomicBool,
    cancel: &'a Cancel,
}

impl<'a> Outbox<'a> {
    /// The outbox, the batches, and where to confirm each of them.
    pub(super) fn new(
        awaits: bool,
        is_closed: &'a AtomicBool,
        cancel: &'a Cancel,
    ) -> (Self, Receiver<Vec<u8>>, SyncSender<()>) {
        let ((batches, inbox), (confirm, receipts)) = (sync_channel(4), sync_channel(1));
        (
            Self {
                batches,
                gathered: Mutex::default(),
                may_gather: false.into(),
                receipts: awaits.then(|| Mutex::new(receipts)),
                is_closed,
                cancel,
            },
            inbox,
            confirm,
        )
    }

    /// Says whether batches may wait for more, as they can while the input is one that never stalls.
    /// Waking the engine for each block would hold up all workers, since they take turns.
    pub(super) fn set_gathering(&self, may_gather: bool) {
        self.may_gather.store(may_gather, Ordering::Relaxed);
    }

    /// Fails if the query has ended, whether or not there is anything to send.
    fn send(&self, batch: Vec<u8>) -> io::Result<()> {
        self.cancel.check()?;
        let is_confirmed = |receipts| lock::<Receiver<()>>(receipts).recv().is_ok();
        let is_taken = |batch| self.batches.send(batch).is_ok() && self.receipts.as_ref().is_none_or(is_confirmed);
        if self.is_closed.load(Ordering::Relaxed) || !(batch.is_empty() || is_taken(batch)) {
            return Err(no_more_input());
        }
        Ok(())
    }
}

impl Write for &Outbox<'_> {
    fn write(&mut self, batch: &[u8]) -> io::Result<usize> {
        let mut gathered = lock(&self.gathered);
        let may_gather = self.may_gather.load(Ordering::Relaxed) && self.receipts.is_none();
        if may_gather && gathered.is_empty() && !batch.is_empty() {
            gathered.reserve(GATHERED_BYTES + batch.len());
        }
        gathered.extend_from_slice(batch);
        let may_wait = may_gather && gathered.len() + batch.len() < GATHERED_BYTES;
        self.send(if may_wait { Vec::new() } else { std::mem::take(&mut gathered) }).map(|()| batch.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(std::mem::take(&mut lock(&self.gathered)))
    }
}

/// The way to an engine on the same thread. Each write must hold whole events.
pub(super) struct Direct<'a> {
    pub lend: &'a mut dyn FnMut(&[u8]) -> Flow,
    pub cancel: &'a Cancel,
    /// Why the engine stopped, if it did.
    pub outcome: Flow,
}

impl Write for Direct<'_> {
    fn write(&mut self, batch: &[u8]) -> io::Result<usize> {
        self.cancel.check()?;
        if self.outcome.is_ok() {
            self.outcome = (self.lend)(batch);
        }
        if self.outcome.is_ok() { Ok(batch.len()) } else { Err(no_more_input()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn no_more_input() -> io::Error {
    io::Error::other("the query needs no more input")
}
