//! WARC and ARC files: finds the records, and the next sound one after damage.

use std::io::{self, BufRead, Read};

use memchr::memmem;

use super::delimited::has_more;
use super::http::Head;
use super::page::WHOLE_LIMIT;
use super::record::{Record, RecordType};
use super::{Body, RawPage, Stream};
use crate::report::{Class, Kind, Position, Report};

/// The bytes in the header of a record.
pub(super) const HEAD_LIMIT: usize = 256 << 10;
/// Enough to see the line ends after a record and the start of the next.
const TRAILER: usize = 32;
const VERSION_LINE: usize = "WARC/0.18\r\n".len();

pub(super) static DAMAGED_RECORD: Kind = Kind::new(Class::Loss, "damaged-record");

/// Takes each page in turn.
pub(super) type Take<'a> = dyn FnMut(RawPage<'_>, &mut Report) -> io::Result<()> + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Archive {
    Warc,
    Arc,
}

impl Archive {
    pub(super) fn read(self, stream: &mut Stream, report: &mut Report, take: &mut Take<'_>) -> io::Result<()> {
        let mut is_lost = false;
        while has_more(stream, report) {
            let blank = stream.peek(1).iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            if blank > 0 {
                stream.consume(blank);
                continue;
            }
            let offset = stream.offset();
            let fault = match self.read_head(stream) {
                Some(record) => self.read_block(stream, &record, offset, report, take)?,
                // Some bytes that looked like the start of a record, in the midst of damage.
                None if is_lost => Some(""),
                None => Some("no record starts here"),
            };
            is_lost = fault.is_some();
            if let Some(fault) = fault
                && self.skip_to_next(stream)
                && !fault.is_empty()
            {
                report.origin.record = None;
                report.note(&DAMAGED_RECORD, Position::Offset(offset), format_args!("damaged record: {fault}"));
            }
        }
        Ok(())
    }

    /// Consumes a record's header, or else at least one byte and none that starts a sound header.
    fn read_head(self, stream: &mut Stream) -> Option<Record> {
        let mut wanted = 1;
        let (record, length) = loop {
            let bytes = stream.peek(wanted);
            let is_all = bytes.len() < wanted || bytes.len() >= HEAD_LIMIT;
            wanted = bytes.len() + 1;
            let bytes = &bytes[..bytes.len().min(HEAD_LIMIT)];
            let head = match self {
                Self::Warc if !bytes.iter().zip(b"WARC/").all(|(a, b)| a == b) => break (None, 1),
                Self::Warc => Head::of(bytes).map(|head| head.0),
                Self::Arc => memchr::memchr(b'\n', bytes).map(|end| &bytes[..=end]),
            };
            if head.is_none() && !is_all {
                continue;
            }
            let seen = head.unwrap_or(bytes);
            // A header that was cut off runs into the next one.
            if let Some(next) = last_version_line(seen).filter(|&at| at > 0 && self == Self::Warc) {
                break (None, next);
            }
            break match head.and_then(|head| self.parse_head(head)) {
                Some(record) => (Some(record), seen.len()),
                None => (None, seen.len().saturating_sub(VERSION_LINE).max(1)),
            };
        };
        stream.consume(length);
        record
    }

    fn parse_head(self, head: &[u8]) -> Option<Record> {
        let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse().ok();
        if self == Self::Arc {
            // The address may hold spaces, so the line is split at the IP address and date.
            let fields: Vec<_> = head.trim_ascii().split(|&byte| byte == b' ').collect();
            let date = (2..fields.len().checked_sub(2)?)
                .find(|&index| fields[index].len() >= 12 && number(fields[index]).is_some())?;
            let target = fields[..date - 1].join(&b' ');
            let kind = if target.starts_with(b"filedesc:") { RecordType::Bookkeeping } else { RecordType::Capture };
            let length = number(fields.last()?).filter(|_| target.contains(&b':'))?;
            return Some(Record { kind, target, media_type: fields[date + 1].to_vec(), length, is_truncated: false });
        }
        let [kind, target, media_type, length, truncated, segment] = Head(head).fields([
            "warc-type",
            "warc-target-uri",
            "content-type",
            "content-length",
            "warc-truncated",
            "warc-segment-number",
        ]);
        let kind = match &kind.unwrap_or_default().to_ascii_lowercase()[..] {
            b"response" => RecordType::Capture,
            b"resource" => RecordType::Resource,
            b"request" | b"metadata" | b"warcinfo" => RecordType::Bookkeeping,
            b"continuation" => RecordType::Continuation,
            _ => RecordType::Other,
        };
        let (target, media_type) = (target.unwrap_or_default().to_vec(), media_type.unwrap_or_default().to_vec());
        Some(Record {
            kind,
            target,
            media_type,
            length: number(length?)?,
            is_truncated: truncated.or(segment).is_some(),
        })
    }

