//! gzip members and zstd frames, one after another, with a fresh start after a damaged one.

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::GzDecoder;
use zstd::stream::raw::{DParameter, Decoder, Operation};

use super::Stream;
use super::http::ZSTD_WINDOW_LOG;
use crate::web::Policy;

const READ_SIZE: usize = 128 << 10;
/// How far back the search for the next member can start.
const HISTORY: usize = 1 << 20;
/// How often, on average, a byte may be read again in that search.
const REREADS: u64 = 4;
const DICTIONARY_LIMIT: usize = 8 << 20;

/// A compressed member that could not be read. The next read continues behind it.
#[derive(Debug, thiserror::Error)]
#[error("damaged {format} data at offset {offset}: {cause}")]
pub struct Damage {
    format: &'static str,
    /// Where the member starts in the file.
    pub offset: u64,
    cause: io::Error,
}

impl Damage {
    /// The damage that `error` tells of, if any.
    pub fn of(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

/// The offset of the member that was read last.
#[derive(Clone, Default)]
pub(super) struct MemberOffset(Arc<AtomicU64>);

impl MemberOffset {
    pub(super) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Compressed input that can go back: a decoder may run into the next member before it fails.
#[derive(Default)]
pub(super) struct Rewindable {
    stream: Option<Box<Stream>>,
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    /// The file offset of `buffer[0]`.
    base: u64,
    member_start: u64,
    /// The bytes that were read again.
    rewound: u64,
}

impl Rewindable {
    fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    fn read_more(&mut self) -> io::Result<usize> {
        if self.buffer.len() < self.end + READ_SIZE {
            let member = self.member_start.saturating_sub(self.base) as usize;
            let keep = if self.at - member > 2 * HISTORY { self.at - HISTORY } else { member };
            self.buffer.copy_within(keep..self.end, 0);
            self.base += keep as u64;
            self.at -= keep;
            self.end -= keep;
            self.buffer.resize(self.buffer.len().max(self.end + 2 * READ_SIZE), 0);
        }
        let Some(stream) = &mut self.stream else { return Ok(0) };
        let count = stream.read(&mut self.buffer[self.end..])?;
        self.end += count;
        Ok(count)
    }

    /// Moves to the first `magic` after the start of the current member, or to the end.
    fn seek_next(&mut self, magic: &[u8]) -> io::Result<()> {
        let start = ((self.member_start + 1).saturating_sub(self.base) as usize).min(self.end);
        let distance = self.at.saturating_sub(start) as u64;
        if self.rewound + distance <= REREADS * (self.offset() + HISTORY as u64) || distance == 0 {
            (self.at, self.rewound) = (start, self.rewound + distance);
        }
        loop {
            if let Some(found) = memchr::memmem::find(&self.buffer[self.at..self.end], magic) {
                self.at += found;
                return Ok(());
            }
            self.at = self.at.max(self.end.saturating_sub(magic.len() - 1));
            self.member_start = self.offset();
            if self.read_more()? == 0 {
                self.at = self.end;
                return Ok(());
            }
        }
    }
}

impl BufRead for Rewindable {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.end {
            self.read_more()?;
        }
        Ok(&self.buffer[self.at..self.end])
    }

    fn consume(&mut self, amount: usize) {
        self.at += amount;
    }
}

impl Read for Rewindable {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}

pub(super) trait Codec {
    const NAME: &'static str;
    const MAGIC: &'static [u8];

    fn input(&mut self) -> &mut Rewindable;
    fn start_member(&mut self) -> io::Result<()>;
    /// Like `read`, with 0 at the member's verified end.
    fn decode(&mut self, out: &mut [u8]) -> io::Result<usize>;
}

pub(super) struct Gzip(GzDecoder<Rewindable>);

impl Default for Gzip {
    fn default() -> Self {
        Self(GzDecoder::new(Rewindable::default()))
    }
}

impl Codec for Gzip {
    const NAME: &'static str = "gzip";
    const MAGIC: &'static [u8] = &[0x1F, 0x8B, 0x08];

    fn input(&mut self) -> &mut Rewindable {
        self.0.get_mut()
    }

    fn start_member(&mut self) -> io::Result<()> {
        let input = std::mem::take(self.input());
        self.0.reset(input);
        Ok(())
    }

    fn decode(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out)
    }
}

pub(super) struct Zstd {
    decoder: Decoder<'static>,
    input: Rewindable,
    frame_ended: bool,
}

impl Zstd {
    /// A `.warc.zst` file may open with a skippable frame that holds its dictionary.
    pub(super) fn for_stream(stream: &mut Stream, policy: Policy) -> io::Result<Self> {
        let mut dictionary = Vec::new();
        if let [0x5D, 0x2A, 0x4D, 0x18, a, b, c, d, ..] = *stream.peek(8) {
            let end = 8 + DICTIONARY_LIMIT.min(u32::from_le_bytes([a, b, c, d]) as usize);
            let frame = stream.peek(end).get(8..end).unwrap_or_default();
            dictionary = match frame.starts_with(Self::MAGIC) {
                true => zstd::bulk::decompress(frame, DICTIONARY_LIMIT)?,
                false => frame.to_vec(),
            };
        }
        let mut decoder = Decoder::with_dictionary(&dictionary)?;
        if policy == Policy::Service {
            decoder.set_parameter(DParameter::WindowLogMax(ZSTD_WINDOW_LOG))?;
        }
        Ok(Self { decoder, input: Rewindable::default(), frame_ended: false })
    }
}

impl Codec for Zstd {
    const NAME: &'static str = "zstd";
    const MAGIC: &'static [u8] = &[0x28, 0xB5, 0x2F, 0xFD];

