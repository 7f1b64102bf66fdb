//! Crawls the web of RDF from start URLs or a blogroll.

use std::process::ExitCode;

use soupline::cli::{self, scutter::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    // A crawl waits on the network even if it starts from a file, so no input has a known size.
    cli::run(&flags.common(), &[], |run| flags.crawl(run))
}