    /// Reads the block of a record, or says what is wrong with it. A small damaged block is not
    /// consumed, since the next record may start inside it.
    fn read_block(
        self,
        stream: &mut Stream,
        record: &Record,
        offset: u64,
        report: &mut Report,
        take: &mut Take<'_>,
    ) -> io::Result<Option<&'static str>> {
        const CUT: &str = "it is cut off";
        const MISMEASURED: &str = "it does not end where its length says";
        report.origin.record = Some(offset);
        if record.length > WHOLE_LIMIT as u64 {
            let mut block = Block { stream, left: record.length, is_cut: false };
            record.read(Body::Large(&mut block), report, take)?;
            io::copy(&mut block, &mut io::sink())?;
            return Ok(if block.left > 0 { Some(CUT) } else { (!self.ends_at(stream, 0)).then_some(MISMEASURED) });
        }
        let length = record.length as usize;
        let fault = if stream.peek(length).len() < length {
            Some(CUT)
        } else {
            // The length in an ARC file's own header is often off by a line end.
            let is_arc_header = self == Self::Arc && record.kind == RecordType::Bookkeeping;
            (!self.ends_at(stream, length) && !is_arc_header).then_some(MISMEASURED)
        };
        if let Some(length) = if fault.is_none() { Some(length) } else { self.nearby_end(stream, length) } {
            record.read(Body::Whole(&stream.peek(length)[..length]), report, take)?;
            stream.consume(length);
        }
        Ok(fault)
    }

    /// Where a record really ends whose stated `length` is just a little off.
    fn nearby_end(self, stream: &mut Stream, length: usize) -> Option<usize> {
        let available = stream.peek(length + TRAILER).len().min(length + TRAILER);
        let is_end_of_file = available < length + TRAILER && !stream.has_error();
        let start = length.saturating_sub(TRAILER);
        let near = stream.peek(available).get(start..available)?;
        let next: &[u8] = if self == Self::Warc { b"\r\n\r\nWARC/" } else { b"\nhttp" };
        memmem::find(near, next).or(is_end_of_file.then_some(near.len())).map(|end| start + end)
    }

    /// Whether a record may end `length` bytes from here. The usual ending needs no look at the next record.
    fn ends_at(self, stream: &mut Stream, length: usize) -> bool {
        let ending: &[u8] = if self == Self::Warc { b"\r\n\r\n" } else { b"\n" };
        stream.peek(length + ending.len())[length..].starts_with(ending) || {
            let after = &stream.peek(length + TRAILER)[length..];
            let next = after[..after.len().min(TRAILER)].trim_ascii_start();
            next.is_empty() || next.starts_with(if self == Self::Warc { b"WARC/" } else { b"http" })
        }
    }

    /// Moves to the next place where a record may start. Returns false if damage to the stream
    /// itself comes first, which is reported in its own right.
    fn skip_to_next(self, stream: &mut Stream) -> bool {
        let (marker, lead): (&[u8], _) = if self == Self::Warc { (b"WARC/", 0) } else { (b"\nhttp", 1) };
        loop {
            let bytes = stream.peek(marker.len());
            let (found, length) = (memmem::find(bytes, marker), bytes.len());
            match found {
                Some(at) => stream.consume(at + lead),
                None if length < marker.len() => stream.consume(length),
                None => {
                    stream.consume(length + 1 - marker.len());
                    continue;
                }
            }
            return found.is_some() || !stream.has_error();
        }
    }
}

/// Where the last line such as `WARC/1.1` starts, even if other bytes precede it.
fn last_version_line(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'/', bytes).find_map(|slash| {
        let is_version =
            matches!(bytes[slash + 1..], [b'1', b'.', _, b'\r' | b'\n', ..] | [b'0', b'.', _, _, b'\r' | b'\n', ..]);
        (is_version && bytes[..slash].ends_with(b"WARC")).then(|| slash - "WARC".len())
    })
}

/// The block of a large record. It ends early at an error, which stays in the stream, and at a
/// compressed member that starts a record. Other bytes that look like one may be part of a page.
struct Block<'a> {
    stream: &'a mut Stream,
    left: u64,
    is_cut: bool,
}

impl Read for Block<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 || self.is_cut {
            return Ok(0);
        }
        let member = self.stream.offset();
        self.is_cut = self.stream.peek(1).starts_with(b"WARC/1.") && self.stream.offset() != member;
        let count = if self.is_cut { 0 } else { self.stream.peek(1).take(self.left).read(out)? };
        self.stream.consume(count);
        self.left -= count as u64;
        Ok(count)
    }
}
