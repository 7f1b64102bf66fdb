//! The frame around every tool's work: output, report, progress and exit status.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

use super::journal::{Console, say};
use super::output::{Ending, Output, protect_inputs, widen_pipe};
use super::{CommonFlags, extension, manual};
use crate::report::{Meter, Report};
use crate::web::Fetcher;
use crate::xslt;

const TICK: Duration = Duration::from_millis(50);
const PROGRESS_DELAY: Duration = Duration::from_secs(1);

static TOOL: OnceLock<String> = OnceLock::new();

/// The name of the running tool.
pub fn tool_name() -> &'static str {
    TOOL.get().map_or("soupline", String::as_str)
}

/// Parses the command line, or answers `--help`, `--version` or `--generate man|SHELL` and exits.
/// A process that was started as an XSLT worker does that job here, and exits too.
///
/// The command's `after_help` holds its examples: a heading, then comments and commands.
pub fn parse<F: Parser>() -> F {
    let arguments: Vec<_> = std::env::args_os().collect();
    if let Some(outcome) = xslt::serve_if_worker(&arguments) {
        std::process::exit(outcome.map_or_else(|error| failure_status(&error), |()| 0).into());
    }
    let mut command = F::command().version(env!("CARGO_PKG_VERSION")).max_term_width(100).args_override_self(true);
    TOOL.get_or_init(|| command.get_name().to_owned());
    if let [_, flag, what] = &arguments[..]
        && flag == "--generate"
    {
        let outcome = manual::generate(command, &what.to_string_lossy(), &mut io::stdout());
        std::process::exit(outcome.map_or_else(|error| failure_status(&error), |()| 0).into());
    }
    let mut matches = command.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    if let Some(objection) = extension::objection(&command, &matches) {
        std::process::exit(failure_status(&io::Error::other(objection)).into());
    }
    F::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit())
}

/// What a tool works with.
pub struct Run {
    /// Standard output or the `-o` file.
    pub output: Output,
    /// Decides the closing line and the exit status.
    pub report: Report,
}

/// Does a tool's `work` on `inputs` and returns the exit status.
///
/// Trouble with input belongs in the report. An error from `work` is printed and means
/// exit 2, except for a broken pipe, which means exit 0.
pub fn run(flags: &CommonFlags, inputs: &[PathBuf], work: impl FnOnce(&mut Run) -> io::Result<()>) -> ExitCode {
    ExitCode::from(try_run(flags, inputs, work).unwrap_or_else(|error| failure_status(&error)))
}

fn failure_status(error: &io::Error) -> u8 {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return 0;
    }
    say(tool_name(), &error.to_string());
    2
}

fn try_run(flags: &CommonFlags, inputs: &[PathBuf], work: impl FnOnce(&mut Run) -> io::Result<()>) -> io::Result<u8> {
    let started = Instant::now();

    Fetcher::new(flags.web.options(tool_name())).install();
    protect_inputs(flags.report.as_deref(), inputs)?;
    let console = Arc::new(Console::new(tool_name(), flags.quiet, flags.report.as_deref())?);
    let report = Report::default().with_strict(flags.strict).with_journal(console.clone());
    let mut run = Run { output: Output::open(flags.output.as_deref())?, report };

    let size = total_size(inputs);
    if let Some(size) = size {
        flags.input_size.get_or_init(|| size);
    } else {
        widen_pipe(io::stdin());
        flush_on_stalls(run.output.clone());
    }
    if !flags.quiet && !run.output.is_terminal() && io::stderr().is_terminal() {
        console.set_progress(show_progress(size, run.report.meter().clone()));
    }

    let outcome = work(&mut run).and(console.close());
    let ending = Ending::of(&outcome, &run.report);
    outcome.and(run.output.close(ending))?;

    let partial = run.output.partial_path().filter(|_| ending == Ending::Partial);
    console.print_closing_line(&run.report, partial.map(|path| format!("the output is in {}", path.display())));
    if flags.stats {
        console.print_statistics(&run.report, started.elapsed());
    }
    Ok(u8::from(ending == Ending::Partial))
}

/// The size of all inputs, if each is a regular file.
fn total_size(inputs: &[PathBuf]) -> Option<u64> {
    let size = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    inputs.iter().map(size).sum::<Option<u64>>().filter(|_| !inputs.is_empty())
}

/// Keeps output flowing while the other threads wait for input.
fn flush_on_stalls(mut output: Output) {
    thread::spawn(move || {
        loop {
            thread::sleep(TICK);
            // Other errors recur at the next write, where they are reported.
            if output.flush().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
                std::process::exit(0);
            }
        }
    });
}

fn show_progress(size: Option<u64>, meter: Meter) -> ProgressBar {
    let template = match size {
        Some(_) => "{prefix} {wide_bar} {decimal_bytes}/{decimal_total_bytes} {decimal_bytes_per_sec} {eta}",
        None => "{prefix} {spinner} {decimal_bytes} {decimal_bytes_per_sec} {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = size.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style).with_prefix(tool_name());
    let shown = bar.clone();
    thread::spawn(move || {
        thread::sleep(PROGRESS_DELAY);
        while !shown.is_finished() {
            // A user who is typing the input wants no bar.
            if meter.bytes() > 1 << 16 {
                shown.set_position(meter.bytes());
            }
            thread::sleep(4 * TICK);
        }
    });
    bar
}
