//! What lasts for the whole of one query's run.

use std::cell::{Cell, OnceCell};
use std::io;

use oxsdatatypes::DateTime;
use xxhash_rust::xxh3::xxh3_128;

use crate::query::flow::{Cancel, Flow};
use crate::query::store::{Budget, Fingerprinter};

/// How many rows may pass between two looks at the clock.
const TICKS: u32 = 1024;

pub(crate) struct Session {
    pub budget: Budget,
    pub prints: Fingerprinter,
    cancel: Cancel,
    term_limit: usize,
    ticks: Cell<u32>,
    solutions: Cell<u64>,
    blank_nodes: Cell<u64>,
    now: OnceCell<String>,
}

impl Session {
    pub(crate) fn new(memory: usize, term_limit: usize, cancel: Cancel) -> Self {
        Self {
            budget: Budget::new(memory),
            prints: Fingerprinter::new(),
            cancel,
            term_limit,
            ticks: Cell::new(0),
            solutions: Cell::new(0),
            blank_nodes: Cell::new(0),
            now: OnceCell::new(),
        }
    }

    /// Counts a little work, and fails if the query has been cancelled.
    #[inline]
    pub(crate) fn tick(&self) -> Flow {
        self.ticks.set(self.ticks.get().wrapping_add(1));
        if self.ticks.get().is_multiple_of(TICKS) { Ok(self.cancel.check()?) } else { Ok(()) }
    }

    /// Keeps CONCAT and REPLACE from doubling a string until memory runs out.
    #[inline]
    pub(super) fn check_string(&self, bytes: usize) -> io::Result<()> {
        if bytes <= self.term_limit {
            return Ok(());
        }
        let message = format!(
            "the query is past its memory budget (query-memory-limit): it makes a string of more than {} bytes; raise --memory",
            self.term_limit
        );
        Err(io::Error::new(io::ErrorKind::OutOfMemory, message))
    }

    pub(super) fn start_solution(&self) {
        self.solutions.set(self.solutions.get() + 1);
    }

    /// A label that no input has, since their blank nodes are relabelled for a query that makes any.
    pub(crate) fn blank_node(&self, name: Option<&str>) -> String {
        match name {
            Some(name) => format!("q{}x{:x}", self.solutions.get(), xxh3_128(name.as_bytes())),
            None => format!("q{}", self.blank_nodes.replace(self.blank_nodes.get() + 1)),
        }
    }

    pub(super) fn now(&self) -> &str {
        self.now.get_or_init(|| DateTime::now().to_string())
    }
}
