//! Prints the address and title of each page in the files given: `cargo run --example titles examples/pages`.

use std::io::{self, Write};
use std::path::PathBuf;

use soupline::input::{PageReader, Pages, Sources, SplitOptions};
use soupline::report::Report;
use soupline::tree::{Tag, Window};

fn main() -> io::Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut print_title = |window: &Window<'_>, _: &mut Report| {
        let Some(title) = window.elements().find(|element| element.is(Tag::Title)) else { return Ok(()) };
        writeln!(out, "{}\t{:?}", window.page().address, title.text_pieces().collect::<String>())
    };

    let (mut reader, mut report) = (PageReader::default(), Report::default());
    let pages = Pages::new(Sources::new(&paths), SplitOptions::default());
    pages.for_each(&mut report, &mut |page, report| reader.read(page, &mut print_title, report))?;
    out.flush()?;
    if report.has_failed() {
        Err(io::Error::other(format!("some input was lost: {:?}", report.tally())))
    } else {
        Ok(())
    }
}
