//! A page's own bytes on their way to the output, with a cursor that counts lines and columns as the parser does.

use std::io::{self, Read, Write};
use std::ops::Range;

use encoding_rs::{Decoder, Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

use super::edits::Place;

const PIECE: usize = 32 << 10;

pub(super) struct Source<'a> {
    input: &'a mut dyn Read,
    out: &'a mut dyn Write,
    encoding: &'static Encoding,
    buffer: Vec<u8>,
    /// The bytes of the buffer that were written or replaced.
    written: usize,
    /// The bytes of the buffer that the cursor has passed.
    counted: usize,
    /// Where the start tag that was last found begins.
    tag: usize,
    decoder: Decoder,
    decoded: String,
    /// The place of the last character that the cursor passed.
    place: Place,
    after_cr: bool,
}

impl<'a> Source<'a> {
    pub(super) fn new(input: &'a mut dyn Read, encoding: &'static Encoding, out: &'a mut dyn Write) -> Self {
        let (decoder, decoded) = (encoding.new_decoder_with_bom_removal(), String::with_capacity(3 * PIECE + 16));
        Self {
            input,
            out,
            encoding,
            buffer: Vec::new(),
            written: 0,
            counted: 0,
            tag: 0,
            decoder,
            decoded,
            place: (1, 0),
            after_cr: false,
        }
    }

    /// The bytes in one ASCII character.
    fn unit(&self) -> usize {
        1 + usize::from(self.encoding == UTF_16LE || self.encoding == UTF_16BE)
    }

    fn read_more(&mut self) -> io::Result<bool> {
        Ok(self.input.take(PIECE as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// Moves to the `<` at `place`. False if there is none, or if it has been replaced.
    pub(super) fn seek(&mut self, place: Place) -> io::Result<bool> {
        while self.place < place {
            if self.counted == self.buffer.len() {
                self.out.write_all(&self.buffer[self.written..])?;
                self.buffer.clear();
                (self.written, self.counted) = (0, 0);
                if !self.read_more()? {
                    return Ok(false);
                }
            }
            self.count(place);
        }
        self.tag = self.counted.saturating_sub(self.unit());
        if self.tag > PIECE && self.tag >= self.written {
            self.out.write_all(&self.buffer[self.written..self.tag])?;
            self.buffer.drain(..self.tag);
            (self.counted, self.written, self.tag) = (self.counted - self.tag, 0, 0);
        }
        Ok(self.place == place && self.decoded.ends_with('<') && self.tag >= self.written)
    }

    /// Passes the bytes up to and with the next `<` that could be the one at `goal`.
    fn count(&mut self, goal: Place) {
        let rest = &self.buffer[self.counted..self.buffer.len().min(self.counted + PIECE)];
        // No character takes less than a byte, and every line end has one of these bytes.
        let near = match goal.0 - self.place.0 {
            0 => (goal.1 - self.place.1 - 1) as usize,
            lines => memchr::memchr2_iter(b'\n', b'\r', rest).nth(lines as usize - 1).unwrap_or(rest.len()),
        };
        let near = near.saturating_sub(4).min(rest.len());
        let length =
            memchr::memchr(b'<', &rest[near..]).map_or(rest.len(), |at| (near + at + 1).next_multiple_of(self.unit()));
        let piece = &rest[..length.min(rest.len())];
        self.counted += piece.len();
        self.decoded.clear();
        let _ = self.decoder.decode_to_string(piece, &mut self.decoded, false);

        let (text, mut line_start) = (self.decoded.as_bytes(), 0);
        for at in memchr::memchr2_iter(b'\n', b'\r', text) {
            let after_cr = if at == 0 { self.after_cr } else { text[at - 1] == b'\r' };
            self.place = (self.place.0 + u64::from(!(after_cr && text[at] == b'\n')), 0);
            line_start = at + 1;
        }
        self.place.1 += self.decoded[line_start..].chars().count() as u64;
        self.after_cr = text.last().map_or(self.after_cr, |&last| last == b'\r');
    }

    /// Up to `length` units from the start of the tag on, a byte for each, with ASCII as itself and only as itself.
    pub(super) fn outline(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let end = self.tag + length * self.unit();
        while self.buffer.len() < end && self.read_more()? {}
        let bytes = &self.buffer[self.tag..end.min(self.buffer.len())];
        if self.unit() == 2 {
            let low = usize::from(self.encoding == UTF_16BE);
            return Ok(bytes.chunks_exact(2).map(|unit| if unit[1 - low] == 0 { unit[low] } else { 0xFF }).collect());
        }
        let mut outline = bytes.to_vec();
        if self.encoding == ISO_2022_JP {
            let mut is_shifted = false;
            for (at, byte) in outline.iter_mut().enumerate() {
                if *byte == 0x1B {
                    is_shifted = !matches!(bytes[at + 1..], [b'(', b'B' | b'J', ..]);
                }
                *byte = if is_shifted { 0xFF } else { *byte };
            }
        }
        Ok(outline)
    }

    /// Whether the page's encoding has every character, so that none needs a reference.
    pub(super) fn is_unicode(&self) -> bool {
        self.encoding == UTF_8 || self.unit() == 2
    }

    /// Writes `text` in place of these units of the outline. Replacements must come in order.
    pub(super) fn replace(&mut self, units: Range<usize>, text: &str) -> io::Result<()> {
        let (start, end) = (self.tag + units.start * self.unit(), self.tag + units.end * self.unit());
        self.out.write_all(&self.buffer[self.written..start.max(self.written)])?;
        self.written = end.max(self.written);
        if self.unit() == 1 {
            return self.out.write_all(&self.encoding.encode(text).0);
        }
        let to_bytes = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        self.out.write_all(&text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>())
    }

    /// Copies the rest of the page.
    pub(super) fn finish(mut self) -> io::Result<()> {
        loop {
            self.out.write_all(&self.buffer[std::mem::take(&mut self.written)..])?;
            self.buffer.clear();
            if !self.read_more()? {
                return Ok(());
            }
        }
    }
}