    fn input(&mut self) -> &mut Rewindable {
        &mut self.input
    }

    fn start_member(&mut self) -> io::Result<()> {
        self.frame_ended = false;
        self.decoder.reinit()
    }

    fn decode(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.frame_ended {
            let input = self.input.fill_buf()?;
            let is_cut = input.is_empty();
            let status = self.decoder.run_on_buffers(input, out)?;
            self.input.consume(status.bytes_read);
            self.frame_ended = status.remaining == 0;
            if status.bytes_written > 0 {
                return Ok(status.bytes_written);
            }
            if is_cut && !self.frame_ended {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(0)
    }
}

enum State {
    BetweenMembers,
    InMember,
    /// The next read reports this.
    Failed(io::Error),
    /// The next read looks for the next member.
    Lost,
}

/// The content of all members. One read never spans two of them.
pub(super) struct Members<C> {
    codec: C,
    state: State,
    offset: MemberOffset,
}

impl<C: Codec> Members<C> {
    pub(super) fn new(stream: Stream, mut codec: C, offset: MemberOffset) -> Self {
        codec.input().stream = Some(Box::new(stream));
        Self { codec, state: State::BetweenMembers, offset }
    }

    /// Returns false at the end of the input.
    fn start_member(&mut self) -> io::Result<bool> {
        let input = self.codec.input();
        loop {
            input.member_start = input.offset();
            // Tapes and some writers pad with zeros.
            match input.fill_buf()?.iter().position(|&byte| byte != 0) {
                Some(0) => break,
                Some(padding) => input.consume(padding),
                None if input.at == input.end => return Ok(false),
                None => input.at = input.end,
            }
        }
        self.offset.0.store(input.member_start, Ordering::Relaxed);
        self.codec.start_member()?;
        Ok(true)
    }

    fn fill(&mut self, out: &mut [u8], is_member_start: bool) -> usize {
        let mut filled = 0;
        self.state = loop {
            if filled == out.len() {
                break State::InMember;
            }
            match self.codec.decode(&mut out[filled..]) {
                Ok(0) => break State::BetweenMembers,
                Ok(count) => filled += count,
                Err(cause) => {
                    // What precedes a cut is sound; what comes out of a corrupt member is not.
                    if is_member_start && !self.is_cut_at_end(&cause) {
                        filled = 0;
                    }
                    let damage = Damage { format: C::NAME, offset: self.offset.get(), cause };
                    break State::Failed(io::Error::new(io::ErrorKind::InvalidData, damage));
                }
            }
        };
        filled
    }

    fn is_cut_at_end(&mut self, cause: &io::Error) -> bool {
        let input = self.codec.input();
        let member = input.member_start.saturating_sub(input.base) as usize;
        cause.kind() == io::ErrorKind::UnexpectedEof
            && memchr::memmem::rfind(&input.buffer[member..input.end], C::MAGIC).is_none_or(|at| at == 0)
    }
}

impl<C: Codec> Read for Members<C> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !out.is_empty() {
            let filled = match std::mem::replace(&mut self.state, State::BetweenMembers) {
                State::Failed(error) => {
                    self.state = State::Lost;
                    return Err(error);
                }
                State::Lost => self.codec.input().seek_next(C::MAGIC).map(|()| 0)?,
                State::InMember => self.fill(out, false),
                State::BetweenMembers if self.start_member()? => self.fill(out, true),
                State::BetweenMembers => break,
            };
            if filled > 0 {
                return Ok(filled);
            }
        }
        Ok(0)
    }
}
