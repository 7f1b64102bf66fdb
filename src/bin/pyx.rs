//! Turns HTML, XML and WARC into PYX lines, and PYX back into XML.

use std::process::ExitCode;

use soupline::cli::{self, pyx::Flags};
use soupline::input::{Pages, Sources};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        let pages = Pages::new(Sources::new(&flags.pages.inputs), flags.split_options());
        flags.convert(pages, &mut run.output, &mut run.report)
    })
}
