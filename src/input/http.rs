//! HTTP responses as archives really hold them: headers, chunks and content codings.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use brotli_decompressor::BrotliDecoderParameter;
use encoding_rs::Encoding;

use super::{Content, PageFormat};
use crate::soup::encoding::charset_label;

/// The largest zstd window that HTTP allows (RFC 9659).
pub(super) const ZSTD_WINDOW_LOG: u32 = 23;
const SNIFFED: u64 = 32;
const CHUNK_LINE_LIMIT: u64 = 4096;

/// A first line and the header fields after it, in HTTP or WARC.
#[derive(Clone, Copy)]
pub(super) struct Head<'a>(pub(super) &'a [u8]);

impl<'a> Head<'a> {
    /// The head that `bytes` start with, up to and including its blank line.
    pub(super) fn of(bytes: &'a [u8]) -> Option<Self> {
        memchr::memchr_iter(b'\n', bytes).find_map(|end| match bytes[end + 1..] {
            [b'\n', ..] => Some(Self(&bytes[..end + 2])),
            [b'\r', b'\n', ..] => Some(Self(&bytes[..end + 3])),
            _ => None,
        })
    }

    /// The first value of each of these fields.
    pub(super) fn fields<const N: usize>(self, names: [&str; N]) -> [Option<&'a [u8]>; N] {
        let mut values = [None; N];
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', self.0) {
            let line = &self.0[std::mem::replace(&mut start, end + 1)..end];
            for (name, value) in names.iter().zip(&mut values) {
                if line.get(name.len()) == Some(&b':')
                    && value.is_none()
                    && line[..name.len()].eq_ignore_ascii_case(name.as_bytes())
                {
                    *value = Some(line[name.len() + 1..].trim_ascii());
                }
            }
        }
        values
    }

    /// The status code of a response.
    pub(super) fn status(self) -> Option<u16> {
        let mut words = self.0.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.next().filter(|version| version.starts_with(b"HTTP/"))?;
        str::from_utf8(words.next()?).ok()?.parse().ok()
    }
}

/// The value of `Content-Type`.
#[derive(Clone, Debug, Default)]
pub struct MediaType {
    /// Type and subtype in lower case; empty if not given.
    pub essence: String,
    /// The encoding that it names.
    pub charset: Option<&'static Encoding>,
}

impl MediaType {
    /// Reads a header value.
    pub fn parse(value: &[u8]) -> Self {
        let essence = value.trim_ascii().split(|byte| b";, ".contains(byte)).next().unwrap_or_default();
        let essence = String::from_utf8_lossy(essence).to_ascii_lowercase();
        let is_vague = !essence.contains('/') || matches!(&*essence, "*/*" | "unknown/unknown" | "application/unknown");
        Self {
            essence: if is_vague { String::new() } else { essence },
            charset: charset_label(value).and_then(Encoding::for_label),
        }
    }

    /// Whether a body of this type can be a web page.
    pub fn may_be_page(&self) -> bool {
        matches!(&*self.essence, "" | "text/html" | "application/xhtml+xml" | "application/xml" | "text/xml")
    }

    /// How to read a body of this type that starts with `start`, if it is a web page.
    pub fn page_format(&self, start: &[u8]) -> Option<PageFormat> {
        let is_xhtml =
            || start[..start.len().min(4096)].windows("<html".len()).any(|tag| tag.eq_ignore_ascii_case(b"<html"));
        match &*self.essence {
            _ if super::sniff::binary_format(start).is_some() => None,
            "text/html" => Some(PageFormat::Html),
            "application/xhtml+xml" => Some(PageFormat::Xhtml),
            "application/xml" | "text/xml" => is_xhtml().then_some(PageFormat::Xhtml),
            "" => match Content::of(start) {
                Content::Markup => Some(PageFormat::Html),
                Content::Xml => is_xhtml().then_some(PageFormat::Xhtml),
                _ => None,
            },
            _ => None,
        }
    }
}

