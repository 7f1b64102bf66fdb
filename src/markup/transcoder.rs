//! Output in an encoding other than UTF-8.

use std::io::{self, Write};
use std::str::FromStr;

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// An encoding for XML. Unlike on the web, ASCII and Latin-1 do not mean windows-1252 here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputEncoding {
    /// UTF-8.
    #[default]
    Utf8,
    /// UTF-16 with a byte order mark, little-endian.
    Utf16Le,
    /// UTF-16 with a byte order mark, big-endian.
    Utf16Be,
    /// US-ASCII.
    Ascii,
    /// ISO-8859-1.
    Latin1,
    /// Another encoding of the WHATWG standard.
    Legacy(&'static Encoding),
}

impl OutputEncoding {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Utf16Le | Self::Utf16Be => "UTF-16",
            Self::Ascii => "US-ASCII",
            Self::Latin1 => "ISO-8859-1",
            Self::Legacy(encoding) => encoding.name(),
        }
    }

    pub(super) fn is_unicode(self) -> bool {
        matches!(self, Self::Utf8 | Self::Utf16Le | Self::Utf16Be)
    }
}

impl FromStr for OutputEncoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        let lower = label.to_ascii_lowercase();
        match Encoding::for_label_no_replacement(label.as_bytes()) {
            Some(encoding) if encoding == UTF_8 => Ok(Self::Utf8),
            Some(encoding) if encoding == UTF_16LE => Ok(Self::Utf16Le),
            Some(encoding) if encoding == UTF_16BE => Ok(Self::Utf16Be),
            Some(_) if lower.contains("ascii") || lower.starts_with("ansi") => Ok(Self::Ascii),
            Some(encoding) if encoding == WINDOWS_1252 && !lower.contains("1252") => Ok(Self::Latin1),
            Some(encoding) if encoding.is_ascii_compatible() => Ok(Self::Legacy(encoding)),
            _ => Err("not an encoding that can be written"),
        }
    }
}

/// Takes markup in UTF-8 and writes it in another encoding, with references for what that lacks.
pub struct Transcoder<W> {
    out: W,
    encoding: OutputEncoding,
    /// Joins characters that were split between writes.
    decoder: Decoder,
    starts_document: bool,
}

impl<W: Write> Transcoder<W> {
    /// A writer to `out`.
    pub fn new(out: W, encoding: OutputEncoding) -> Self {
        Self { out, encoding, decoder: UTF_8.new_decoder_without_bom_handling(), starts_document: true }
    }

    fn encode(&mut self, text: &str) -> Vec<u8> {
        let below = |limit: u32| {
            let mut bytes = Vec::with_capacity(text.len());
            text.chars().map(u32::from).for_each(|code| {
                if code < limit { bytes.push(code as u8) } else { bytes.extend(format!("&#{code};").bytes()) }
            });
            bytes
        };
        let mark = (!text.is_empty() && std::mem::take(&mut self.starts_document)).then_some(0xFEFF);
        let units = mark.into_iter().chain(text.encode_utf16());
        match self.encoding {
            OutputEncoding::Utf8 => text.into(),
            OutputEncoding::Utf16Le => units.flat_map(u16::to_le_bytes).collect(),
            OutputEncoding::Utf16Be => units.flat_map(u16::to_be_bytes).collect(),
            OutputEncoding::Ascii => below(0x80),
            OutputEncoding::Latin1 => below(0x100),
            OutputEncoding::Legacy(encoding) => encoding.encode(text).0.into_owned(),
        }
    }
}

impl<W: Write> Write for Transcoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.encoding == OutputEncoding::Utf8 {
            return self.out.write(bytes);
        }
        let mut text = String::with_capacity(bytes.len() + 16);
        let (_, taken, _) = self.decoder.decode_to_string(bytes, &mut text, false);
        let encoded = self.encode(&text);
        self.out.write_all(&encoded).map(|()| taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
