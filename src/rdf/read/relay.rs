//! Bytes that another thread reads or makes. Waiting for them, unlike waiting for a pipe, can be called off.

use std::io::{self, BufRead, Cursor, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use crate::input::Stream;

const QUEUE_LENGTH: usize = 8;
const PARCEL_SIZE: usize = 128 << 10;
const PATIENCE: Duration = Duration::from_millis(20);

/// Tells a relay to stop waiting.
#[derive(Clone, Default)]
pub(super) struct Stop(Arc<AtomicBool>);

impl Stop {
    pub(super) fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The other thread's end. Writing fails once the relay is gone.
pub(super) struct Sender(SyncSender<io::Result<Vec<u8>>>);

/// No failure: a notice that the other thread is about to take so many bytes for one line.
#[derive(Debug, thiserror::Error)]
#[error("a line needs {0} bytes")]
pub(super) struct NeedsRoom(pub usize);

impl Sender {
    pub(super) fn ask_for_room(&self, bytes: usize) {
        // If nobody listens, the next write says so.
        let _ = self.0.send(Err(io::Error::other(NeedsRoom(bytes))));
    }
}

impl Write for Sender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let parcel = &bytes[..bytes.len().min(PARCEL_SIZE)];
        self.0.send(Ok(parcel.to_vec())).map(|()| parcel.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Relay {
    parcels: Receiver<io::Result<Vec<u8>>>,
    current: io::Result<Cursor<Vec<u8>>>,
    stop: Stop,
}

impl Relay {
    pub(super) fn new(stop: Stop) -> (Sender, Self) {
        let (sender, parcels) = mpsc::sync_channel(QUEUE_LENGTH);
        (Sender(sender), Self { parcels, current: Ok(Cursor::default()), stop })
    }

    /// The bytes and errors of `stream`. The thread is never joined, since it may wait for ever.
    pub(super) fn of_stream(mut stream: Stream, stop: Stop) -> Self {
        let (mut sender, relay) = Self::new(stop);
        thread::spawn(move || {
            loop {
                let sent = match stream.fill_buf() {
                    Ok([]) => return,
                    Ok(bytes) => sender.write(bytes).ok(),
                    Err(error) => sender.0.send(Err(error)).ok().map(|()| 0),
                };
                let Some(count) = sent else { return };
                stream.consume(count);
            }
        });
        relay
    }
}

impl Read for Relay {
    /// Waits for some bytes, then takes all that have come.
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        loop {
            match &mut self.current {
                Ok(parcel) => filled += parcel.read(&mut out[filled..])?,
                Err(_) if filled > 0 => return Ok(filled),
                Err(_) => return std::mem::replace(&mut self.current, Ok(Cursor::default())).map(|_| 0),
            }
            if filled == out.len() {
                return Ok(filled);
            }
            match self.parcels.recv_timeout(if filled == 0 { PATIENCE } else { Duration::ZERO }) {
                Ok(parcel) => self.current = parcel.map(Cursor::new),
                Err(RecvTimeoutError::Timeout) if filled == 0 && !self.stop.is_raised() => {}
                Err(_) => return Ok(filled),
            }
        }
    }
}