/// The codings of a body, in the order in which they were applied.
pub(super) fn codings<'a>(headers: impl IntoIterator<Item = Option<&'a [u8]>>) -> Vec<String> {
    let names = headers.into_iter().flatten().flat_map(|value| value.split(|&byte| byte == b','));
    names
        .map(|name| String::from_utf8_lossy(name.trim_ascii()).to_ascii_lowercase())
        .filter(|name| name != "identity")
        .take(4)
        .collect()
}

/// Undoes `codings`. Many archivers store the decoded body under the old header, so the bytes have the last word.
pub(super) fn decode<'a>(
    mut body: Box<dyn Read + Send + 'a>,
    codings: &[String],
) -> io::Result<Box<dyn Read + Send + 'a>> {
    for coding in codings.iter().rev() {
        let mut start = Vec::new();
        body.by_ref().take(SNIFFED).read_to_end(&mut start)?;
        let is_markup = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&start).trim_ascii_start().starts_with(b"<")
            || start.trim_ascii().is_empty();
        let whole = Cursor::new(start.clone()).chain(body);
        body = match (coding.as_str(), &start[..]) {
            ("chunked", _) if start.split(|&byte| byte == b'\n').next().and_then(chunk_size).is_some() => {
                Box::new(Chunks { body: BufReader::new(whole), left: 0, has_ended: false })
            }
            ("gzip" | "x-gzip" | "deflate", [0x1F, 0x8B, ..]) => {
                Box::new(GzipMembers(flate2::bufread::GzDecoder::new(Box::new(BufReader::new(whole)))))
            }
            ("deflate", &[first, second, ..]) if first & 0x0F == 8 && u16::from_be_bytes([first, second]) % 31 == 0 => {
                Box::new(flate2::read::ZlibDecoder::new(whole))
            }
            ("deflate", _) if !is_markup => Box::new(flate2::read::DeflateDecoder::new(whole)),
            ("br", _) if !is_markup => {
                let mut decoder = brotli_decompressor::Decompressor::new(whole, 32 << 10);
                // HTTP allows a window of 16 MiB (RFC 7932); the extension would allow a gigabyte.
                decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
                Box::new(decoder)
            }
            ("zstd", [0x28, 0xB5, 0x2F, 0xFD, ..]) => {
                let mut decoder = zstd::Decoder::new(whole)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
            ("compress" | "x-compress" | "dcb" | "dcz" | "sdch", _) if !is_markup => {
                return Err(io::Error::other(format!("the content coding {coding} is not supported")));
            }
            _ => Box::new(whole),
        };
    }
    Ok(body)
}

/// Like a browser, this reads all members and ignores other bytes after them.
struct GzipMembers<'a>(flate2::bufread::GzDecoder<Box<dyn BufRead + Send + 'a>>);

impl Read for GzipMembers<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(out)?;
            if count > 0 || out.is_empty() || !self.0.get_mut().fill_buf()?.starts_with(&[0x1F]) {
                return Ok(count);
            }
            let body = std::mem::replace(self.0.get_mut(), Box::new(io::empty()));
            self.0.reset(body);
        }
    }
}

fn chunk_size(line: &[u8]) -> Option<u64> {
    let digits = line.split(|&byte| byte == b';').next()?.trim_ascii();
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

struct Chunks<R> {
    body: R,
    left: u64,
    has_ended: bool,
}

impl<R: BufRead> Read for Chunks<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 && !self.has_ended {
            let mut line = Vec::new();
            self.has_ended = self.body.by_ref().take(CHUNK_LINE_LIMIT).read_until(b'\n', &mut line)? == 0;
            if !line.trim_ascii().is_empty() {
                self.left = chunk_size(&line).ok_or_else(|| io::Error::other("a chunk has no size"))?;
                self.has_ended = self.left == 0;
            }
        }
        let count = self.body.by_ref().take(self.left).read(out)?;
        if count == 0 && self.left > 0 && !out.is_empty() {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "a chunk is cut off"));
        }
        self.left -= count as u64;
        Ok(count)
    }
}
