//! What an input is, judged by its first bytes.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::Stream;

/// Enough for tar's magic number and for a first line of N-Triples.
const SAMPLE: usize = 1024;

/// The kinds of input that content alone gives away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A WARC file.
    Warc,
    /// An ARC file.
    Arc,
    /// PYX lines: ours, TagSoup's or xmlstarlet's.
    Pyx,
    /// Markup that opens with an XML declaration.
    Xml,
    /// Other text that opens with a tag, comment or doctype.
    Markup,
    /// N-Triples, N-Quads, Turtle or TriG.
    Rdf,
    /// A binary format that no tool reads, such as "an xz archive".
    Binary(&'static str),
    /// Any other text, or nothing at all.
    Text,
}

const SIGNATURES: &[(usize, &[u8], &str)] = &[
    (0, b"\xFD7zXZ\0", "an xz archive (unpack it with xz -dc)"),
    (4, b"1AY&SY", "a bzip2 archive (unpack it with bzip2 -dc)"),
    (0, b"\x04\x22\x4D\x18", "an lz4 archive (unpack it with lz4 -dc)"),
    (0, b"\x1F\x8B\x08", "a gzip file"),
    (0, b"\x28\xB5\x2F\xFD", "a zstd file"),
    (257, b"ustar\0", "a tar archive"),
    (257, b"ustar  \0", "a tar archive"),
    (0, b"PK\x03\x04", "a zip archive"),
    (0, b"7z\xBC\xAF\x27\x1C", "a 7z archive"),
    (0, b"Rar!\x1A\x07", "a RAR archive"),
    (0, b"\x89PNG\r\n", "a PNG image"),
    (0, b"\xFF\xD8\xFF", "a JPEG image"),
    (0, b"GIF87a", "a GIF image"),
    (0, b"GIF89a", "a GIF image"),
    (8, b"WEBPVP8", "a WebP image"),
    (0, b"II*\0", "a TIFF image"),
    (0, b"MM\0*", "a TIFF image"),
    (0, b"\0\0\x01\0", "an icon image"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"\xD0\xCF\x11\xE0", "an Office document"),
    (0, b"\x7FELF", "an ELF program"),
    (0, b"SQLite format 3\0", "an SQLite database"),
    (0, b"PAR1\x15", "a Parquet file"),
    (0, b"OggS\0", "an Ogg media file"),
    (3, b"\x18ftyp", "an MP4 or HEIF media file"),
    (3, b"\x1Cftyp", "an MP4 or HEIF media file"),
    (3, b"\x20ftyp", "an MP4 or HEIF media file"),
    (0, b"wOFF\0", "a web font"),
    (0, b"wOF2\0", "a web font"),
];

impl Content {
    /// Looks at the start of `stream` without consuming it.
    pub fn of_stream(stream: &mut Stream) -> Self {
        // A slow pipe should not have to send a whole sample if its first lines settle the matter.
        let mut wanted = 1;
        loop {
            let head = stream.peek(wanted);
            let content = Self::of(head);
            let is_settled = matches!(content, Self::Warc | Self::Rdf) || head.starts_with(b"?pages\n");
            if is_settled || head.len() < wanted || head.len() >= SAMPLE {
                return content;
            }
            wanted = head.len() + 1;
        }
    }

    /// Judges by the first kilobyte of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        let head = &bytes[..bytes.len().min(SAMPLE)];
        if let Some(format) = binary_format(head) {
            return Self::Binary(format);
        }
        let text = decode_sample(head);
        let text = text.trim_ascii_start();
        if text.starts_with("WARC/1.") || text.starts_with("WARC/0.") {
            Self::Warc
        } else if text.starts_with("filedesc://") {
            Self::Arc
        } else if text.strip_prefix("<?xml").is_some_and(|rest| rest.starts_with([' ', '\t', '\r', '\n'])) {
            Self::Xml
        } else if is_rdf(text) {
            Self::Rdf
        } else if text.starts_with('<') {
            Self::Markup
        } else if is_pyx(text) {
            Self::Pyx
        } else if is_noise(text) {
            Self::Binary("binary data")
        } else {
            Self::Text
        }
    }
}

/// The name of the binary format whose signature opens `head`.
pub(super) fn binary_format(head: &[u8]) -> Option<&'static str> {
    let matches = |at: usize, magic| head.get(at..).is_some_and(|rest| rest.starts_with(magic));
    SIGNATURES.iter().find(|(at, magic, _)| matches(*at, magic)).map(|&(.., format)| format)
}

