//! The way from the thread that makes an answer to the connection that sends it.

use std::io::{self, Write};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Frame, SizeHint};
use tokio::task::AbortHandle;
use tokio::time::{Interval, MissedTickBehavior, interval};

use super::failure::Failure;
use super::gate::Gate;
use crate::query::Cancel;
use crate::sync::lock;

/// The output that a pipe holds. A shorter answer is sent whole, with its length and its true status.
const CAPACITY: usize = 512 << 10;
/// Output that comes slowly is sent on this often.
pub(super) const TICK: Duration = Duration::from_millis(200);
/// How long a client may leave output unread while other requests wait.
const PATIENCE_IN_A_CROWD: Duration = Duration::from_secs(1);

/// How work ended. The fields sum up its report.
pub(super) type Outcome = Result<HeaderMap, Failure>;

/// Holds at most [`CAPACITY`] bytes; then the writer waits.
#[derive(Default)]
pub(super) struct Pipe {
    state: Mutex<State>,
    has_room: Condvar,
    is_closed: AtomicBool,
    cancel: Cancel,
}

#[derive(Default)]
pub(super) struct State {
    pub media_type: String,
    pub bytes: Vec<u8>,
    pub outcome: Option<Outcome>,
    reader: Option<Waker>,
}

impl Pipe {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// A signal that is raised when the pipe closes.
    pub fn cancel(&self) -> Cancel {
        self.cancel.clone()
    }

    /// Ends the answer and stops the work. Only the first outcome counts.
    pub fn close(&self, outcome: Outcome) {
        let mut state = self.state();
        if !self.is_closed.swap(true, Ordering::Relaxed) {
            state.outcome = Some(outcome);
            self.cancel.raise();
            let reader = state.reader.take();
            drop(state);
            reader.into_iter().for_each(Waker::wake);
            self.has_room.notify_all();
        }
    }

    /// Fails once the pipe is closed.
    pub fn check(&self) -> io::Result<()> {
        if self.is_closed.load(Ordering::Relaxed) { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

/// The end of a pipe that a tool writes to.
pub(super) struct Writer {
    pub pipe: Arc<Pipe>,
    pub gate: Arc<Gate>,
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.pipe.state();
        loop {
            self.pipe.check()?;
            let count = bytes.len().min(CAPACITY - state.bytes.len());
            if count > 0 || bytes.is_empty() {
                state.bytes.extend_from_slice(&bytes[..count]);
                return Ok(count);
            }
            state.reader.take().into_iter().for_each(Waker::wake);
            let wait = self.pipe.has_room.wait_timeout(state, PATIENCE_IN_A_CROWD);
            let (guard, wait) = wait.unwrap_or_else(PoisonError::into_inner);
            if wait.timed_out() && self.gate.is_crowded() {
                let message = "client-time-limit: the client left its answer unread while others waited";
                return Err(Failure::unavailable(message).into());
            }
            state = guard;
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The end of a pipe that a connection reads. Dropping it stops the work.
pub(super) struct Reader {
    pub pipe: Arc<Pipe>,
    /// The task that watches the time.
    pub watch: AbortHandle,
}

impl Reader {
    /// Is ready when the pipe is full or closed.
    pub fn poll_ready(&self, context: &Context<'_>) -> Poll<()> {
        let mut state = self.pipe.state();
        if state.bytes.len() == CAPACITY || self.pipe.check().is_err() {
            return Poll::Ready(());
        }
        state.reader = Some(context.waker().clone());
        Poll::Pending
    }

    /// The rest of the output as it comes.
    pub fn into_body(self) -> Output {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Output::Streamed(self, ticks)
    }

    fn poll_frame(
        &self,
        ticks: &mut Interval,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        loop {
            if self.poll_ready(context).is_pending() && ticks.poll_tick(context).is_pending() {
                return Poll::Pending;
            }
            let mut state = self.pipe.state();
            if !state.bytes.is_empty() {
                self.pipe.has_room.notify_one();
                return Poll::Ready(Some(Ok(Frame::data(std::mem::take(&mut state.bytes).into()))));
            }
            if self.pipe.check().is_err() {
                return Poll::Ready(state.outcome.take().map(|outcome| outcome.map(Frame::trailers)));
            }
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.pipe.close(Ok(HeaderMap::new()));
        self.watch.abort();
    }
}

/// The body of a response. An error in it makes the connection break off.
pub(super) enum Output {
    Whole(Bytes),
    Streamed(Reader, Interval),
}

impl Body for Output {
    type Data = Bytes;
    type Error = Failure;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        match self.get_mut() {
            Self::Whole(bytes) => Poll::Ready((!bytes.is_empty()).then(|| Ok(Frame::data(std::mem::take(bytes))))),
            Self::Streamed(reader, ticks) => reader.poll_frame(ticks, context),
        }
    }

    fn is_end_stream(&self) -> bool {
        matches!(self, Self::Whole(bytes) if bytes.is_empty())
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Whole(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Self::Streamed(..) => SizeHint::new(),
        }
    }
}
