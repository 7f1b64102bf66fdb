//! Lines and columns, worked out only when a note needs them.

use std::cell::Cell;

use crate::report::Position;

/// A place in the input, with line and column counted from 0.
#[derive(Clone, Copy, Default)]
struct Mark {
    offset: usize,
    line: u64,
    column: u64,
}

/// Turns the `offset` of a slot into a position.
#[derive(Default)]
pub(crate) struct Lines {
    start: Mark,
    /// The last answer. Questions come in rough order, so counting on from it stays linear.
    cursor: Cell<Mark>,
    /// The positions of nodes that outlived their input.
    pub(super) pinned: Vec<Position>,
}

impl Lines {
    /// Offsets with this bit are indexes into `pinned`.
    pub(super) const PINNED: u32 = 1 << 31;
    pub(super) const NOWHERE: u32 = u32::MAX;

    pub(super) fn position(&self, input: &str, offset: u32) -> Position {
        if offset & Self::PINNED != 0 {
            return self.pinned.get((offset & !Self::PINNED) as usize).copied().unwrap_or_default();
        }
        let mark = self.mark(input.as_bytes(), offset as usize);
        Position::LineColumn(mark.line + 1, mark.column + 1)
    }

    /// Notes that the first `consumed` bytes of `input` are about to be dropped.
    pub(crate) fn drop_input(&mut self, input: &str, consumed: usize) {
        self.start = Mark { offset: 0, ..self.mark(input.as_bytes(), consumed) };
        self.cursor.set(self.start);
    }

    fn mark(&self, input: &[u8], offset: usize) -> Mark {
        let from = self.cursor.get();
        let between = &input[from.offset.min(offset)..from.offset.max(offset)];
        let breaks = memchr::memchr_iter(b'\n', between).count() as u64;
        let column = || match memchr::memrchr(b'\n', &input[..offset]) {
            Some(line_end) => characters(&input[line_end + 1..offset]),
            None => self.start.column + characters(&input[..offset]),
        };
        let (line, column) = match (offset >= from.offset, breaks) {
            (true, 0) => (from.line, from.column + characters(between)),
            (false, 0) => (from.line, from.column - characters(between)),
            (true, _) => (from.line + breaks, column()),
            (false, _) => (from.line - breaks, column()),
        };
        self.cursor.set(Mark { offset, line, column });
        self.cursor.get()
    }
}

fn characters(text: &[u8]) -> u64 {
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte & 0xC0 != 0x80)).sum::<u8>();
    text.chunks(128).map(|chunk| u64::from(in_chunk(chunk))).sum()
}
