//! GROUP BY. Groups are kept in a hash table while they fit; the rows of later ones are sorted.
//!
//! A row becomes *items*: the group's key, a number, and terms. Item 0 has a term for each plain
//! aggregate. Item N has the term for aggregate N, counted from 1, if that is DISTINCT.

use std::hash::BuildHasher;
use std::io;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::aggregate::Accumulator;
use super::row::bind_record;
use super::{Emit, Engine};
use crate::query::flow::Flow;
use crate::query::plan::{Aggregate, Argument, Plan, Row, SetFunction, Slot};
use crate::query::store::record::{Fields, push_field, push_number, set_record, take_number};
use crate::query::store::{Budget, Distinct, Share};
use crate::spill::Sorter;

const ADVICE: &str =
    "the values of an aggregate such as GROUP_CONCAT do not fit; raise --memory, or make smaller groups";
/// A group's place in the hash table, allowing for growth.
const GROUP_OVERHEAD: usize = 64;
const WAITING_BYTES: usize = 4 << 10;

impl Engine<'_, '_> {
    pub(super) fn group(
        &self,
        inner: &Plan,
        keys: &[Slot],
        aggregates: &[Aggregate],
        row: &Row<'_>,
        emit: &mut Emit<'_>,
    ) -> Flow {
        let mut groups = Groups::new(&self.session.budget, aggregates, keys.is_empty());
        let mut distinct = Distinct::new(&self.session.budget);
        let mut waiting = Waiting::default();
        let (mut key, mut item, mut buffer) = (Vec::new(), Vec::new(), Vec::new());
        let has_plain_item = aggregates.is_empty() || aggregates.iter().any(|aggregate| !aggregate.is_distinct);
        self.run(inner, row, &mut |row| {
            set_record(&mut key, row, keys);
            let mut push_argument = |item: &mut Vec<u8>, aggregate: &Aggregate| match &aggregate.argument {
                Argument::Expression(expression) => push_field(item, expression.term(row, self, &mut buffer)),
                Argument::Solution(slots) => {
                    set_record(&mut buffer, row, slots);
                    buffer.push(b'*');
                    push_field(item, &buffer);
                }
            };
            if has_plain_item {
                item.clear();
                item.push(0);
                aggregates
                    .iter()
                    .filter(|it| !it.is_distinct)
                    .for_each(|aggregate| push_argument(&mut item, aggregate));
                groups.add(&key, &item)?;
            }
            for (aggregate, number) in aggregates.iter().zip(1..).filter(|(aggregate, _)| aggregate.is_distinct) {
                item.clear();
                push_field(&mut item, &key);
                push_number(&mut item, number);
                push_argument(&mut item, aggregate);
                if waiting.push(self.session.prints.of(&item), &item) {
                    waiting.release(&mut distinct, &mut groups)?;
                }
            }
            self.check()
        })?;
        waiting.release(&mut distinct, &mut groups)?;
        distinct.finish(&mut |record| self.session.tick().and_then(|()| Ok(groups.add_keyed(record)?)))?;

        let slots: Vec<_> = keys.iter().copied().chain(aggregates.iter().map(|aggregate| aggregate.slot)).collect();
        groups.finish(&mut |key, accumulators| {
            self.session.tick()?;
            key.clone_into(&mut item);
            for (accumulator, aggregate) in accumulators.iter().zip(aggregates) {
                buffer.clear();
                accumulator.push_result(&aggregate.function, &mut buffer);
                push_field(&mut item, &buffer);
            }
            bind_record(row, &slots, &item, emit)
        })
    }
}

/// Keyed items of DISTINCT aggregates, gathered so that their fingerprints can be looked up together.
#[derive(Default)]
struct Waiting {
    prints: Vec<u128>,
    items: Vec<u8>,
}

impl Waiting {
    /// Says whether it is time to release them.
    #[inline]
    fn push(&mut self, print: u128, item: &[u8]) -> bool {
        self.prints.push(print);
        push_field(&mut self.items, item);
        self.items.len() >= WAITING_BYTES
    }

    fn release(&mut self, distinct: &mut Distinct<'_>, groups: &mut Groups<'_>) -> io::Result<()> {
        distinct.expect(&self.prints);
        for (print, item) in self.prints.drain(..).zip(Fields(&self.items)) {
            if distinct.admit(print, item)? {
                groups.add_keyed(item)?;
            }
        }
        self.items.clear();
        Ok(())
    }
}

struct Groups<'a> {
    budget: &'a Budget,
    aggregates: &'a [Aggregate],
    hasher: RandomState,
    /// Each group's number, and where its key is in `keys`.
    table: HashTable<(usize, usize)>,
    keys: Vec<u8>,
    accumulators: Vec<Accumulator>,
    bytes: usize,
    share: Share<'a>,
    is_full: bool,
    /// Key, number and item, for the groups that are not in the table.
    overflow: Option<(Sorter, Share<'a>)>,
    overflowed: u64,
    scratch: Vec<u8>,
}

