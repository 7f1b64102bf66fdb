//! Sorted runs, in memory and on disk.
//!
//! A record is stored as the number of bytes that it shares with the one before, the number
//! of those that follow, and these. On disk that stream is cut into blocks, each compressed
//! with LZ4 and preceded by its stored size. The two numbers never straddle blocks.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use memmap2::MmapMut;

use super::Ordered;

const BLOCK: usize = 32 << 10;
const PAGE: usize = 4 << 10;
const SIZE_BYTES: usize = size_of::<u32>();
/// Two numbers of five bytes.
const HEADER_LIMIT: usize = 10;
/// Compressed blocks are written in heaps of this size.
const WRITE_SIZE: usize = 128 << 10;

pub(super) struct Run {
    place: Place,
    longest: usize,
}

enum Place {
    /// Mapped, because an allocator keeps what one thread frees from the others.
    Memory(MmapMut, usize),
    Disk(Arc<File>, Range<u64>),
}

impl Run {
    /// The memory that it takes to read this run.
    pub(super) fn cost(&self) -> usize {
        match &self.place {
            Place::Memory(_, length) => self.longest + length.next_multiple_of(PAGE),
            Place::Disk(..) => self.longest + 2 * BLOCK,
        }
    }

    pub(super) fn into_reader(self) -> io::Result<Reader> {
        let (block, end, extent) = match self.place {
            Place::Memory(bytes, length) => (bytes, length, None),
            Place::Disk(file, range) => {
                (MmapMut::map_anon(BLOCK)?, 0, Some(Extent { file, next: range.start, range, stored: Vec::new() }))
            }
        };
        Ok(Reader { block, at: 0, end, record: Vec::with_capacity(self.longest), extent })
    }
}

#[inline]
fn number_length(number: usize) -> usize {
    (number | 1).ilog2() as usize / 7 + 1
}

#[inline]
fn put_number(mut number: usize, bytes: &mut [u8], at: &mut usize) {
    while number >= 0x80 {
        bytes[*at] = number as u8 | 0x80;
        *at += 1;
        number >>= 7;
    }
    bytes[*at] = number as u8;
    *at += 1;
}

#[inline]
fn get_number(bytes: &[u8], at: &mut usize) -> usize {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = bytes[*at];
        *at += 1;
        number |= usize::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}

/// A run of sorted `records`, each with the length that it shares with the one before.
pub(super) fn in_memory<'a>(records: impl Iterator<Item = (&'a [u8], usize)> + Clone) -> io::Result<Run> {
    let (mut size, mut longest) = (0, 0);
    for (record, shared) in records.clone() {
        let rest = record.len() - shared;
        size += number_length(shared) + number_length(rest) + rest;
        longest = longest.max(record.len());
    }
    let mut map = memmap2::MmapOptions::new().len(size).populate().map_anon()?;
    let (bytes, mut at) = (&mut map[..], 0);
    for (record, shared) in records {
        let rest = &record[shared..];
        put_number(shared, bytes, &mut at);
        put_number(rest.len(), bytes, &mut at);
        bytes[at..at + rest.len()].copy_from_slice(rest);
        at += rest.len();
    }
    Ok(Run { place: Place::Memory(map, size), longest })
}

/// A temporary file without a name, to which runs are appended.
pub(super) struct Writer {
    file: Arc<File>,
    run_start: u64,
    written: u64,
    longest: usize,
    block: Vec<u8>,
    filled: usize,
    stored: Vec<u8>,
    stored_length: usize,
}

