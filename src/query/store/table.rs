//! The rows that match a pattern or a subquery, and indexes on whichever columns are asked for.
//!
//! An index puts rows in buckets by the hash of their key, in memory or in a sorted file. Rows with
//! one key keep their order in both, so results do not depend on the budget.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};
use std::io;
use std::rc::Rc;

use foldhash::quality::RandomState;

use super::record::{Fields, push_field};
use super::spool::Spool;
use super::{Budget, Share};

/// So few rows are searched faster than they are indexed.
const FEW_ROWS: usize = 6;
/// A table is searched this often before it earns an index.
const SEARCHES: u8 = 2;
/// The bytes that a bucket in a file should hold: one read fetches them.
const BUCKET_BYTES: u64 = 256;
const FEWEST_BUCKETS: usize = 4096;

/// A set of columns. Only the first 64 of a table can be part of a key.
type Columns = u64;

pub(crate) struct Table<'b> {
    budget: &'b Budget,
    share: Share<'b>,
    /// The records, each after its length, until they move to `file`.
    memory: Vec<u8>,
    file: Option<Spool>,
    count: usize,
    /// The columns that some row leaves unbound.
    sparse: Columns,
    searches: Cell<u8>,
    hasher: RandomState,
    indexes: RefCell<Vec<Rc<Index<'b>>>>,
}

struct Index<'b> {
    key: Columns,
    buckets: Buckets,
    _share: Share<'b>,
}

enum Buckets {
    /// Where each bucket starts in `offsets`, which point into the table.
    Memory { starts: Vec<u32>, offsets: Vec<u32> },
    /// Where each bucket starts in a copy of the table.
    File { starts: Vec<u64>, records: Spool },
}

impl<'b> Table<'b> {
    pub(crate) fn new(budget: &'b Budget) -> Self {
        Self {
            budget,
            share: budget.share(),
            memory: Vec::new(),
            file: None,
            count: 0,
            sparse: 0,
            searches: Cell::new(0),
            hasher: RandomState::default(),
            indexes: RefCell::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// Adds a row in which every column is bound.
    #[inline]
    pub(crate) fn push(&mut self, record: &[u8]) -> io::Result<()> {
        self.count += 1;
        if let Some(file) = &mut self.file {
            return file.push(record);
        }
        push_field(&mut self.memory, record);
        if !self.share.ask(self.memory.len()) || self.memory.len() > u32::MAX as usize {
            self.file = Some(Spool::new(&std::mem::take(&mut self.memory))?);
            self.share.set(0);
        }
        Ok(())
    }

    /// Adds any row.
    pub(crate) fn push_sparse(&mut self, record: &[u8]) -> io::Result<()> {
        self.sparse |= columns_where(Fields(record), <[u8]>::is_empty);
        self.push(record)
    }

    /// Must be called between a look-up and the next push.
    pub(crate) fn drop_indexes(&mut self) {
        self.indexes.get_mut().clear();
        self.searches.set(0);
    }

    /// Lends every row that agrees with `wanted`, in which an empty field is a wildcard, and some others.
    pub(crate) fn candidates<'w, E: From<io::Error>>(
        &self,
        wanted: impl Iterator<Item = &'w [u8]> + Clone,
        take: &mut dyn FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let key = columns_where(wanted.clone(), |field| !field.is_empty()) & !self.sparse;
        if key == 0 || (self.count <= FEW_ROWS && self.file.is_none()) {
            return self.scan(take);
        }
        if self.searches.get() < SEARCHES {
            self.searches.set(self.searches.get() + 1);
            return self.scan(take);
        }
        match &self.index(key)?.buckets {
            Buckets::Memory { starts, offsets } => {
                let bucket = self.bucket(wanted, key, starts.len() - 1);
                let offsets = &offsets[starts[bucket] as usize..starts[bucket + 1] as usize];
                offsets.iter().filter_map(|&offset| Fields(&self.memory[offset as usize..]).next()).try_for_each(take)
            }
            Buckets::File { starts, records } => {
                let bucket = self.bucket(wanted, key, starts.len() - 1);
                records.read(starts[bucket]..starts[bucket + 1], take)
            }
        }
    }

    fn scan<E: From<io::Error>>(&self, take: &mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        match &self.file {
            Some(file) => file.read(0..file.size(), take),
            None => Fields(&self.memory).try_for_each(take),
        }
    }

    #[inline]
    fn bucket<'f>(&self, fields: impl Iterator<Item = &'f [u8]>, key: Columns, buckets: usize) -> usize {
        let mut hasher = self.hasher.build_hasher();
        let columns = 0..Columns::BITS - key.leading_zeros();
        columns.zip(fields).filter(|(column, _)| key >> column & 1 != 0).for_each(|(_, field)| hasher.write(field));
        ((u128::from(hasher.finish()) * buckets as u128) >> 64) as usize
    }

