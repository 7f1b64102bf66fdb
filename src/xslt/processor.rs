//! The caller's side: starts a worker, serves its requests and stops it at the limits.

use std::collections::HashSet;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::frame::{self, Tag};
use super::{Error, OUTPUT_LIMIT, WORKER_FLAG};

/// A worker that has compiled this many stylesheets is replaced, which frees them.
const COMPILED_LIMIT: usize = 32;
/// The worker gets no other variables, since they may hold secrets.
const LIBRARY_PATHS: [&str; 2] = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];
const SIGNS_OF_NO_MEMORY: [&str; 5] =
    ["out of memory", "memory allocation", "malloc failed", "realloc failed", "memory error"];
const SHOWN_REMARKS: usize = 3;

/// Supplies the stylesheet, all that it imports, and all that it opens with `document()`.
pub(crate) trait Documents {
    /// The XML at `url`, in UTF-8 and without a doctype, or `None` to refuse it.
    fn load(&mut self, url: &str) -> Option<Arc<[u8]>>;
}

/// Applies stylesheets, compiling each once. The worker starts with the first.
pub(crate) struct Processor {
    time_limit: Duration,
    worker: Option<Worker>,
}

impl Processor {
    /// A processor that gives each transformation this long, not counting the loading of documents.
    pub fn new(time_limit: Duration) -> Self {
        Self { time_limit, worker: None }
    }

    /// Applies the stylesheet at a URL to `xml`, which is in UTF-8. The result is too, and has no XML declaration.
    pub fn apply(
        &mut self,
        stylesheet: &str,
        (url, xml): (&str, &[u8]),
        documents: &mut dyn Documents,
    ) -> Result<Vec<u8>, Error> {
        let has_room = |worker: &Worker| worker.compiled.len() < COMPILED_LIMIT || worker.compiled.contains(stylesheet);
        let mut worker = match self.worker.take().filter(has_room) {
            Some(worker) => worker,
            None => Worker::start(self.time_limit)
                .map_err(|error| Error::Failed(format!("the XSLT worker did not start: {error}")))?,
        };
        worker.socket.get_mut().time_left = self.time_limit;
        let mut remarks = Vec::new();
        let outcome = worker.exchange(stylesheet, (url, xml), documents, &mut remarks);
        let remarks = String::from_utf8_lossy(&remarks);
        // libxslt goes on after some failed allocations, with a wrong result.
        if SIGNS_OF_NO_MEMORY.iter().any(|sign| remarks.to_ascii_lowercase().contains(sign)) {
            return Err(Error::MemoryLimit);
        }
        let lines = remarks.lines().map(str::trim).filter(|line| !line.is_empty());
        let summary = || lines.take(SHOWN_REMARKS).collect::<Vec<_>>().join("; ");
        match outcome {
            Ok((Tag::Done, result)) => {
                self.worker = Some(worker);
                Ok(without_declaration(result))
            }
            Ok((Tag::Failed, _)) => {
                self.worker = Some(worker);
                Err(Error::Failed(summary()))
            }
            Ok((Tag::Invalid, _)) => Err(Error::Invalid(summary())),
            Ok((Tag::Output, _)) => Err(Error::OutputLimit),
            Ok((Tag::Unavailable, why)) => Err(Error::Unavailable(String::from_utf8_lossy(&why).into_owned())),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                Err(Error::TimeLimit(self.time_limit))
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(Error::OutputLimit),
            _ => Err(Error::Failed(format!("the XSLT worker crashed. {}", summary()))),
        }
    }
}

fn without_declaration(mut result: Vec<u8>) -> Vec<u8> {
    let end = result.starts_with(b"<?xml ").then(|| memchr::memmem::find(&result, b"?>")).flatten();
    result.drain(..end.map_or(0, |end| end + 2));
    result
}

struct Worker {
    process: Child,
    socket: BufReader<TimedSocket>,
    compiled: HashSet<String>,
}

impl Worker {
    fn start(time_limit: Duration) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let end = || theirs.try_clone().map(|end| Stdio::from(OwnedFd::from(end)));
        let process = Command::new(std::env::current_exe()?)
            .args([WORKER_FLAG, &(time_limit.as_secs() + 5).to_string()])
            .env_clear()
            .envs(LIBRARY_PATHS.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .env("XML_CATALOG_FILES", "")
            .stdin(end()?)
            .stdout(end()?)
            .stderr(end()?)
            .spawn()?;
        let socket = BufReader::with_capacity(64 << 10, TimedSocket { socket, time_left: time_limit });
        Ok(Self { process, socket, compiled: HashSet::new() })
    }

    /// The last message of one transformation. With `Done` comes the whole result.
    fn exchange(
        &mut self,
        stylesheet: &str,
        (url, xml): (&str, &[u8]),
        documents: &mut dyn Documents,
        remarks: &mut Vec<u8>,
    ) -> io::Result<(Tag, Vec<u8>)> {
        self.compiled.insert(stylesheet.to_owned());
        self.send(&[(Tag::Apply, stylesheet.as_bytes()), (Tag::Url, url.as_bytes()), (Tag::Document, xml)])?;
        let mut result = Vec::new();
        loop {
            match frame::receive(&mut self.socket, OUTPUT_LIMIT, remarks)? {
                (Tag::Url, url) => {
                    let document = documents.load(&String::from_utf8_lossy(&url));
                    self.send(&[(Tag::Document, document.as_deref().unwrap_or_default())])?;
                }
                (Tag::Output, piece) if result.len() + piece.len() <= OUTPUT_LIMIT => result.extend(piece),
                (Tag::Done, _) => return Ok((Tag::Done, result)),
                last => return Ok(last),
            }
        }
    }

    fn send(&mut self, messages: &[(Tag, &[u8])]) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(32 << 10, self.socket.get_mut());
        messages.iter().try_for_each(|&(tag, payload)| frame::send(&mut out, tag, payload))?;
        out.flush()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// A socket that waits for its peer only so long in all.
struct TimedSocket {
    socket: UnixStream,
    time_left: Duration,
}

impl TimedSocket {
    fn wait(&mut self, call: impl FnOnce(&UnixStream, Option<Duration>) -> io::Result<usize>) -> io::Result<usize> {
        if self.time_left.is_zero() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let started = Instant::now();
        let outcome = call(&self.socket, Some(self.time_left));
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        outcome
    }
}

impl Read for TimedSocket {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.wait(|mut socket, time| socket.set_read_timeout(time).and_then(|()| socket.read(out)))
    }
}

impl Write for TimedSocket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait(|mut socket, time| socket.set_write_timeout(time).and_then(|()| socket.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
