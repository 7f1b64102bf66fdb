//! The writers' output buffer. Markup is mostly short strings, so they are copied a whole block at
//! a time, and the same block is searched for bytes to escape.

use std::io::{self, Write};

use crate::scan::{self, Block, WIDTH};
use crate::tree::Piece;

/// The buffer is passed on at this size, while it is still in the cache.
const FULL: usize = 32 << 10;
/// Text is searched for bytes to escape this many at a time, which covers most strings.
const STEP: usize = 2 * WIDTH;
/// Room past `FULL` for the longest write that does not check: a step in which every byte is escaped.
const SLACK: usize = 8 * STEP;

/// What is written in place of some bytes.
#[derive(Clone, Copy)]
pub(super) struct Escape {
    text: [u8; 6],
    length: u8,
    replaced: u8,
}

impl Escape {
    pub(super) const fn new(replaced: u8, text: &[u8]) -> Self {
        let mut padded = [0; 6];
        padded.split_at_mut(text.len()).0.copy_from_slice(text);
        Self { text: padded, length: text.len() as u8, replaced }
    }

    /// A table with these escapes for single bytes, in which all others stand for themselves.
    pub(super) const fn table(mut escapes: &[(u8, &[u8])]) -> [Self; 256] {
        let mut table = [Self::new(1, b""); 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = Self::new(1, &[byte as u8]);
            byte += 1;
        }
        while let [(byte, text), rest @ ..] = escapes {
            table[*byte as usize] = Self::new(1, text);
            escapes = rest;
        }
        table
    }
}

/// The character references that XML and HTML share.
pub(super) static REFERENCES: [Escape; 256] = Escape::table(&[
    (b'&', b"&amp;"),
    (b'<', b"&lt;"),
    (b'>', b"&gt;"),
    (b'"', b"&quot;"),
    (b'\n', b"&#10;"),
    (b'\t', b"&#9;"),
    (b'\r', b"&#13;"),
]);

type Bytes = [u8; FULL + SLACK];

pub(super) struct Buffer(Box<Bytes>);

impl Default for Buffer {
    fn default() -> Self {
        Self(Box::new([0; FULL + SLACK]))
    }
}

impl Buffer {
    pub(super) fn onto<'a>(&'a mut self, writer: &'a mut dyn Write) -> Out<'a> {
        Out { bytes: &mut self.0, len: 0, drain: Drain { writer, error: None } }
    }
}

/// Collects what `write` writes.
pub(super) fn collect(write: impl FnOnce(&mut Out<'_>)) -> String {
    thread_local!(static BUFFER: std::cell::RefCell<Buffer> = Default::default());
    let mut bytes = Vec::new();
    BUFFER.with_borrow_mut(|buffer| {
        let mut out = buffer.onto(&mut bytes);
        write(&mut out);
        out.finish().expect("a vector takes all");
    });
    String::from_utf8(bytes).expect("writers keep text whole")
}

/// Where full buffers go. The first write error is kept for [`Out::finish`].
struct Drain<'a> {
    writer: &'a mut dyn Write,
    error: Option<io::Error>,
}

impl Drain<'_> {
    /// Passes the first `len` bytes on if the buffer is full. Returns how many are left in it.
    #[inline(always)]
    fn make_room(&mut self, bytes: &Bytes, len: usize) -> usize {
        if len <= FULL {
            return len;
        }
        self.pass_on(&bytes[..len]);
        0
    }

    #[cold]
    fn pass_on(&mut self, bytes: &[u8]) {
        if self.error.is_none() {
            self.error = self.writer.write_all(bytes).err();
        }
    }
}

/// A buffer in use.
pub(super) struct Out<'a> {
    bytes: &'a mut Bytes,
    len: usize,
    drain: Drain<'a>,
}

impl Out<'_> {
    pub(super) fn finish(mut self) -> io::Result<()> {
        self.drain.pass_on(&self.bytes[..self.len]);
        self.drain.error.map_or(Ok(()), Err)
    }

    /// Writes a short constant.
    #[inline(always)]
    pub(super) fn bytes<const N: usize>(&mut self, text: &[u8; N]) {
        let len = self.drain.make_room(self.bytes, self.len);
        self.len = put(self.bytes, len, text, N);
    }

    pub(super) fn str(&mut self, text: &str) {
        self.piece(text.into());
    }

    #[inline(always)]
    pub(super) fn piece(&mut self, piece: Piece<'_>) {
        let (bytes, mut at, mut len) = (&mut *self.bytes, 0, self.len);
        while at < piece.len {
            len = self.drain.make_room(bytes, len);
            len = put(bytes, len, &Block::load(piece.buffer, at).to_array(), WIDTH.min(piece.len - at));
            at += WIDTH;
        }
        self.len = len;
    }

    /// Writes `piece`. At each byte that `is_special` matches, `escape` gets the rest of the piece.
    #[inline(always)]
    pub(super) fn escaped(
        &mut self,
        piece: Piece<'_>,
        is_special: impl Fn(Block) -> Block,
        mut escape: impl FnMut(&[u8]) -> Escape,
    ) {
        let (bytes, mut at, mut len) = (&mut *self.bytes, 0, self.len);
        let mut padded;
        while at < piece.len {
            len = self.drain.make_room(bytes, len);
            let ahead: &[u8; 2 * STEP] = match piece.buffer[at..].first_chunk() {
                Some(ahead) => ahead,
                None => {
                    padded = pad(&piece.buffer[at..]);
                    &padded
                }
            };
            let (mut special, left) = (scan::mask_of::<STEP>(ahead, &is_special), piece.len - at);
            // All that follows is copied each time, and then written over from the next special byte on.
            put(bytes, len, step_at(ahead, 0), 0);
            if special == 0 && left > STEP {
                (at, len) = (at + STEP, len + STEP);
                continue;
            }
            let (mut done, count) = (0, STEP.min(left));
            special &= (1 << count) - 1;
            while special != 0 {
                let next = special.trailing_zeros() as usize;
                special &= special - 1;
                let Escape { text, length, replaced } = escape(&piece.buffer[at + next..piece.len]);
                len = put(bytes, len + next - done, &text, length.into());
                done = next + usize::from(replaced);
                put(bytes, len, step_at(ahead, done), 0);
            }
            len += count.saturating_sub(done);
            at += count.max(done);
        }
        self.len = len;
    }
}

/// Writes `text` at `len`, and returns the length with its first `count` bytes.
#[inline(always)]
fn put<const N: usize>(bytes: &mut Bytes, len: usize, text: &[u8; N], count: usize) -> usize {
    bytes[len..len + N].copy_from_slice(text);
    len + count
}

/// The bytes from `at` on. Past the first step the caller uses none.
#[inline(always)]
fn step_at(ahead: &[u8; 2 * STEP], at: usize) -> &[u8; STEP] {
    ahead[at % STEP..].first_chunk().expect("a second step follows")
}

#[cold]
fn pad(bytes: &[u8]) -> [u8; 2 * STEP] {
    let mut padded = [0; 2 * STEP];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}
