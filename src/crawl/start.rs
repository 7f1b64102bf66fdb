//! Where a crawl starts: URLs, lists of URLs, and blogrolls in local files.
//!
//! The user vouches for the hosts that these name.

use std::io::{self, BufRead, BufReader};

use url::Url;

use super::Options;
use super::census::{Trait, Traits};
use super::fate::{self, Fate};
use super::findings::Findings;
use super::ledger::Ledger;
use super::reading::{Reader, SAMPLE, is_feed_or_outline};
use super::task::{Role, Task};
use super::visit::{Entry, Visit};
use crate::input::{Content, InputFormat, Pages, Source, Sources, SplitOptions, Stream, UNREADABLE};
use crate::rdf;
use crate::report::{Class, Kind, Position};
use crate::web::{Fetcher, is_web_url};

static BAD_URL: Kind = Kind::new(Class::Loss, "bad-url");

const UNNAMED: &str = "http://stdin.invalid/";

pub(super) fn read(
    mut start: Sources,
    options: &Options,
    fetcher: &Fetcher,
    ledger: &mut Ledger<'_>,
) -> io::Result<()> {
    while let Some(source) = start.next(&mut ledger.report) {
        if let Some(url) = source.requested() {
            start_from(url.clone(), fetcher, ledger)?;
            continue;
        }
        match source.open(ledger.report.meter()) {
            Ok(stream) => read_file(source, stream, options, fetcher, ledger)?,
            Err(error) => ledger.report.note(&UNREADABLE, Position::Unknown, error),
        }
    }
    Ok(())
}

fn start_from(url: Url, fetcher: &Fetcher, ledger: &mut Ledger<'_>) -> io::Result<()> {
    fetcher.name(&url);
    ledger.scope.start_from(&url);
    ledger.frontier.push(&Task::new(url, Role::Start, 0))
}

fn read_file(
    source: Source,
    mut stream: Stream,
    options: &Options,
    fetcher: &Fetcher,
    ledger: &mut Ledger<'_>,
) -> io::Result<()> {
    let is_rdf = rdf::is_rdf(&source, &mut stream);
    if !is_rdf && Content::of_stream(&mut stream) == Content::Text {
        return read_list(stream, fetcher, ledger);
    }
    let address = source.address(None).unwrap_or_else(|| UNNAMED.to_owned());
    let task = Task::new(Url::parse(&address).map_err(io::Error::other)?, Role::Start, 0);
    let mut findings = Findings::new(address.clone(), b"", 0);
    let report = &mut ledger.report;
    if is_rdf {
        findings.see_also = Role::Listed;
        let options = rdf::ReadOptions { repair: true, ..rdf::ReadOptions::default() };
        let Some(reader) = rdf::Reader::open(&source, stream, None, &options, report) else { return Ok(()) };
        reader.read_into(&mut findings, report)?;
        findings.link_to_sites()?;
    } else {
        let format = is_feed_or_outline(stream.peek(SAMPLE)).then_some(InputFormat::Xml);
        let pages = Pages::of_stream(source, stream, SplitOptions { format, ..SplitOptions::default() }, report);
        if pages.is_refused() {
            return Ok(());
        }
        let mut reader = Reader::new(&options.selection);
        pages.for_each(report, &mut |page, report| {
            reader.read_page(page, Role::Start, &mut findings, report).map(drop)
        })?;
    }
    findings.entries.for_each(|entry| {
        if let Entry::Link(link) = entry {
            fetcher.name(&link.url);
            ledger.scope.start_from(&link.url);
        }
        Ok(())
    })?;
    let mut traits = Traits::default();
    traits.set(Trait::Blogroll, true);
    let fate = Fate::new(&fate::FETCHED, format_args!("a blogroll, {} triples", findings.triples));
    ledger.enter(Visit { task, fate, traits, entries: findings.entries }).map(drop)
}

/// A URL a line. Blank lines and those that start with `#` are passed over.
fn read_list(stream: Stream, fetcher: &Fetcher, ledger: &mut Ledger<'_>) -> io::Result<()> {
    let text = BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(stream));
    let mut number = 0;
    for piece in text.split(b'\n') {
        let Ok(piece) = piece.map_err(|error| ledger.report.note(&UNREADABLE, Position::Unknown, error)) else { break };
        number += 1;
        for line in String::from_utf8_lossy(&piece).split('\r').map(str::trim) {
            match Url::parse(line).ok().filter(is_web_url) {
                Some(url) => start_from(url, fetcher, ledger)?,
                None if line.is_empty() || line.starts_with('#') => {}
                None => ledger.report.note(&BAD_URL, Position::Line(number), format_args!("not an http URL: {line}")),
            }
        }
    }
    Ok(())
}
