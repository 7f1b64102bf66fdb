//! Cuts an input into blocks of whole lines or statements.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use super::LINE_LIMIT;
use super::relay::NeedsRoom;
use super::statements::{Piece, Scanner};
use crate::input::UNREADABLE;
use crate::report::{Position, Report};

/// A block stays in the processor's cache from the read to its last use.
pub(super) const BLOCK_SIZE: usize = 256 << 10;
/// Bounds the notes that one block can give rise to.
const PIECES_LIMIT: usize = 8192;

/// Is told, before a block grows past its usual size, how much memory handling it may take.
pub(crate) type MakeRoom<'a> = &'a mut dyn FnMut(usize) -> io::Result<()>;

/// Text in a buffer that is used again and again.
#[derive(Default)]
pub(super) struct Chunk {
    buffer: Vec<u8>,
    length: usize,
    pub first_line: u64,
}

impl Chunk {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub(super) fn is_oversized(&self) -> bool {
        self.buffer.len() > 4 * BLOCK_SIZE
    }

    /// Empties the chunk and gives back the memory that a long line took.
    pub(super) fn clear(&mut self) {
        self.length = 0;
        if self.is_oversized() {
            self.buffer = Vec::new();
        }
    }

    fn spare(&mut self, size: usize) -> &mut [u8] {
        if self.buffer.is_empty() {
            // Untouched pages cost a small input nothing.
            self.buffer = vec![0; size + size / 8];
        }
        self.buffer.resize(self.buffer.len().max(self.length + size), 0);
        &mut self.buffer[self.length..self.length + size]
    }

    fn push(&mut self, bytes: &[u8]) {
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.length += bytes.len();
    }

