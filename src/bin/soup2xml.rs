//! Turns any HTML into well-formed XML.

use std::process::ExitCode;

use soupline::cli::{self, soup2xml::Flags};
use soupline::input::{Pages, Sources};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        if flags.files {
            return cli::convert_to_side_files(&flags, run);
        }
        let pages = Pages::new(Sources::new(&flags.pages.inputs), flags.split_options());
        flags.convert(pages, &mut run.output, &mut run.report)
    })
}
