//! Sorted runs, in memory and on disk.
//!
//! A record is stored as the number of bytes that it shares with the one before, the number
//! of those that follow, and these. On disk that stream is cut into blocks, each preceded by
//! its stored size and, where that pays, compressed with LZ4. The two numbers never straddle blocks.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use memmap2::MmapMut;

use super::file::{TempFile, describe};
use super::prefetch::prefetch;
use super::{Ordered, shared_length};

const BLOCK: usize = 32 << 10;

/// A reader without its record, and its place in a merge.
const READER_SIZE: usize = 256;

const SIZE_BYTES: usize = size_of::<u32>();
/// Marks the stored size of a compressed block.
const PACKED: u32 = 1 << 31;
/// Two large numbers.
const HEADER_LIMIT: usize = 12;
/// Compressed blocks are written in heaps of this size.
const WRITE_SIZE: usize = 128 << 10;

/// A file below this size seldom leaves the page cache, where LZ4 takes longer than the copying that it saves.
const SMALL_FILE: u64 = 128 << 20;
/// Blocks that shrink so many times are also quick to compress, and always worth it.
const GOOD_RATIO: usize = 4;
const PLAIN_BLOCKS: usize = 31;

#[derive(Clone)]
pub(super) struct Run {
    place: Place,
    longest: usize,
}

#[derive(Clone)]
enum Place {
    Memory(Arc<MmapMut>, Range<usize>),
    Disk(Arc<TempFile>, Range<u64>),
}

impl Run {
    pub(super) fn in_memory(map: Arc<MmapMut>, range: Range<usize>, longest: usize) -> Self {
        Self { place: Place::Memory(map, range), longest }
    }

    /// The memory that it takes to read this run from disk.
    pub(super) fn cost(&self) -> usize {
        self.longest + 2 * BLOCK
    }

    /// The memory that it takes to read this run where it lies in memory.
    pub(super) fn cursor_cost(&self) -> usize {
        self.longest + READER_SIZE
    }

    pub(super) fn into_reader(self) -> io::Result<Reader> {
        let (block, range, extent) = match self.place {
            Place::Memory(map, range) => (map, range, None),
            Place::Disk(file, range) => {
                let extent = Extent { file, next: range.start, range, stored: Vec::new() };
                (Arc::new(MmapMut::map_anon(BLOCK)?), 0..0, Some(Box::new(extent)))
            }
        };
        let record = Vec::with_capacity(self.longest);
        Ok(Reader { block, start: range.start, at: range.start, end: range.end, record, extent })
    }
}

/// Nearly all numbers take two bytes, so that their size is easy to predict. This one announces four more.
const LARGE: u16 = u16::MAX;

#[inline]
fn number_length(number: usize) -> usize {
    if number < LARGE.into() { 2 } else { 6 }
}

#[inline]
fn put_number(number: usize, bytes: &mut [u8], at: &mut usize) {
    bytes[*at..*at + 2].copy_from_slice(&(number.min(LARGE.into()) as u16).to_le_bytes());
    if number >= LARGE.into() {
        bytes[*at + 2..*at + 6].copy_from_slice(&(number as u32).to_le_bytes());
    }
    *at += number_length(number);
}

#[inline(always)]
fn get_number(bytes: &[u8], at: &mut usize) -> usize {
    let number = match u16::from_le_bytes([bytes[*at], bytes[*at + 1]]) {
        LARGE => u32::from_le_bytes(std::array::from_fn(|index| bytes[*at + 2 + index])) as usize,
        small => small.into(),
    };
    *at += number_length(number);
    number
}

/// The bytes that [`put_record`] takes.
#[inline]
pub(super) fn record_size(record: &[u8], shared: usize) -> usize {
    number_length(shared) + number_length(record.len() - shared) + record.len() - shared
}

#[inline]
pub(super) fn put_record(record: &[u8], shared: usize, bytes: &mut [u8], at: &mut usize) {
    let rest = &record[shared..];
    put_number(shared, bytes, at);
    put_number(rest.len(), bytes, at);
    bytes[*at..*at + rest.len()].copy_from_slice(rest);
    *at += rest.len();
}

