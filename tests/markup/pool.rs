//! The worker pool, through the library, since no known input makes a tool panic.

use std::io::Write;

use soupline::input::{Pages, Parse, ReadOptions, Sources, SplitOptions};
use soupline::report::{Class, Report};
use soupline::tree::Window;

use crate::archives;
use crate::support::Scratch;

#[test]
fn a_panic_costs_only_its_page() {
    let scratch = Scratch::new();
    let archive = scratch.file("a.warc", (0..3).flat_map(archives::html).collect::<Vec<_>>());
    for jobs in [1, 2] {
        let (mut out, mut report) = (Vec::new(), Report::default());
        let pages = Pages::new(Sources::new(&[(&archive).into()]), SplitOptions::default());
        let outcome = pages.run(jobs, &mut out, &mut report, &|mut lane| {
            Box::new(Parse::new(ReadOptions::default(), move |window: &Window<'_>, _: &mut Report| {
                write!(lane, "{}", window.page().address)?;
                assert!(!window.page().address.ends_with('1'), "a bug in the visitor");
                writeln!(lane)
            }))
        });
        assert!(outcome.is_ok());
        assert_eq!(out, b"http://example.org/0\nhttp://example.org/2\n");
        assert_eq!(report.tally(), [(Class::Loss, "internal-error", 1)]);
    }
}