    fn discard(&mut self, count: usize) {
        self.first_line += count_lines(&self.buffer[..count]);
        self.buffer.copy_within(count..self.length, 0);
        self.length -= count;
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// The text of one input, in UTF-8. It holds one block, or one line or statement of up to `limit` bytes.
pub(super) struct Text {
    reader: Box<dyn Read + Send>,
    limit: usize,
    read_size: usize,
    /// What was read past the end of the last block.
    carry: Vec<u8>,
    line: u64,
    ended: bool,
    /// The byte that ends lines, once the first has ended.
    line_end: Option<u8>,
}

impl Text {
    pub(super) fn new(reader: impl Read + Send + 'static, limit: usize) -> Self {
        let reader = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self {
            reader: Box::new(reader),
            limit,
            read_size: BLOCK_SIZE,
            carry: Vec::new(),
            line: 1,
            ended: false,
            line_end: None,
        }
    }

    /// Sizes the buffer for a text that is about this long.
    pub(super) fn of_length(self, length: usize) -> Self {
        Self { read_size: length.clamp(1 << 10, BLOCK_SIZE), ..self }
    }

    /// Fills `chunk` with lines that end in a line feed; with none at the end of the input.
    pub(super) fn lines(&mut self, chunk: &mut Chunk, room: MakeRoom<'_>, report: &mut Report) -> io::Result<()> {
        self.begin(chunk);
        let (mut searched, mut is_refused) = (0_usize, false);
        loop {
            // Only the byte after a carriage return tells what it is.
            searched = searched.saturating_sub(1);
            self.unify_line_ends(&mut chunk.buffer[searched..chunk.length]);
            let first_end = memchr(b'\n', &chunk.bytes()[searched..]).map(|at| searched + at + 1);
            searched = first_end.unwrap_or(chunk.length);
            if searched > self.limit && !std::mem::replace(&mut is_refused, true) {
                self.refuse(chunk, report);
            }
            if is_refused {
                chunk.discard(std::mem::take(&mut searched));
                is_refused = first_end.is_none();
            } else if first_end.is_some() {
                break;
            }
            if first_end.is_none() && !self.read_more(chunk, room, report)? {
                break;
            }
        }
        let end = memrchr(b'\n', chunk.bytes()).map_or(0, |at| at + 1);
        self.cut(chunk, end);
        if self.line - chunk.first_line > PIECES_LIMIT as u64 {
            self.cut(chunk, memchr_iter(b'\n', chunk.bytes()).nth(PIECES_LIMIT - 1).map_or(end, |at| at + 1));
        }
        Ok(())
    }

    /// Fills `chunk` with Turtle or TriG, and `pieces` with the kind, start and end of each piece of it.
    pub(super) fn statements(
        &mut self,
        chunk: &mut Chunk,
        pieces: &mut Vec<(Piece, usize, usize)>,
        room: MakeRoom<'_>,
        report: &mut Report,
    ) -> io::Result<()> {
        self.begin(chunk);
        let (mut scanner, mut start, mut is_refused) = (Scanner::default(), 0, false);
        while pieces.len() < PIECES_LIMIT {
            let piece = scanner.next(chunk.bytes(), self.ended);
            if scanner.at - start > self.limit && !std::mem::replace(&mut is_refused, true) {
                self.refuse(chunk, report);
            }
            match piece {
                Some(Piece::Blank) => {}
                Some(_) if is_refused => {}
                Some(piece) => pieces.push((piece, start, scanner.at)),
                None if !pieces.is_empty() => break,
                None => {
                    // The scanner looks back one byte.
                    let done = if is_refused { scanner.at.saturating_sub(1) } else { start };
                    if done > 0 {
                        chunk.discard(done);
                    }
                    (scanner.at, start) = (scanner.at - done, 0);
                    if self.read_more(chunk, room, report)? {
                        continue;
                    }
                    break;
                }
            }
            (start, is_refused) = (scanner.at, false);
        }
        self.cut(chunk, start);
        Ok(())
    }

    /// Reads until `judge`, which is also told whether the text is all there, has an answer. Nothing is consumed.
    pub(super) fn look_ahead(
        &mut self,
        chunk: &mut Chunk,
        mut judge: impl FnMut(&[u8], bool) -> Option<bool>,
        room: MakeRoom<'_>,
        report: &mut Report,
    ) -> io::Result<bool> {
        self.begin(chunk);
        loop {
            let answer = judge(chunk.bytes(), self.ended);
            if answer.is_some() || !self.read_more(chunk, room, report)? {
                self.cut(chunk, 0);
                return Ok(answer == Some(true));
            }
        }
    }

    /// Ends `chunk` at `end`. The rest opens the next one.
    pub(super) fn cut(&mut self, chunk: &mut Chunk, end: usize) {
        self.carry.splice(..0, chunk.bytes()[end..].iter().copied());
        chunk.length = end;
        self.line = chunk.first_line + count_lines(chunk.bytes());
    }

    fn begin(&mut self, chunk: &mut Chunk) {
        chunk.clear();
        chunk.first_line = self.line;
        chunk.push(&self.carry);
        self.carry.clear();
    }

    /// Returns false if there was nothing more to add.
    fn read_more(&mut self, chunk: &mut Chunk, room: MakeRoom<'_>, report: &mut Report) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        if chunk.is_oversized() {
            // The line as it is read, unescaped, in canonical form, and relabelled.
            room(4 * chunk.length)?;
        }
        match self.reader.read(chunk.spare(self.read_size)) {
            Ok(count @ 1..) => chunk.length += count,
            Ok(0) => {
                self.ended = true;
                chunk.push(b"\n");
            }
            Err(error) => match error.get_ref().and_then(|error| error.downcast_ref()) {
                Some(&NeedsRoom(bytes)) => room(bytes)?,
                None => {
                    report.note(&UNREADABLE, Position::Line(chunk.first_line + count_lines(chunk.bytes())), error);
                    // What follows a damaged member must not be joined to what came before it.
                    chunk.push(b"\n");
                }
            },
        }
        Ok(true)
    }

    /// Old Macintosh files end their lines in a carriage return alone.
    fn unify_line_ends(&mut self, bytes: &mut [u8]) {
        if self.line_end.is_none() {
            self.line_end = memchr2(b'\n', b'\r', bytes).and_then(|at| match bytes[at..] {
                [b'\r'] => None,
                [b'\r', b'\n', ..] => Some(b'\n'),
                _ => Some(bytes[at]),
            });
        }
        if self.line_end == Some(b'\r') {
            bytes.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
        }
    }

    fn refuse(&self, chunk: &Chunk, report: &mut Report) {
        report.note(&LINE_LIMIT, Position::Line(chunk.first_line), describe_limit(self.limit));
    }
}

pub(super) fn describe_limit(limit: usize) -> String {
    format!("the line or statement is longer than {limit} bytes, the line-limit; a larger --memory raises it")
}