/// A temporary file to which runs are appended.
pub(super) struct Writer {
    file: Arc<TempFile>,
    run_start: u64,
    written: u64,
    longest: usize,
    block: Vec<u8>,
    filled: usize,
    stored: Vec<u8>,
    stored_length: usize,
    /// How many blocks to store as they are before compression is tried again.
    plain_blocks: usize,
}

impl Writer {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self {
            file: Arc::new(TempFile::new()?),
            run_start: 0,
            written: 0,
            longest: 0,
            block: vec![0; BLOCK],
            filled: 0,
            stored: vec![0; WRITE_SIZE + SIZE_BYTES + lz4_flex::block::get_maximum_output_size(BLOCK)],
            stored_length: 0,
            plain_blocks: 0,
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
        let (length, mark) = if self.plain_blocks > 0 {
            self.plain_blocks -= 1;
            body[..self.filled].copy_from_slice(&self.block[..self.filled]);
            (self.filled, 0)
        } else {
            let length = lz4_flex::block::compress_into(&self.block[..self.filled], body).map_err(io::Error::other)?;
            if self.written < SMALL_FILE && length > self.filled / GOOD_RATIO {
                self.plain_blocks = PLAIN_BLOCKS;
            }
            (length, PACKED)
        };
        size.copy_from_slice(&(length as u32 | mark).to_le_bytes());
        self.stored_length += SIZE_BYTES + length;
        self.filled = 0;
        if self.stored_length > WRITE_SIZE { self.write_stored() } else { Ok(()) }
    }

    fn write_stored(&mut self) -> io::Result<()> {
        self.file.write_all_at(&self.stored[..self.stored_length], self.written)?;
        self.written += std::mem::take(&mut self.stored_length) as u64;
        Ok(())
    }
}

/// The part of a file that holds a run.
struct Extent {
    file: Arc<TempFile>,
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
        let size = u32::from_le_bytes(size);
        let (start, length) = (self.next + SIZE_BYTES as u64, (size & !PACKED) as usize);
        self.next = start + length as u64;
        if size & PACKED == 0 {
            let block = block.get_mut(..length).ok_or_else(damaged)?;
            return self.file.read_exact_at(block, start).map(|()| length);
        }
        self.stored.resize(length, 0);
        self.file.read_exact_at(&mut self.stored, start)?;
        lz4_flex::block::decompress_into(&self.stored, block).map_err(|_| damaged())
    }
}

fn damaged() -> io::Error {
    describe(io::ErrorKind::InvalidData.into())
}

pub(super) struct Reader {
    /// The shelf of a run in memory, or one block of a run on disk.
    block: Arc<MmapMut>,
    start: usize,
    at: usize,
    end: usize,
    record: Vec<u8>,
    extent: Option<Box<Extent>>,
}

impl Reader {
    pub(super) fn rewind(&mut self) {
        self.at = self.start;
        if let Some(extent) = &mut self.extent {
            (extent.next, self.end) = (extent.range.start, 0);
        }
    }

    /// Moves on to the first record that is not below `key`, which may be the current one. Says whether there is one.
    /// The run must be in memory.
    pub(super) fn seek(&mut self, key: &[u8]) -> io::Result<bool> {
        loop {
            let known = shared_length(&self.record, key);
            if self.record.get(known) >= key.get(known) {
                return Ok(true);
            }
            // A record that keeps the byte which falls short of the key is below it too, and need not be put together.
            let (bytes, mut at) = (&self.block[..self.end], self.at);
            while at < bytes.len() && get_number(bytes, &mut at) > known {
                let length = get_number(bytes, &mut at);
                at += length;
                self.at = at;
                prefetch(bytes, at + 512);
            }
            if self.advance()?.is_none() {
                return Ok(false);
            }
        }
    }

    #[cold]
    fn next_block(&mut self) -> io::Result<bool> {
        let (Some(extent), Some(block)) = (&mut self.extent, Arc::get_mut(&mut self.block)) else { return Ok(false) };
        (self.at, self.end) = (0, extent.read_block(block)?);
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
                return Err(damaged());
            }
        }
        self.record.extend_from_slice(&self.block[self.at..self.at + missing]);
        self.at += missing;
        [64, 128, 192].into_iter().for_each(|ahead| prefetch(&self.block, self.at + ahead));
        Ok(Some(shared))
    }

    #[inline]
    fn record(&self) -> &[u8] {
        &self.record
    }
}