impl<'a> Groups<'a> {
    /// Without keys there is exactly one group, even if there are no rows.
    fn new(budget: &'a Budget, aggregates: &'a [Aggregate], is_single: bool) -> Self {
        let mut groups = Self {
            budget,
            aggregates,
            hasher: RandomState::default(),
            table: HashTable::new(),
            keys: Vec::new(),
            accumulators: Vec::new(),
            bytes: 0,
            share: budget.share(),
            // Concatenations grow with their groups, so only one at a time is sure to fit.
            is_full: aggregates.iter().any(|aggregate| matches!(aggregate.function, SetFunction::Concat(_))),
            overflow: None,
            overflowed: 0,
            scratch: Vec::new(),
        };
        if is_single {
            groups.insert(&[]);
        }
        groups
    }

    fn insert(&mut self, key: &[u8]) -> usize {
        let (number, start) = (self.table.len(), self.keys.len());
        push_field(&mut self.keys, key);
        let Self { hasher, keys, .. } = self;
        self.table
            .insert_unique(hasher.hash_one(key), (number, start), |&(_, start)| hasher.hash_one(key_at(keys, start)));
        self.accumulators.extend(self.aggregates.iter().map(|aggregate| Accumulator::new(&aggregate.function)));
        number
    }

    /// Adds an item that follows its key.
    #[inline]
    fn add_keyed(&mut self, record: &[u8]) -> io::Result<()> {
        let mut rest = Fields(record);
        let key = rest.next().unwrap_or_default();
        self.add(key, rest.0)
    }

    #[inline]
    fn add(&mut self, key: &[u8], item: &[u8]) -> io::Result<()> {
        let width = self.aggregates.len();
        let number = match self.table.find(self.hasher.hash_one(key), |&(_, start)| key_at(&self.keys, start) == key) {
            Some(&(number, _)) => number,
            None => {
                let bytes = self.bytes + key.len() + GROUP_OVERHEAD + width * size_of::<Accumulator>();
                self.is_full = self.is_full || !self.share.ask(bytes);
                if self.is_full {
                    self.overflowed += 1;
                    self.scratch.clear();
                    push_field(&mut self.scratch, key);
                    let (sorter, _) = self.overflow.get_or_insert_with(|| self.budget.sorter());
                    return sorter.push_parts(&[&self.scratch, &self.overflowed.to_be_bytes(), item]);
                }
                self.bytes = bytes;
                self.insert(key)
            }
        };
        let accumulators = &mut self.accumulators[number * width..][..width];
        accumulate(self.aggregates, accumulators, item, &mut self.bytes, &mut self.scratch);
        self.share.demand(self.bytes, ADVICE)
    }

    fn finish(self, take: &mut dyn FnMut(&[u8], &[Accumulator]) -> Flow) -> Flow {
        let Self { aggregates, table, keys, accumulators, mut share, overflow, mut scratch, .. } = self;
        drop(table);
        for (number, key) in Fields(&keys).enumerate() {
            take(key, &accumulators[number * aggregates.len()..][..aggregates.len()])?;
        }
        drop((keys, accumulators));
        share.set(0);

        let Some((sorter, _share)) = overflow else { return Ok(()) };
        let (mut sorted, mut key, mut accumulators) = (sorter.finish()?, Vec::new(), Vec::new());
        sorted.next()?;
        while let Some(first) = sorted.current() {
            key_at(first, 0).clone_into(&mut key);
            accumulators.clear();
            accumulators.extend(aggregates.iter().map(|aggregate| Accumulator::new(&aggregate.function)));
            let mut bytes = 0;
            while let Some(mut rest) = sorted.current().map(Fields)
                && rest.next() == Some(&key)
            {
                accumulate(aggregates, &mut accumulators, &rest.0[size_of::<u64>()..], &mut bytes, &mut scratch);
                share.demand(bytes, ADVICE)?;
                sorted.next()?;
            }
            take(&key, &accumulators)?;
        }
        Ok(())
    }
}

#[inline]
fn key_at(keys: &[u8], start: usize) -> &[u8] {
    Fields(&keys[start..]).next().unwrap_or_default()
}

/// Adds an item to a group, and keeps `bytes` in step with what the group holds.
#[inline]
fn accumulate(
    aggregates: &[Aggregate],
    group: &mut [Accumulator],
    mut item: &[u8],
    bytes: &mut usize,
    scratch: &mut Vec<u8>,
) {
    let wanted = take_number(&mut item).unwrap_or_default();
    let mut terms = Fields(item);
    for ((aggregate, accumulator), number) in aggregates.iter().zip(group).zip(1..) {
        if wanted == if aggregate.is_distinct { number } else { 0 } {
            *bytes -= accumulator.held();
            accumulator.add(&aggregate.function, terms.next().unwrap_or_default(), scratch);
            *bytes += accumulator.held();
        }
    }
}
