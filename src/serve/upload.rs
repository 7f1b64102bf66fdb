//! A request's body, taken aside in full before any work starts.
//!
//! So a slow sender holds no worker, and a client that reads nothing until it has sent all cannot
//! deadlock with the answer.

use std::fs::File;
use std::future::poll_fn;
use std::io::{self, Cursor, Read, Seek, Write};
use std::pin::Pin;
use std::sync::Arc;

use hyper::StatusCode;
use hyper::body::{Body, Bytes, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::Limits;
use super::failure::Failure;
use crate::spill::describe;

/// The memory of all bodies together. Others go to temporary files.
const SHARED_MEMORY: usize = 32 << 20;
const LARGEST_IN_MEMORY: usize = 4 << 20;
/// What is set aside for a body that does not declare its length.
const GUESSED_LENGTH: usize = 256 << 10;
const KIB: usize = 1 << 10;

/// Takes bodies in.
pub(super) struct Uploads {
    memory: Arc<Semaphore>,
    /// In KiB.
    disk: Arc<Semaphore>,
}

/// A whole body.
pub(super) enum Upload {
    Memory { bytes: Bytes, _charge: Charge },
    File(Spilled),
}

enum Spool {
    Memory(Vec<u8>, Charge),
    File(Spilled),
}

/// A file whose size counts against the shared disk.
pub(super) struct Spilled {
    file: File,
    length: usize,
    charge: Charge,
}

/// A body's part of the shared memory or disk.
type Charge = Option<OwnedSemaphorePermit>;

impl Uploads {
    /// The disk has room for the longest body of each request at work, and of as many that wait.
    pub fn new(limits: &Limits) -> Self {
        let disk = limits.body.div_ceil(KIB).saturating_mul(2 * limits.requests).min(Semaphore::MAX_PERMITS);
        Self { memory: Semaphore::new(SHARED_MEMORY).into(), disk: Semaphore::new(disk).into() }
    }

    /// Reads `body` to its end, within `limits`.
    pub async fn receive(&self, mut body: Incoming, limits: &Limits) -> Result<Upload, Failure> {
        let too_large = || {
            let message = format_args!("body-size-limit: the body is longer than {} bytes", limits.body);
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        };
        let declared = body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        if declared.is_some_and(|length| length > limits.body) {
            return Err(too_large());
        }
        let mut spool = self.spool(declared.unwrap_or(GUESSED_LENGTH))?;
        let (deadline, mut length) = (Instant::now() + limits.time, 0);
        loop {
            let next = poll_fn(|context| Pin::new(&mut body).poll_frame(context));
            let frame = match timeout_at(deadline.min(Instant::now() + limits.patience), next).await {
                Ok(Some(Ok(frame))) => frame,
                Ok(None) => return Ok(spool.finish()),
                Ok(Some(Err(error))) => return Err(Failure::bad_request(error)),
                Err(_) => {
                    let message = "client-time-limit: the body came too slowly";
                    return Err(Failure::new(StatusCode::REQUEST_TIMEOUT, message));
                }
            };
            let bytes = frame.into_data().unwrap_or_default();
            length += bytes.len();
            if length > limits.body {
                return Err(too_large());
            }
            spool.push(&bytes, &self.disk)?;
        }
    }

    fn spool(&self, length: usize) -> io::Result<Spool> {
        let charge = || self.memory.clone().try_acquire_many_owned(length as u32).ok();
        Ok(match (length <= LARGEST_IN_MEMORY).then(charge).flatten() {
            Some(charge) => Spool::Memory(Vec::with_capacity(length), Some(charge)),
            None => Spool::File(Spilled::new()?),
        })
    }
}

impl Spilled {
    fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile().map_err(describe)?, length: 0, charge: None })
    }

    fn push(&mut self, more: &[u8], disk: &Arc<Semaphore>) -> Result<(), Failure> {
        let growth = (self.length + more.len()).div_ceil(KIB) - self.length.div_ceil(KIB);
        let added = disk.clone().try_acquire_many_owned(growth as u32);
        let added = added.map_err(|_| Failure::unavailable("request-limit: too many long bodies wait; try again"))?;
        match &mut self.charge {
            Some(charge) => charge.merge(added),
            None => self.charge = Some(added),
        }
        self.length += more.len();
        Ok(self.file.write_all(more).map_err(describe)?)
    }
}

impl Spool {
    fn push(&mut self, more: &[u8], disk: &Arc<Semaphore>) -> Result<(), Failure> {
        match self {
            Self::Memory(bytes, _) if bytes.len() + more.len() <= bytes.capacity() => {
                bytes.extend_from_slice(more);
                Ok(())
            }
            Self::Memory(bytes, _) => {
                let mut file = Spilled::new()?;
                file.push(bytes, disk)?;
                *self = Self::File(file);
                self.push(more, disk)
            }
            Self::File(file) => file.push(more, disk),
        }
    }

    fn finish(self) -> Upload {
        match self {
            Self::Memory(bytes, charge) => Upload::Memory { bytes: bytes.into(), _charge: charge },
            Self::File(file) => Upload::File(file),
        }
    }
}

impl Upload {
    pub fn empty() -> Self {
        Self::Memory { bytes: Bytes::new(), _charge: None }
    }

    /// Reads it from the start. Any earlier reader must be done.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Memory { bytes, .. } => Box::new(Cursor::new(bytes.clone())),
            Self::File(Spilled { file, .. }) => {
                let mut file = file.try_clone()?;
                file.rewind()?;
                Box::new(file)
            }
        })
    }

    /// All of it, in memory.
    pub fn to_vec(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
