//! The account of a run: what was mended, dropped, passed over or lost.
//!
//! Each module declares its own [`Kind`]s. A [`Report`] counts them and hands the
//! particulars to a [`Journal`], which the caller supplies; nothing here prints.

use std::fmt::{self, Display};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::sync::lock;

/// How much a note matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Input that could not be read. The run fails.
    Loss,
    /// A mistake that strict mode left alone, or a finding of a check. The run fails.
    Fault,
    /// A stated limit was reached.
    Limit,
    /// Data that was too broken to keep. A fault in strict mode.
    Drop,
    /// A mistake that we mended. A fault in strict mode.
    Repair,
    /// Input that is not for this tool, such as an image in a WARC file.
    Skip,
    /// Advice to the user.
    Hint,
    /// Something that went as it should. Only a full report lists it.
    Event,
}

impl Class {
    /// The word for this class in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Loss => "loss",
            Self::Fault => "fault",
            Self::Limit => "limit",
            Self::Drop => "drop",
            Self::Repair => "repair",
            Self::Skip => "skip",
            Self::Hint => "hint",
            Self::Event => "event",
        }
    }

    /// Whether one note of this class makes the whole run fail.
    pub fn fails_run(self) -> bool {
        matches!(self, Self::Loss | Self::Fault)
    }
}

/// One sort of event that can be reported. Declare it as a `static`.
#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    /// How much it matters.
    pub class: Class,
    /// A stable name in kebab-case, such as `depth-limit`.
    pub name: &'static str,
}

impl Kind {
    /// A kind with this class and name.
    pub const fn new(class: Class, name: &'static str) -> Self {
        Self { class, name }
    }
}

/// A place in an input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Position {
    /// The input or page as a whole.
    #[default]
    Unknown,
    /// A byte offset in the file as stored.
    Offset(u64),
    /// A line, counted from 1.
    Line(u64),
    /// A line and a column in characters, both counted from 1.
    LineColumn(u64, u64),
}

/// Something that knows its position. It is asked only if the note is written down.
pub trait Locate {
    /// Where this is in its input.
    fn locate(&self) -> Position;
}

impl Locate for Position {
    fn locate(&self) -> Position {
        *self
    }
}

/// The input and page that notes are currently about.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The file, URL or `-`.
    pub source: Arc<str>,
    /// The page's address; empty outside a page.
    pub address: String,
    /// The offset of the page's record in an archive.
    pub record: Option<u64>,
}

impl Origin {
    /// Becomes a copy of `other`. Within one input, that neither allocates nor counts a reference.
    pub(crate) fn follow(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.source, &other.source) {
            self.source = other.source.clone();
        }
        self.address.clone_from(&other.address);
        self.record = other.record;
    }
}

/// One event, with its particulars.
#[derive(Clone, Debug)]
pub struct Note {
    /// The kind's class, or [`Class::Fault`] if strict mode made it one.
    pub class: Class,
    /// What happened.
    pub kind: &'static Kind,
    /// In which input and page.
    pub origin: Origin,
    /// Where in that input or page.
    pub position: Position,
    /// The particulars, for a person.
    pub message: String,
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Origin { source, address, record } = &self.origin;
        f.write_str(source)?;
        if let Some(offset) = record {
            write!(f, ": record at offset {offset}, {address}")?;
        }
        match self.position {
            Position::Unknown => {}
            Position::Offset(offset) => write!(f, ": offset {offset}")?,
            Position::Line(line) => write!(f, ":{line}")?,
            Position::LineColumn(line, column) => write!(f, ":{line}:{column}")?,
        }
        let separator = if source.is_empty() { "" } else { ": " };
        write!(f, "{separator}{}", self.message)
    }
}

/// Where the particulars of notes go.
pub trait Journal: Send + Sync {
    /// Whether notes of this class are worth composing.
    fn wants(&self, class: Class) -> bool;

    /// Takes one note of a wanted class.
    fn record(&self, note: Note);
}

/// Counts the bytes read from all inputs, for progress and speed.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<AtomicU64>);

