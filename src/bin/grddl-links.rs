//! Lists GRDDL and RDF autodiscovery links, or applies the transformations.

use std::process::ExitCode;

use soupline::cli::{self, grddl_links::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        flags.process(flags.pages.pages(), &mut run.output, &mut run.report)
    })
}
