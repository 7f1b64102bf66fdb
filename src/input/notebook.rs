//! A report for a fetched document, whose faults are not the run's until its reader says so.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::report::{Class, Journal, Kind, Note, Position, Report};
use crate::sync::lock;

/// Notes past this many are not kept, unless they are the first of their kind.
const NOTE_LIMIT: usize = 10_000;

/// Holds the notes on one document.
pub(crate) struct Notebook {
    pub(crate) report: Report,
    notes: Arc<Notes>,
}

#[derive(Default)]
struct Notes(Mutex<(Vec<Note>, Vec<&'static Kind>)>);

impl Notes {
    fn lock(&self) -> MutexGuard<'_, (Vec<Note>, Vec<&'static Kind>)> {
        lock(&self.0)
    }
}

impl Journal for Notes {
    fn wants(&self, _: Class) -> bool {
        true
    }

    fn record(&self, note: Note) {
        let (notes, kinds) = &mut *self.lock();
        if !kinds.contains(&note.kind) {
            kinds.push(note.kind);
        } else if notes.len() >= NOTE_LIMIT {
            return;
        }
        notes.push(note);
    }
}

impl Notebook {
    /// An empty notebook that is as strict as `parent`, and about the same input.
    pub(crate) fn new(parent: &Report) -> Self {
        let notes = Arc::new(Notes::default());
        let mut report = Report::default().with_strict(parent.is_strict()).with_journal(notes.clone());
        report.origin = parent.origin.clone();
        Self { report, notes }
    }

    /// The notes of what could not be read.
    pub(crate) fn losses(&self) -> Vec<Note> {
        self.notes.lock().0.iter().filter(|note| note.class == Class::Loss).cloned().collect()
    }

    pub(crate) fn into_notes(self) -> Vec<Note> {
        std::mem::take(&mut self.notes.lock().0)
    }

    /// A note's message, with its line.
    pub(crate) fn describe(note: &Note) -> String {
        match note.position {
            Position::Line(line) | Position::LineColumn(line, _) => format!("line {line}: {}", note.message),
            _ => note.message.clone(),
        }
    }
}