fn decode_sample(head: &[u8]) -> Cow<'_, str> {
    match head {
        [b'<', 0, ..] => encoding_rs::UTF_16LE,
        [0, b'<', ..] => encoding_rs::UTF_16BE,
        _ => UTF_8,
    }
    .decode(head)
    .0
}

/// Whether the first line is a directive or a statement. After a line that is neither, nor markup, the next may tell.
fn is_rdf(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let first = lines.next().unwrap_or_default();
    let may_be_damaged = !first.starts_with('<') || first.starts_with("<http");
    is_directive(first) || is_statement(first) || (may_be_damaged && lines.next().is_some_and(is_statement))
}

fn is_directive(line: &str) -> bool {
    let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or_default();
    match keyword.to_ascii_lowercase().as_str() {
        "@prefix" | "prefix" => {
            rest.split_once(':').is_some_and(|(name, iri)| !name.trim().contains(' ') && split_iri(iri).is_some())
        }
        "@base" => split_iri(rest).is_some(),
        "base" => split_iri(rest).is_some_and(|(iri, _)| is_unlike_a_tag(iri)),
        _ => false,
    }
}

fn is_statement(line: &str) -> bool {
    let blank = || line.strip_prefix("[]").or_else(|| Some(line.strip_prefix("_:")?.split_once([' ', '\t'])?.1));
    let Some((subject, rest)) = split_iri(line).or_else(|| Some(("#", blank()?))) else { return false };
    let rest = rest.trim_ascii_start();
    let Some((predicate, object)) = split_iri(rest) else {
        let object = rest.strip_prefix("a ");
        return (rest == "{" || rest.strip_prefix('{').is_some_and(|inner| split_iri(inner).is_some()))
            || (is_unlike_a_tag(subject) && object.is_some_and(|object| object.contains([':', '<'])));
    };
    // Names such as `<a:b>` could be tags, so the whole line must have the shape of a statement.
    let object = object.trim_ascii_start();
    let after_object =
        split_iri(object).map(|(_, rest)| rest).or_else(|| Some(object.strip_prefix('"')?.rsplit_once('"')?.1));
    let is_whole = after_object.is_some_and(|end| {
        end.trim_ascii() == "." || (subject.contains(':') && end.ends_with(" .") && !end.contains("</"))
    });
    is_whole || (is_unlike_a_tag(predicate) && (subject.contains(':') || is_unlike_a_tag(subject)))
}

/// What is inside the angle brackets that `text` opens with, and what follows them.
fn split_iri(text: &str) -> Option<(&str, &str)> {
    let (iri, rest) = text.trim_ascii_start().strip_prefix('<')?.split_once('>')?;
    let name = iri.split(' ').next().unwrap_or_default();
    let is_tag_with_attributes = name.len() < iri.len() && !name.contains('/');
    (!is_tag_with_attributes && !iri.starts_with(['/', '!', '?']) && !iri.contains('<')).then_some((iri, rest))
}

fn is_unlike_a_tag(iri: &str) -> bool {
    iri.is_empty() || iri.starts_with("urn:") || iri.contains('#') || iri.contains(":/")
}

/// Whether the lines look like PYX, whole or as `grep` leaves them.
fn is_pyx(text: &str) -> bool {
    if text.starts_with("?page ") || text.lines().next() == Some("?pages") {
        return true;
    }
    let is_tag = |line: &str| {
        line.strip_prefix(['(', ')']).is_some_and(|name| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains([' ', ')', '<'])
        })
    };
    let mut lines = text.lines().filter(|line| !line.is_empty());
    let prolog = lines.by_ref().find(|line| is_tag(line) || !line.starts_with(['?', 'C', 'D', '-', 'A', '[']));
    match prolog {
        Some(line) => is_tag(line),
        // A long first comment can fill the sample.
        None => {
            text.len() > SAMPLE / 2 && text.starts_with(['C', 'D', '?']) && text.contains("\\n") && !text.contains('<')
        }
    }
}

/// Text in any encoding has few control characters.
fn is_noise(text: &str) -> bool {
    let controls = text.bytes().filter(|byte| matches!(byte, 0..=8 | 0x0E..=0x1A | 0x1C..=0x1F)).count();
    controls >= 8 && controls * 50 > text.len() && !text.contains("</") && !text.to_ascii_lowercase().contains("<html")
}