impl Meter {
    /// Adds bytes that were just read.
    pub fn add(&self, bytes: usize) {
        self.0.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// The bytes read so far, as stored: before decompression.
    pub fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// The counts of one thread's work. Its memory grows only with the number of kinds.
#[derive(Default)]
pub struct Report {
    /// What the next notes are about.
    pub origin: Origin,
    strict: bool,
    journal: Option<Arc<dyn Journal>>,
    meter: Meter,
    tally: Vec<((Class, &'static str), u64)>,
    statistics: Vec<(&'static str, u64)>,
}

/// Messages quote input, which may be huge.
const MESSAGE_LIMIT: usize = 500;

impl Report {
    /// Sends particulars to `journal`. Without one, a report only counts.
    pub fn with_journal(mut self, journal: Arc<dyn Journal>) -> Self {
        self.journal = Some(journal);
        self
    }

    /// In strict mode nothing is mended, and repairs and drops count as faults.
    pub fn with_strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// An empty report with the same settings, for another thread. [`Self::absorb`] it later.
    pub fn fork(&self) -> Self {
        Self {
            origin: self.origin.clone(),
            strict: self.strict,
            journal: self.journal.clone(),
            meter: self.meter.clone(),
            ..Self::default()
        }
    }

    /// Adds the counts of a fork.
    pub fn absorb(&mut self, fork: Self) {
        for (key, count) in fork.tally {
            add(&mut self.tally, key, count);
        }
        for (key, count) in fork.statistics {
            add(&mut self.statistics, key, count);
        }
    }

    /// A fork for work that may be thrown away. Its notes count only if they are [accepted](Self::accept).
    pub(crate) fn trial(&self) -> Trial {
        let held = self.journal.clone().map(|journal| Arc::new(Held { journal, notes: Mutex::default() }));
        let journal = held.clone().map(|held| held as Arc<dyn Journal>);
        Trial { report: Self { journal, strict: self.strict, ..Self::default() }, held }
    }

    pub(crate) fn accept(&mut self, trial: Trial) {
        self.absorb(trial.report);
        if let Some(held) = trial.held {
            let notes = std::mem::take(&mut *lock(&held.notes));
            notes.into_iter().for_each(|note| held.journal.record(Note { origin: self.origin.clone(), ..note }));
        }
    }

    /// Makes the next notes about this input, outside any page.
    pub fn set_source(&mut self, source: &Arc<str>) {
        self.origin = Origin { source: source.clone(), ..Origin::default() };
    }

    /// Counts an event. Position and message are worked out only if the journal wants them.
    pub fn note(&mut self, kind: &'static Kind, at: impl Locate, message: impl Display) {
        self.note_dyn(kind, &at, &message);
    }

    /// Notes a mistake that can be mended, and says whether to mend it.
    #[must_use]
    pub fn repair(&mut self, kind: &'static Kind, at: impl Locate, message: impl Display) -> bool {
        self.note_dyn(kind, &at, &message);
        !self.strict
    }

    #[cold]
    fn note_dyn(&mut self, kind: &'static Kind, at: &dyn Locate, message: &dyn Display) {
        let class = match kind.class {
            Class::Repair | Class::Drop if self.strict => Class::Fault,
            class => class,
        };
        add(&mut self.tally, (class, kind.name), 1);
        if let Some(journal) = self.journal.as_ref().filter(|journal| journal.wants(class)) {
            let mut message = message.to_string();
            if let Some((end, _)) = message.char_indices().nth(MESSAGE_LIMIT) {
                message = format!("{}…", &message[..end]);
            }
            journal.record(Note { class, kind, origin: self.origin.clone(), position: at.locate(), message });
        }
    }

    /// Adds to a statistic, named by a plural noun such as `pages`.
    pub fn count(&mut self, statistic: &'static str, amount: u64) {
        add(&mut self.statistics, statistic, amount);
    }

    /// Whether repairs are off.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// Whether there was a loss or a fault.
    pub fn has_failed(&self) -> bool {
        self.tally.iter().any(|((class, _), _)| class.fails_run())
    }

    /// Where the particulars go.
    pub fn journal(&self) -> Option<&Arc<dyn Journal>> {
        self.journal.as_ref()
    }

    /// The meter that this report and its forks share.
    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// How often each kind was noted, gravest first.
    pub fn tally(&self) -> Vec<(Class, &'static str, u64)> {
        let mut tally: Vec<_> = self.tally.iter().map(|&((class, name), count)| (class, name, count)).collect();
        tally.sort_unstable();
        tally
    }

    /// The statistics, by name.
    pub fn statistics(&self) -> Vec<(&'static str, u64)> {
        let mut statistics = self.statistics.clone();
        statistics.sort_unstable();
        statistics
    }
}

/// See [`Report::trial`].
pub(crate) struct Trial {
    pub(crate) report: Report,
    held: Option<Arc<Held>>,
}

/// Holds the first notes of a trial. Further ones are only counted.
struct Held {
    journal: Arc<dyn Journal>,
    notes: Mutex<Vec<Note>>,
}

const HELD_LIMIT: usize = 10_000;

impl Journal for Held {
    fn wants(&self, class: Class) -> bool {
        self.journal.wants(class) && self.notes.lock().is_ok_and(|notes| notes.len() < HELD_LIMIT)
    }

    fn record(&self, note: Note) {
        lock(&self.notes).push(note);
    }
}

fn add<K: PartialEq>(counts: &mut Vec<(K, u64)>, key: K, amount: u64) {
    match counts.iter_mut().find(|(known, _)| *known == key) {
        Some((_, count)) => *count += amount,
        None => counts.push((key, amount)),
    }
}
