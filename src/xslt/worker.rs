//! The worker's side: it gives up its rights, and then applies stylesheets until its socket closes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::ffi::CString;
use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::MEMORY_LIMIT;
use super::frame::{self, Tag};
use super::libxslt::{Libxslt, Outside, alarm};

/// The first argument of a worker. The second is its time limit in seconds.
pub(crate) const WORKER_FLAG: &str = "--xslt-worker";

const BATCH: usize = 64 << 10;

thread_local! {
    /// Whole messages, so that libxslt's remarks cannot come in the middle of one.
    static UNSENT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Does a worker's job if this process was started as one. The caller must then exit.
///
/// Any program that uses a [`Processor`](super::Processor) has to call this first.
pub(crate) fn serve_if_worker(arguments: &[std::ffi::OsString]) -> Option<io::Result<()>> {
    let [_, flag, seconds] = arguments else { return None };
    (flag == WORKER_FLAG).then(|| serve(seconds.to_string_lossy().parse().map_err(io::Error::other)?))
}

fn serve(seconds: u32) -> io::Result<()> {
    let library = Libxslt::load::<Parent>();
    give_up_rights()?;
    let mut compiled = HashMap::new();
    while let Ok(stylesheet) = receive() {
        let (stylesheet, url, xml) = (CString::new(stylesheet)?, CString::new(receive()?)?, receive()?);
        let library = match &library {
            Ok(library) => library,
            Err(error) => return send(Tag::Unavailable, error.source().unwrap_or(error).to_string().as_bytes()),
        };
        // The parent keeps the time. This ends a worker whose parent was killed.
        alarm(seconds);
        let outcome = match *compiled.entry(stylesheet).or_insert_with_key(|url| library.compile(url)) {
            None => Tag::Invalid,
            Some(stylesheet) if library.transform(stylesheet, &url, &xml) => Tag::Done,
            Some(_) => Tag::Failed,
        };
        alarm(0);
        send(outcome, b"")?;
    }
    Ok(())
}

/// With no descriptors to spare, not even a fault in libxslt can open a file or a socket.
fn give_up_rights() -> io::Result<()> {
    let lower = |resource, limit: u64| {
        let limit = Some(limit.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
        setrlimit(resource, Rlimit { current: limit, maximum: limit })
    };
    for resource in [Resource::Nofile, Resource::Fsize, Resource::Core, Resource::Nproc] {
        lower(resource, 0)?;
    }
    // macOS does not limit address space.
    lower(Resource::As, MEMORY_LIMIT)
        .or_else(|error| if cfg!(target_os = "macos") { Ok(()) } else { Err(error.into()) })
}

fn send(tag: Tag, payload: &[u8]) -> io::Result<()> {
    UNSENT.with_borrow_mut(|unsent| {
        frame::send(unsent, tag, payload)?;
        // `Stdout` would write a line at a time.
        if tag != Tag::Output || unsent.len() > BATCH {
            let mut rest = &unsent[..];
            while !rest.is_empty() {
                rest = &rest[rustix::io::retry_on_intr(|| rustix::io::write(io::stdout(), rest))?..];
            }
            unsent.clear();
        }
        Ok(())
    })
}

fn receive() -> io::Result<Vec<u8>> {
    frame::receive(&mut io::stdin().lock(), usize::MAX, &mut Vec::new()).map(|(_, payload)| payload)
}

struct Parent;

impl Outside for Parent {
    fn load(url: &[u8]) -> Option<Vec<u8>> {
        let seconds = alarm(0);
        let document = send(Tag::Url, url).and_then(|()| receive());
        alarm(seconds.max(1));
        document.ok().filter(|document| !document.is_empty())
    }

    fn write(bytes: &[u8]) -> bool {
        send(Tag::Output, bytes).is_ok()
    }
}
