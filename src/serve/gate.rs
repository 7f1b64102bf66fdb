//! Bounds the requests at work, and so the memory.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::Limits;
use super::failure::Failure;

/// How long some work can take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Span {
    /// As long as an ordinary page takes.
    Brief,
    /// As long as a large or compressed body takes.
    Bounded,
    /// As long as a query or another server likes. Such work gets half of the places at most.
    Open,
}

pub(super) struct Gate {
    places: Arc<Semaphore>,
    open_places: Arc<Semaphore>,
    patience: Duration,
    /// Each request that waits for a place holds a clone.
    line: Arc<()>,
}

/// Held until the work has ended.
pub(super) struct Place {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl Gate {
    pub fn new(limits: &Limits) -> Self {
        Self {
            places: Semaphore::new(limits.requests).into(),
            open_places: Semaphore::new((limits.requests / 2).max(1)).into(),
            patience: limits.patience,
            line: Arc::default(),
        }
    }

    /// Waits in line for a place.
    pub async fn enter(&self, span: Span) -> Result<Place, Failure> {
        let place = async {
            let _in_line = self.line.clone();
            let share = if span == Span::Open { self.open_places.clone().acquire_owned().await.ok() } else { None };
            Place { _permits: [share, self.places.clone().acquire_owned().await.ok()] }
        };
        // Half, so that the client hears of it before it would give up on a silent server.
        let place = timeout(self.patience / 2, place).await;
        place.map_err(|_| Failure::unavailable("request-limit: the server is busy; try again"))
    }

    /// Whether a request is waiting for a place.
    pub fn is_crowded(&self) -> bool {
        Arc::strong_count(&self.line) > 1
    }
}
