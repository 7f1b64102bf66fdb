//! A buffered reader that can look ahead, with compression undone.

use std::io::{self, BufRead, Read};

use super::members::{Gzip, MemberOffset, Members, Zstd};
use crate::web::Policy;

/// Reads of plain input start this small, since most files are, and double up to the second size.
const FIRST_READ: usize = 16 << 10;
const PLAIN_BUFFER: usize = 128 << 10;
/// Holds most members whole, so their checksum is known before their first byte is used.
const MEMBER_BUFFER: usize = 1 << 20;
/// A buffer that a look-ahead grew past this shrinks again.
const KEPT_BUFFER: usize = 2 << 20;

/// The bytes of one input.
///
/// A failed read is not always the end: after a damaged gzip member or zstd frame,
/// reading goes on at the next. After any other error the stream is at its end.
pub struct Stream {
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    read_size: usize,
    start: usize,
    end: usize,
    /// An error met while looking ahead, due once the buffer is used up.
    error: Option<io::Error>,
    ended: bool,
    consumed: u64,
    member: Option<MemberOffset>,
}

impl Stream {
    /// Reads `reader` as it is.
    pub fn plain(reader: impl Read + Send + 'static) -> Self {
        Self::with_buffer(Box::new(reader), FIRST_READ, None)
    }

    /// Reads bytes that are in memory already, with no further buffer.
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { end: bytes.len(), buffer: bytes, ended: true, ..Self::with_buffer(Box::new(io::empty()), 0, None) }
    }

    /// Reads `reader`, undoing gzip and zstd, which are recognised by content.
    pub fn decompressed(reader: impl Read + Send + 'static) -> io::Result<Self> {
        Self::decompressed_for(Policy::User, reader)
    }

    /// Like [`Self::decompressed`]. A stranger's zstd gets no larger window than HTTP allows.
    pub(crate) fn decompressed_for(policy: Policy, reader: impl Read + Send + 'static) -> io::Result<Self> {
        let mut stream = Self::plain(reader);
        // Twice, because downloads are sometimes compressed again on the way.
        for _ in 0..2 {
            let offset = MemberOffset::default();
            let reader: Box<dyn Read + Send> = match stream.peek(4) {
                [0x1F, 0x8B, ..] => Box::new(Members::new(stream, Gzip::default(), offset.clone())),
                [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                    let codec = Zstd::for_stream(&mut stream, policy)?;
                    Box::new(Members::new(stream, codec, offset.clone()))
                }
                _ => break,
            };
            stream = Self::with_buffer(reader, MEMBER_BUFFER, Some(offset));
        }
        Ok(stream)
    }

    fn with_buffer(reader: Box<dyn Read + Send>, size: usize, member: Option<MemberOffset>) -> Self {
        Self {
            reader,
            buffer: vec![0; size],
            read_size: size,
            start: 0,
            end: 0,
            error: None,
            ended: false,
            consumed: 0,
            member,
        }
    }

    /// The buffered bytes: at least `wanted`, unless the input ends or fails first.
    pub(crate) fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.end - self.start < wanted && !self.ended && self.error.is_none() {
            if self.start > 0 {
                self.buffer.copy_within(self.start..self.end, 0);
                self.end -= std::mem::take(&mut self.start);
            }
            // Reading far ahead would push the bytes out of the cache before they are used.
            let reach = self.end + self.read_size;
            if self.buffer.len() < reach {
                self.buffer.resize(reach, 0);
            } else if self.buffer.len() > KEPT_BUFFER && wanted <= self.read_size {
                self.buffer.truncate(reach);
                self.buffer.shrink_to_fit();
            }
            let outcome = self.reader.read(&mut self.buffer[self.end..reach]);
            self.end += self.settle(outcome);
            if self.end == reach && self.read_size < PLAIN_BUFFER {
                self.read_size *= 2;
            }
        }
        &self.buffer[self.start..self.end]
    }

    /// Where the next byte is in the file as stored; if compressed, where its member starts.
    pub(crate) fn offset(&self) -> u64 {
        self.member.as_ref().map_or(self.consumed, MemberOffset::get)
    }

    /// Whether an error follows the buffered bytes.
    pub(crate) fn has_error(&self) -> bool {
        self.error.is_some()
    }

    fn settle(&mut self, outcome: io::Result<usize>) -> usize {
        match outcome {
            Ok(count) => {
                self.ended = count == 0;
                return count;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => {
                self.ended = super::Damage::of(&error).is_none();
                self.error = Some(error);
            }
        }
        0
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.peek(1).is_empty()
            && let Some(error) = self.error.take()
        {
            return Err(error);
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn consume(&mut self, amount: usize) {
        self.start += amount;
        self.consumed += amount as u64;
    }
}

impl Read for Stream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let idle = self.start == self.end && !self.ended && self.error.is_none();
        if idle && out.len() >= self.read_size {
            let outcome = self.reader.read(out);
            let count = self.settle(outcome);
            self.consumed += count as u64;
            if count > 0 {
                return Ok(count);
            }
        }
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}
