//! From one record of an archive to the page in it, if there is one.

use std::io::{self, Read};

use super::archive::{DAMAGED_RECORD, HEAD_LIMIT, Take};
use super::http::{self, Head, MediaType};
use super::page::WHOLE_LIMIT;
use super::{Body, PageHints, RawPage, valid_address};
use crate::report::{Class, Kind, Position, Report};

/// A compressed body may expand to this, plus `EXPANSION_RATIO` times its stored size.
const EXPANSION_FLOOR: u64 = 256 << 20;
const EXPANSION_RATIO: u64 = 1100;

static NOT_HTML: Kind = Kind::new(Class::Skip, "non-html-record");
static NOT_SUCCESSFUL: Kind = Kind::new(Class::Skip, "non-2xx-record");
static OTHER_RECORD: Kind = Kind::new(Class::Skip, "other-record");
static CONTINUATION: Kind = Kind::new(Class::Drop, "continuation-record");
static BROKEN_BODY: Kind = Kind::new(Class::Loss, "damaged-body");
static TRUNCATED_BODY: Kind = Kind::new(Class::Drop, "truncated-body");
static EXPANSION_LIMIT: Kind = Kind::new(Class::Limit, "expansion-limit");
static BAD_ADDRESS: Kind = Kind::new(Class::Drop, "bad-record-address");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RecordType {
    /// What a server sent, with its HTTP header if it came by HTTP.
    Capture,
    /// A document without an HTTP header.
    Resource,
    /// A request or a note of the crawler's.
    Bookkeeping,
    /// A further segment of an earlier record.
    Continuation,
    Other,
}

/// What the header of a record says.
pub(super) struct Record {
    pub(super) kind: RecordType,
    pub(super) target: Vec<u8>,
    pub(super) media_type: Vec<u8>,
    pub(super) length: u64,
    pub(super) is_truncated: bool,
}

impl Record {
    pub(super) fn read(&self, block: Body<'_>, report: &mut Report, take: &mut Take<'_>) -> io::Result<()> {
        report.count("records", 1);
        let target = String::from_utf8_lossy(&self.target);
        // wget puts the address in angle brackets.
        report.origin.address =
            target.strip_prefix('<').and_then(|target| target.strip_suffix('>')).unwrap_or(&target).to_owned();
        match self.kind {
            RecordType::Capture | RecordType::Resource => return self.read_document(block, report, take),
            RecordType::Bookkeeping => {}
            RecordType::Continuation => report.note(&CONTINUATION, Position::Unknown, "segments are not joined"),
            RecordType::Other => report.note(&OTHER_RECORD, Position::Unknown, "neither a response nor a resource"),
        }
        Ok(())
    }

    fn read_document(&self, block: Body<'_>, report: &mut Report, take: &mut Take<'_>) -> io::Result<()> {
        let (start, rest) = block.split(HEAD_LIMIT);
        let (mut body, mut media_type, mut codings) = (&start[..], MediaType::parse(&self.media_type), Vec::new());
        while self.kind == RecordType::Capture && body.starts_with(b"HTTP/") {
            let Some(head) = Head::of(body).or(rest.is_none().then_some(Head(body))) else {
                report.note(&DAMAGED_RECORD, Position::Unknown, "damaged record: its HTTP header does not end");
                return Ok(());
            };
            body = &body[head.0.len()..];
            match head.status() {
                Some(100..200) => continue,
                Some(200..300) => {}
                status => {
                    report.note(
                        &NOT_SUCCESSFUL,
                        Position::Unknown,
                        format_args!("HTTP status {}", status.unwrap_or_default()),
                    );
                    return Ok(());
                }
            }
            let [kind, content_coding, transfer_coding] =
                head.fields(["content-type", "content-encoding", "transfer-encoding"]);
            (media_type, codings) =
                (MediaType::parse(kind.unwrap_or_default()), http::codings([content_coding, transfer_coding]));
            break;
        }
        if !media_type.may_be_page() || (codings.is_empty() && rest.is_none()) {
            return pass_on(&media_type, body, None, report, take);
        }

        let stored: Box<dyn Read + Send> = match rest {
            Some(rest) => Box::new(body.chain(rest)),
            None => Box::new(body),
        };
        let limit = EXPANSION_FLOOR.saturating_add(self.length.saturating_mul(EXPANSION_RATIO));
        let error = match http::decode(stored, &codings) {
            Ok(decoded) => {
                let mut decoded = UntilError { reader: decoded.take(limit), error: None };
                let (start, rest) = Body::Large(&mut decoded).split(WHOLE_LIMIT);
                pass_on(&media_type, &start, rest, report, take)?;
                if decoded.reader.limit() == 0 {
                    report.note(
                        &EXPANSION_LIMIT,
                        Position::Unknown,
                        format_args!("the body was cut after {limit} bytes"),
                    );
                }
                decoded.error
            }
            Err(error) => Some(error),
        };
        if let Some(error) = error {
            // A crawler that stops a download at its size limit has not damaged the archive.
            let kind = if self.is_truncated { &TRUNCATED_BODY } else { &BROKEN_BODY };
            report.note(kind, Position::Unknown, format_args!("the body cannot be decoded to its end: {error}"));
        }
        Ok(())
    }
}

fn pass_on(
    media_type: &MediaType,
    start: &[u8],
    rest: Option<&mut (dyn Read + Send)>,
    report: &mut Report,
    take: &mut Take<'_>,
) -> io::Result<()> {
    let Some(format) = media_type.page_format(start) else {
        report.note(
            &NOT_HTML,
            Position::Unknown,
            format_args!("not an HTML page; its media type is \"{}\"", media_type.essence),
        );
        return Ok(());
    };
    let address = valid_address(&report.origin.address);
    if address.is_none() {
        report.note(&BAD_ADDRESS, Position::Unknown, "the record's address is not a URL");
    }
    let hints = PageHints { address, format, charset: media_type.charset };
    match rest {
        Some(rest) => take(RawPage { hints, body: Body::Large(&mut start.chain(rest)) }, report),
        None => take(RawPage { hints, body: Body::Whole(start) }, report),
    }
}

/// Ends at the first error, and keeps it.
struct UntilError<R> {
    reader: R,
    error: Option<io::Error>,
}

impl<R: Read> Read for UntilError<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.error.is_none() {
            match self.reader.read(out) {
                Ok(count) => return Ok(count),
                Err(error) => self.error = Some(error),
            }
        }
        Ok(0)
    }
}