impl Writer {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self {
            file: Arc::new(tempfile::tempfile().map_err(describe)?),
            run_start: 0,
            written: 0,
            longest: 0,
            block: vec![0; BLOCK],
            filled: 0,
            stored: vec![0; WRITE_SIZE + SIZE_BYTES + lz4_flex::block::get_maximum_output_size(BLOCK)],
            stored_length: 0,
        })
    }

    pub(super) fn holds(&self, run: &Run) -> bool {
        matches!(&run.place, Place::Disk(file, _) if Arc::ptr_eq(file, &self.file))
    }

    /// Adds a record that is `shared` bytes of the one before and then all of `rest`.
    #[inline]
    pub(super) fn push(&mut self, shared: usize, rest: &[&[u8]]) -> io::Result<()> {
        let length = rest.iter().map(|part| part.len()).sum();
        self.longest = self.longest.max(shared + length);
        if self.filled + HEADER_LIMIT > BLOCK {
            self.end_block()?;
        }
        put_number(shared, &mut self.block, &mut self.filled);
        put_number(length, &mut self.block, &mut self.filled);
        for mut part in rest.iter().copied() {
            while let Some((head, tail)) = part.split_at_checked(BLOCK - self.filled) {
                self.block[self.filled..].copy_from_slice(head);
                (self.filled, part) = (BLOCK, tail);
                self.end_block()?;
            }
            self.block[self.filled..self.filled + part.len()].copy_from_slice(part);
            self.filled += part.len();
        }
        Ok(())
    }

    pub(super) fn end_run(&mut self) -> io::Result<Run> {
        if self.filled > 0 {
            self.end_block()?;
        }
        self.write_stored()?;
        let range = std::mem::replace(&mut self.run_start, self.written)..self.written;
        Ok(Run { place: Place::Disk(self.file.clone(), range), longest: std::mem::take(&mut self.longest) })
    }

    fn end_block(&mut self) -> io::Result<()> {
        let (size, body) = self.stored[self.stored_length..].split_at_mut(SIZE_BYTES);
        let length = lz4_flex::block::compress_into(&self.block[..self.filled], body).map_err(io::Error::other)?;
        size.copy_from_slice(&(length as u32).to_le_bytes());
        self.stored_length += SIZE_BYTES + length;
        self.filled = 0;
        if self.stored_length > WRITE_SIZE { self.write_stored() } else { Ok(()) }
    }

    fn write_stored(&mut self) -> io::Result<()> {
        self.file.write_all_at(&self.stored[..self.stored_length], self.written).map_err(describe)?;
        self.written += std::mem::take(&mut self.stored_length) as u64;
        Ok(())
    }
}

pub(super) fn describe(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let message = format!("cannot use a temporary file in {} (TMPDIR names the folder): {error}", folder.display());
    io::Error::new(error.kind(), message)
}

/// The part of a file that holds a run.
struct Extent {
    file: Arc<File>,
    range: Range<u64>,
    next: u64,
    stored: Vec<u8>,
}

impl Extent {
    /// Unpacks the next block and returns its length, which is zero at the end.
    fn read_block(&mut self, block: &mut [u8]) -> io::Result<usize> {
        if self.next == self.range.end {
            return Ok(0);
        }
        let mut size = [0; SIZE_BYTES];
        self.file.read_exact_at(&mut size, self.next)?;
        self.stored.resize(u32::from_le_bytes(size) as usize, 0);
        self.file.read_exact_at(&mut self.stored, self.next + SIZE_BYTES as u64)?;
        self.next += (SIZE_BYTES + self.stored.len()) as u64;
        lz4_flex::block::decompress_into(&self.stored, block).map_err(io::Error::other)
    }
}

pub(super) struct Reader {
    /// All of a run in memory, or one block of a run on disk.
    block: MmapMut,
    at: usize,
    end: usize,
    record: Vec<u8>,
    extent: Option<Extent>,
}

impl Reader {
    pub(super) fn rewind(&mut self) {
        self.at = 0;
        if let Some(extent) = &mut self.extent {
            (extent.next, self.end) = (extent.range.start, 0);
        }
    }

    #[cold]
    fn next_block(&mut self) -> io::Result<bool> {
        let Some(extent) = &mut self.extent else { return Ok(false) };
        (self.at, self.end) = (0, extent.read_block(&mut self.block).map_err(describe)?);
        Ok(self.end > 0)
    }
}

impl Ordered for Reader {
    #[inline]
    fn advance(&mut self) -> io::Result<Option<usize>> {
        if self.at == self.end && !self.next_block()? {
            return Ok(None);
        }
        let shared = get_number(&self.block, &mut self.at);
        let mut missing = get_number(&self.block, &mut self.at);
        self.record.truncate(shared);
        while missing > self.end - self.at {
            self.record.extend_from_slice(&self.block[self.at..self.end]);
            missing -= self.end - self.at;
            if !self.next_block()? {
                return Err(describe(io::ErrorKind::UnexpectedEof.into()));
            }
        }
        self.record.extend_from_slice(&self.block[self.at..self.at + missing]);
        self.at += missing;
        Ok(Some(shared))
    }

    #[inline]
    fn record(&self) -> &[u8] {
        &self.record
    }
}