    fn index(&self, key: Columns) -> io::Result<Rc<Index<'b>>> {
        if let Some(index) = self.indexes.borrow().iter().find(|index| index.key == key) {
            return Ok(index.clone());
        }
        let mut share = self.budget.share();
        let buckets = if self.file.is_none() && share.ask(4 * size_of::<u32>() * self.count) {
            share.set(2 * size_of::<u32>() * self.count);
            self.index_in_memory(key)
        } else {
            self.index_in_file(key, &mut share)?
        };
        let index = Rc::new(Index { key, buckets, _share: share });
        self.indexes.borrow_mut().push(index.clone());
        Ok(index)
    }

    /// A counting sort of the rows by bucket.
    fn index_in_memory(&self, key: Columns) -> Buckets {
        let (mut rows, mut records) = (Vec::with_capacity(self.count), Fields(&self.memory));
        let mut offset = 0;
        while let Some(record) = records.next() {
            rows.push((self.bucket(Fields(record), key, self.count) as u32, offset as u32));
            offset = self.memory.len() - records.0.len();
        }
        let (mut starts, mut offsets) = (vec![0u32; self.count + 1], vec![0; self.count]);
        rows.iter().for_each(|&(bucket, _)| starts[bucket as usize] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        for &(bucket, offset) in rows.iter().rev() {
            starts[bucket as usize] -= 1;
            offsets[starts[bucket as usize] as usize] = offset;
        }
        Buckets::Memory { starts, offsets }
    }

    fn index_in_file(&self, key: Columns, share: &mut Share<'b>) -> io::Result<Buckets> {
        let size = self.file.as_ref().map_or(self.memory.len() as u64, Spool::size);
        let affordable = (self.budget.free() / 8 / size_of::<u64>()).clamp(FEWEST_BUCKETS, u32::MAX as usize);
        let buckets = affordable.min((size / BUCKET_BYTES) as usize + 1);
        share.set(buckets * size_of::<u64>());

        let ((mut sorter, _share), mut number) = (self.budget.sorter(), 0u64);
        self.scan(&mut |record| {
            number += 1;
            let bucket = self.bucket(Fields(record), key, buckets) as u32;
            sorter.push_parts(&[&bucket.to_be_bytes(), &number.to_be_bytes(), record])
        })?;
        let (mut sorted, mut records, mut starts) =
            (sorter.finish()?, Spool::new(&[])?, Vec::with_capacity(buckets + 1));
        while let Some((bucket, rest)) = sorted.next()?.and_then(<[u8]>::split_first_chunk) {
            starts.resize(u32::from_be_bytes(*bucket) as usize + 1, records.size());
            records.push(&rest[size_of::<u64>()..])?;
        }
        starts.resize(buckets + 1, records.size());
        Ok(Buckets::File { starts, records })
    }
}

#[inline]
fn columns_where<'f>(fields: impl Iterator<Item = &'f [u8]>, test: impl Fn(&[u8]) -> bool) -> Columns {
    (0..Columns::BITS).zip(fields).map(|(column, field)| Columns::from(test(field)) << column).sum()
}
