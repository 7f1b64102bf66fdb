//! Notes on standard error and in the `--report` file, and the closing line.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::json;

use super::output::create;
use crate::report::{Class, Journal, Note, Position, Report};
use crate::sync::lock;

/// Losses and faults past this many are only counted on standard error.
const SHOWN_LIMIT: usize = 20;

pub(super) struct Console {
    tool: &'static str,
    quiet: bool,
    has_file: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    file: Option<BufWriter<File>>,
    file_error: Option<io::Error>,
    failures: usize,
    /// The first hint of each kind.
    hints: Vec<Note>,
    progress: Option<ProgressBar>,
}

impl Console {
    pub(super) fn new(tool: &'static str, quiet: bool, report: Option<&Path>) -> io::Result<Self> {
        let file = report.map(create).transpose()?.map(BufWriter::new);
        Ok(Self { tool, quiet, has_file: file.is_some(), state: Mutex::new(State { file, ..State::default() }) })
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn set_progress(&self, bar: ProgressBar) {
        self.state().progress = Some(bar);
    }

    /// Ends the progress bar and the report file.
    pub(super) fn close(&self) -> io::Result<()> {
        let mut state = self.state();
        if let Some(bar) = state.progress.take() {
            bar.finish_and_clear();
        }
        let flushed = state.file.take().map_or(Ok(()), |mut file| file.flush());
        let outcome = state.file_error.take().map_or(flushed, Err);
        outcome.map_err(|error| io::Error::other(format!("cannot write the report: {error}")))
    }

    /// Prints the counts of all notes, then `extra` and the hints, on one line.
    pub(super) fn print_closing_line(&self, report: &Report, extra: Option<String>) {
        let tally = report.tally();
        let mut parts = Vec::new();
        for kinds in tally.chunk_by(|a, b| a.0 == b.0) {
            let verb = match kinds[0].0 {
                Class::Loss => "lost",
                Class::Fault => "faults",
                Class::Limit => "limits reached",
                Class::Drop => "dropped",
                Class::Repair => "repaired",
                Class::Skip => "passed over",
                Class::Hint | Class::Event => continue,
            };
            let counts: Vec<_> = kinds.iter().map(|(_, name, count)| format!("{count} {name}")).collect();
            parts.push(format!("{verb}: {}", counts.join(", ")));
        }
        let state = self.state();
        if state.failures > SHOWN_LIMIT && !self.has_file {
            parts.push("--report FILE lists them all".into());
        }
        parts.extend(extra);
        parts.extend(state.hints.iter().map(|hint| hint.message.clone()));
        if !self.quiet && !parts.is_empty() {
            say(self.tool, &parts.join("; "));
        }
    }

    pub(super) fn print_statistics(&self, report: &Report, elapsed: Duration) {
        let mut line = String::new();
        for (name, count) in report.statistics() {
            let _ = write!(line, "{count} {name}, ");
        }
        let (megabytes, seconds) = (report.meter().bytes() as f64 / 1e6, elapsed.as_secs_f64());
        say(self.tool, &format!("{line}{megabytes:.1} MB read in {seconds:.2} s, {:.0} MB/s", megabytes / seconds));
    }
}

impl Journal for Console {
    fn wants(&self, class: Class) -> bool {
        self.has_file || (!self.quiet && (class.fails_run() || class == Class::Hint))
    }

    fn record(&self, note: Note) {
        let mut state = self.state();
        if let Some(Err(error)) = state.file.as_mut().map(|file| writeln!(file, "{}", to_json(&note))) {
            state.file_error.get_or_insert(error);
        }
        if note.class == Class::Hint && !state.hints.iter().any(|hint| hint.kind == note.kind) {
            state.hints.push(note);
        } else if note.class.fails_run() && !self.quiet {
            state.failures += 1;
            let show = || say(self.tool, &note.to_string());
            match &state.progress {
                _ if state.failures > SHOWN_LIMIT => {}
                Some(bar) => bar.suspend(show),
                None => show(),
            }
        }
    }
}

fn to_json(note: &Note) -> serde_json::Value {
    let position = match note.position {
        Position::Unknown => json!(null),
        Position::Offset(offset) => json!({ "offset": offset }),
        Position::Line(line) => json!({ "line": line }),
        Position::LineColumn(line, column) => json!({ "line": line, "column": column }),
    };
    json!({
        "class": note.class.name(),
        "kind": note.kind.name,
        "source": &*note.origin.source,
        "record": note.origin.record,
        "address": Some(&note.origin.address).filter(|address| !address.is_empty()),
        "position": position,
        "message": note.message,
    })
}

/// Writes a message to standard error. Quoted input cannot steer the terminal.
pub(super) fn say(tool: &str, message: &str) {
    let message = message.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}");
    // With standard error gone, there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{tool}: {message}\n").as_bytes());
}
