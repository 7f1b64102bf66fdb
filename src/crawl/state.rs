//! `--state`: a log of the visits that are done. All else about a crawl follows from it.
//!
//! The file `visits` opens with a line that names its format. Each visit is a line of JSON, the
//! lines of its quads and links, and a line with the checksum of both. The first visit that is not
//! whole ends the log, and is cut off.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3Default;

use super::census::Traits;
use super::fate::{self, Fate};
use super::task::Task;
use super::visit::{Entries, Visit};
use crate::web::public_form;

const MARKER: &str = "soupline-crawl-state 1\n";
const LINE_LIMIT: u64 = 1 << 20;

pub(super) struct State(BufWriter<File>);

impl State {
    /// Opens or starts the state in `folder`, and gives `take` each visit in it.
    pub fn open(folder: &Path, take: &mut dyn FnMut(Visit) -> io::Result<()>) -> io::Result<Self> {
        let unusable = |why: &dyn ToString| {
            io::Error::other(format!("cannot use --state {}: {}", folder.display(), why.to_string()))
        };
        let open = || File::options().read(true).append(true).create(true).open(folder.join("visits"));
        let mut file = fs::create_dir_all(folder).and_then(|()| open()).map_err(|error| unusable(&error))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(unusable(&"another crawl is using it"));
        }
        let mut log = BufReader::with_capacity(64 << 10, &file);
        let marker = read_line(&mut log)?;
        if !MARKER.as_bytes().starts_with(&marker) {
            return Err(unusable(&"it is in the format of another version, or is no crawl's state"));
        }
        let mut whole = if marker.len() == MARKER.len() { MARKER.len() as u64 } else { 0 };
        while let Some(visit) = read_visit(&mut log)? {
            take(visit)?;
            whole = log.stream_position()?;
        }
        file.set_len(whole)?;
        if whole == 0 {
            file.write_all(MARKER.as_bytes())?;
        }
        Ok(Self(BufWriter::with_capacity(64 << 10, file)))
    }

    /// Once this returns, killing the process cannot lose the visit.
    pub fn append(&mut self, visit: &mut Visit) -> io::Result<()> {
        let head = json!({
            "task": Task { url: public_form(&visit.task.url), ..visit.task.clone() }.to_line(),
            "fate": visit.fate.kind.name,
            "message": visit.fate.message,
            "traits": visit.traits.0,
            "length": visit.entries.length(),
        });
        let mut write = || {
            let mut out = Summed { out: &mut self.0, sum: Xxh3Default::new() };
            out.write_all(format!("{head}\n").as_bytes())?;
            io::copy(&mut visit.entries.bytes()?, &mut out)?;
            out.out.write_all(checksum_line(&out.sum).as_bytes())?;
            self.0.flush()
        };
        write().map_err(|error| io::Error::other(format!("cannot write the state: {error}")))
    }
}

fn read_line(log: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    log.take(LINE_LIMIT).read_until(b'\n', &mut line).map(|_| line)
}

fn read_visit(log: &mut impl BufRead) -> io::Result<Option<Visit>> {
    let line = read_line(log)?;
    let Some((mut visit, length)) = serde_json::from_slice(&line).ok().and_then(visit_of) else { return Ok(None) };
    let mut out = Summed { out: &mut visit.entries, sum: Xxh3Default::new() };
    out.sum.update(&line);
    io::copy(&mut log.take(length), &mut out)?;
    let is_whole = read_line(log)? == checksum_line(&out.sum).as_bytes();
    Ok(is_whole.then_some(visit))
}

fn visit_of(head: Value) -> Option<(Visit, u64)> {
    let visit = Visit {
        task: Task::from_line(head["task"].as_str()?.as_bytes())?,
        fate: Fate::new(fate::FINAL.iter().find(|kind| head["fate"] == kind.name)?, head["message"].as_str()?),
        traits: Traits(head["traits"].as_u64()?.try_into().ok()?),
        entries: Entries::new(),
    };
    Some((visit, head["length"].as_u64()?))
}

fn checksum_line(sum: &Xxh3Default) -> String {
    format!("={:016x}\n", sum.digest())
}

struct Summed<'a> {
    out: &'a mut dyn Write,
    sum: Xxh3Default,
}

impl Write for Summed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| self.sum.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
