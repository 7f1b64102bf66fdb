//! URLs as input, GRDDL over the web, and the scutter, against real servers on loopback.
//!
//! No test may reach any other host: documents that name one are read with `--offline` or `--map`.

#[path = "../support/rdf.rs"]
mod rdf;
#[path = "../support/mod.rs"]
mod support;

mod cache;
mod contexts;
mod crawl;
mod fetch;
mod grddl;
mod guard;
mod planet;
mod politeness;
mod query;
mod server;
mod state;
mod suite;
mod xslt;

use support::Outcome;

/// Runs a tool with nothing on standard input, and with no proxy but those in `variables`.
fn run_with(tool: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Outcome {
    support::run_command(support::command(tool).args(arguments).envs(variables.iter().copied()), b"")
}

fn run(tool: &str, arguments: &[&str]) -> Outcome {
    run_with(tool, arguments, &[])
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Asserts exit status 1, with this in the message.
#[track_caller]
fn assert_lost(outcome: Outcome, part: &str) {
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    assert_holds(&outcome.stderr, part);
}
