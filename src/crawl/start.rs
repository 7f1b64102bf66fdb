//! Where a crawl starts: URLs, lists of URLs, and blogrolls in local files.
//!
//! The user vouches for the hosts that these name.

use std::io::{self, BufReader, Read};

use url::Url;

use super::Options;
use super::census::{Trait, Traits};
use super::fate::{self, Fate};
use super::findings::{Findings, URL_LIMIT};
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
    findings.note_limits(report);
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
    let (mut bytes, mut line, mut number) = (text.bytes(), Vec::new(), 1);
    loop {
        let byte = match bytes.next().transpose() {
            Ok(byte) => byte,
            Err(error) => {
                ledger.report.note(&UNREADABLE, Position::Line(number), error);
                return Ok(());
            }
        };
        match byte {
            Some(b'\n' | b'\r') | None => read_url(&std::mem::take(&mut line), number, fetcher, ledger)?,
            Some(byte) if line.len() <= URL_LIMIT => line.push(byte),
            Some(_) => {}
        }
        number += u64::from(byte == Some(b'\n'));
        if byte.is_none() {
            return Ok(());
        }
    }
}

fn read_url(line: &[u8], number: u64, fetcher: &Fetcher, ledger: &mut Ledger<'_>) -> io::Result<()> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim();
    let message = match Url::parse(text).ok().filter(is_web_url) {
        _ if text.starts_with('#') => return Ok(()),
        _ if line.len() > URL_LIMIT => format!("crawl-url-limit: the line is longer than {URL_LIMIT} bytes"),
        Some(url) => return start_from(url, fetcher, ledger),
        None if text.is_empty() => return Ok(()),
        None => format!("not an http URL: {text}"),
    };
    ledger.report.note(&BAD_URL, Position::Line(number), message);
    Ok(())
}
