//! The ways in which work ends before it is done.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Stops a running query, from another thread or at a deadline. Clones share the signal.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_raised: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// A signal that raises itself at `deadline`.
    pub fn at(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::default() }
    }

    /// Makes the query fail soon, with [`io::ErrorKind::TimedOut`].
    pub fn raise(&self) {
        self.is_raised.store(true, Ordering::Relaxed);
    }

    pub(super) fn check(&self) -> io::Result<()> {
        if self.is_raised.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "the query was stopped before it was done"));
        }
        Ok(())
    }
}

pub(super) enum Stop {
    /// Whoever takes the rows wants no more.
    Enough,
    Failed(io::Error),
}

pub(super) type Flow = Result<(), Stop>;

impl Stop {
    /// For the one that may have said [`Stop::Enough`]: whether it did.
    pub(super) fn was_enough(flow: Flow) -> Result<bool, Self> {
        match flow {
            Err(Self::Enough) => Ok(true),
            flow => flow.map(|()| false),
        }
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}
