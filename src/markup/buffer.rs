//! The writers' output buffer. Markup is mostly short strings, so they are copied a whole block at
//! a time, and the same block is searched for bytes to escape.

use std::io::{self, Write};

use crate::scan::{Block, WIDTH};
use crate::tree::Piece;

/// The buffer is passed on at this size, while it is still in the cache.
const FULL: usize = 32 << 10;
/// Room past `FULL` for the longest write that does not check.
const SLACK: usize = 64;

pub(super) struct Buffer(Box<[u8; FULL + SLACK]>);

impl Default for Buffer {
    fn default() -> Self {
        Self(Box::new([0; FULL + SLACK]))
    }
}

impl Buffer {
    pub(super) fn onto<'a>(&'a mut self, writer: &'a mut dyn Write) -> Out<'a> {
        Out { bytes: &mut self.0, len: 0, writer, error: None }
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

/// A buffer in use. The first write error is kept for [`Self::finish`].
pub(super) struct Out<'a> {
    bytes: &'a mut [u8; FULL + SLACK],
    len: usize,
    writer: &'a mut dyn Write,
    error: Option<io::Error>,
}

impl Out<'_> {
    pub(super) fn finish(mut self) -> io::Result<()> {
        self.pass_on(self.len);
        self.error.map_or(Ok(()), Err)
    }

    #[cold]
    fn pass_on(&mut self, len: usize) {
        if self.error.is_none() {
            self.error = self.writer.write_all(&self.bytes[..len]).err();
        }
    }

    /// Writes `bytes` at `len`, and returns the length with the first `count` of them.
    #[inline(always)]
    fn put<const N: usize>(&mut self, mut len: usize, bytes: &[u8; N], count: usize) -> usize {
        if len > FULL {
            self.pass_on(len);
            len = 0;
        }
        self.bytes[len..len + N].copy_from_slice(bytes);
        len + count
    }

    /// Writes a short constant.
    #[inline(always)]
    pub(super) fn bytes<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.len = self.put(self.len, bytes, N);
    }

    pub(super) fn str(&mut self, text: &str) {
        self.piece(text.into());
    }

    #[inline(always)]
    pub(super) fn piece(&mut self, piece: Piece<'_>) {
        let (mut at, mut len) = (0, self.len);
        while at < piece.len {
            len = self.put(len, &Block::load(piece.buffer, at).to_array(), WIDTH.min(piece.len - at));
            at += WIDTH;
        }
        self.len = len;
    }

    /// Writes `piece`. At each byte that `is_special` matches, `escape` gets the rest of the piece
    /// and returns how many bytes it has dealt with.
    #[inline(always)]
    pub(super) fn escaped(
        &mut self,
        piece: Piece<'_>,
        is_special: impl Fn(Block) -> Block,
        mut escape: impl FnMut(&mut Self, &[u8]) -> usize,
    ) {
        let (mut at, mut len) = (0, self.len);
        loop {
            let block = Block::load(piece.buffer, at);
            let (special, left) = (is_special(block).mask(), piece.len - at);
            if special == 0 && left > WIDTH {
                len = self.put(len, &block.to_array(), WIDTH);
                at += WIDTH;
                continue;
            }
            let plain = (special.trailing_zeros() as usize).min(left);
            self.len = self.put(len, &block.to_array(), plain);
            if plain == left {
                return;
            }
            at += plain;
            at += escape(self, &piece.buffer[at..piece.len]);
            len = self.len;
        }
    }
}
