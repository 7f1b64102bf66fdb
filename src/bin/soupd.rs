//! Serves the page tools and SPARQL over HTTP.

use std::process::ExitCode;

use soupline::cli::{self, soupd::Flags};

fn main() -> ExitCode {
    cli::parse::<Flags>().run()
}
