//! Records in a file that has no name, read back in the order of writing.

use std::io;
use std::ops::Range;

use super::record::{Fields, push_number};
use crate::spill::TempFile;

const BUFFER: usize = 32 << 10;

pub(super) struct Spool {
    file: TempFile,
    written: u64,
    /// Whole records that follow those in the file.
    tail: Vec<u8>,
}

impl Spool {
    /// A spool that starts with `records`, each after its length.
    pub(super) fn new(records: &[u8]) -> io::Result<Self> {
        let file = TempFile::new()?;
        file.write_all_at(records, 0)?;
        Ok(Self { file, written: records.len() as u64, tail: Vec::new() })
    }

    pub(super) fn size(&self) -> u64 {
        self.written + self.tail.len() as u64
    }

    #[inline]
    pub(super) fn push(&mut self, record: &[u8]) -> io::Result<()> {
        self.push_parts(&[record])
    }

    /// Adds the one record that `parts` make when they are joined.
    #[inline]
    pub(super) fn push_parts(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        push_number(&mut self.tail, parts.iter().map(|part| part.len()).sum());
        parts.iter().for_each(|part| self.tail.extend_from_slice(part));
        if self.tail.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all_at(&self.tail, self.written)?;
        self.written += self.tail.len() as u64;
        self.tail.clear();
        self.tail.shrink_to(2 * BUFFER);
        Ok(())
    }

    /// Lends each record in `range`, which starts and ends between records.
    pub(super) fn read<E: From<io::Error>>(
        &self,
        range: Range<u64>,
        take: &mut dyn FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut at, end, mut buffer) = (range.start, range.end.min(self.written), Vec::new());
        while at < end {
            let kept = buffer.len();
            let wanted = (end - at).min(BUFFER as u64) as usize;
            buffer.resize(kept + wanted, 0);
            self.file.read_exact_at(&mut buffer[kept..], at)?;
            at += wanted as u64;
            let mut records = Fields(&buffer);
            records.try_for_each(&mut *take)?;
            buffer.drain(..buffer.len() - records.0.len());
        }
        let in_tail = |offset: u64| offset.saturating_sub(self.written) as usize;
        Fields(&self.tail[in_tail(range.start)..in_tail(range.end)]).try_for_each(take)
    }
}
