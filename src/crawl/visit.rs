//! All that one URL came to.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use super::census::{Trait, Traits};
use super::fate::{self, Fate};
use super::task::Task;
use crate::rdf::Line;
use crate::spill::describe;

/// A body or its findings wait in a file if they are larger.
pub(super) const HELD_IN_MEMORY: usize = 256 << 10;
const LINK_MARK: &str = "+";

pub(super) struct Visit {
    pub task: Task,
    pub fate: Fate,
    pub traits: Traits,
    pub entries: Entries,
}

impl Visit {
    /// A visit that found nothing.
    pub fn fruitless(task: Task, fate: Fate) -> Self {
        let mut traits = Traits::default();
        traits.set(Trait::NotFound, *fate.kind == fate::NOT_FOUND);
        Self { task, fate, traits, entries: Entries::new() }
    }
}

pub(super) enum Entry<'a> {
    Quad(Line<'a>),
    Link(Task),
}

/// Quads and links, a line each.
pub(super) struct Entries {
    lines: BufWriter<SpooledTempFile>,
    length: u64,
}

impl Entries {
    pub fn new() -> Self {
        Self { lines: BufWriter::new(SpooledTempFile::new(HELD_IN_MEMORY)), length: 0 }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn add_link(&mut self, link: &Task) -> io::Result<()> {
        writeln!(self, "{LINK_MARK}{}", link.to_line())
    }

    /// The lines from their start.
    pub fn bytes(&mut self) -> io::Result<impl BufRead> {
        self.lines.rewind().map_err(describe)?;
        Ok(BufReader::new(self.lines.get_mut()))
    }

    pub fn for_each(&mut self, mut take: impl FnMut(Entry<'_>) -> io::Result<()>) -> io::Result<()> {
        let (mut lines, mut line) = (self.bytes()?, String::new());
        while lines.read_line(&mut line)? > 0 {
            let entry = match line.strip_prefix(LINK_MARK) {
                Some(link) => Task::from_line(link.trim_end().as_bytes()).map(Entry::Link),
                None => Line::scan(&line).map(Entry::Quad),
            };
            take(entry.ok_or_else(|| io::Error::other(format!("a damaged line among the findings: {line}")))?)?;
            line.clear();
        }
        Ok(())
    }
}

/// Takes lines of canonical N-Quads, or lines that [`Entries::bytes`] gave.
impl Write for Entries {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lines.write(bytes).inspect(|&count| self.length += count as u64).map_err(describe)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
