//! What a response says of the report on its work.

use std::sync::{Arc, Mutex, MutexGuard};

use hyper::header::{HeaderName, HeaderValue};
use hyper::{HeaderMap, StatusCode};

use super::failure::Failure;
use crate::report::{Class, Journal, Note, Report};
use crate::sync::lock;

/// The counts of the closing line, as a structured list.
const REPORT: HeaderName = HeaderName::from_static("soupline-report");
const HINT: HeaderName = HeaderName::from_static("soupline-hint");
/// The value of `Trailer` for a streamed answer.
pub(super) const FIELDS: HeaderValue = HeaderValue::from_static("soupline-report, soupline-hint");

/// The losses that are spelled out.
const SHOWN_LIMIT: usize = 10;

/// How a request wants its work reported.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reporting {
    /// Mend nothing.
    pub is_strict: bool,
    /// Give no counts or hints.
    pub is_quiet: bool,
    /// Count pages, triples and the like too.
    pub has_statistics: bool,
}

/// The first losses, and the first hint of each kind.
#[derive(Default)]
struct Notes(Mutex<Vec<Note>>);

impl Notes {
    fn list(&self) -> MutexGuard<'_, Vec<Note>> {
        lock(&self.0)
    }
}

impl Journal for Notes {
    fn wants(&self, class: Class) -> bool {
        matches!(class, Class::Loss | Class::Hint)
    }

    fn record(&self, note: Note) {
        let mut notes = self.list();
        let is_wanted = match note.class {
            Class::Hint => notes.iter().all(|known| known.kind != note.kind),
            _ => notes.iter().filter(|known| known.class == Class::Loss).count() < SHOWN_LIMIT,
        };
        notes.extend(is_wanted.then_some(note));
    }
}

/// The account of one request.
pub(super) struct Summary {
    pub report: Report,
    notes: Arc<Notes>,
    reporting: Reporting,
}

impl Summary {
    pub fn new(reporting: Reporting) -> Self {
        let notes = Arc::new(Notes::default());
        Self {
            report: Report::default().with_strict(reporting.is_strict).with_journal(notes.clone()),
            notes,
            reporting,
        }
    }

    /// Fails if any input was lost. That is the client's fault, unless a source `is_the_servers`.
    pub fn check_losses(&self, is_the_servers: impl Fn(&Arc<str>) -> bool) -> Result<(), Failure> {
        let tally = self.report.tally();
        let losses = tally.iter().filter(|(class, ..)| *class == Class::Loss);
        let counts: Vec<_> = losses.map(|(_, name, count)| format!("{count} {name}")).collect();
        if counts.is_empty() {
            return Ok(());
        }
        let mut lines = vec![format!("lost: {}; the parameter partial accepts what is left", counts.join(", "))];
        let mut status = StatusCode::UNPROCESSABLE_ENTITY;
        for note in self.notes.list().iter().filter(|note| note.class == Class::Loss) {
            lines.push(note.to_string());
            if is_the_servers(&note.origin.source) {
                status = StatusCode::INTERNAL_SERVER_ERROR;
            }
        }
        Err(Failure::new(status, lines.join("\n")))
    }

    /// The fields for the response's header or trailer.
    pub fn fields(&self) -> HeaderMap {
        let (Reporting { is_quiet, has_statistics, .. }, mut counts) = (self.reporting, Vec::new());
        for (class, name, count) in self.report.tally() {
            // These stand for the exit status, which no flag hides.
            if class.fails_run() || (!is_quiet && class < Class::Hint) {
                counts.push(format!("{name};{}={count}", class.name()));
            }
        }
        let statistics = if has_statistics { self.report.statistics() } else { Vec::new() };
        counts.extend(statistics.iter().map(|(name, count)| format!("{};count={count}", name.replace(' ', "-"))));

        let notes = self.notes.list();
        let hints = notes.iter().filter(|note| note.class == Class::Hint && !is_quiet);
        let hints: Vec<_> = hints.map(|note| note.message.replace(|c| !matches!(c, ' '..='~'), "?")).collect();
        [(REPORT, counts.join(", ")), (HINT, hints.join("; "))]
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| Some((name, value.try_into().ok()?)))
            .collect()
    }
}
