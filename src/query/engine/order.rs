//! ORDER BY: the best rows in a heap under a LIMIT, and otherwise the sorter. Ties keep their order.

use std::collections::BinaryHeap;

use super::row::bind_record;
use super::{Emit, Engine};
use crate::query::expression::push_sort_key;
use crate::query::flow::Flow;
use crate::query::plan::{Order, Row};
use crate::query::store::record::push_field;

/// Beyond this many rows, the sorter is faster than a heap.
const LARGEST_HEAP: usize = 100_000;
/// What the allocator and the heap add to each entry.
const ENTRY_OVERHEAD: usize = 72;

impl Engine<'_, '_> {
    pub(super) fn order(&self, order: &Order, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let budget = &self.session.budget;
        let mut top = order.top.filter(|&top| top <= LARGEST_HEAP);
        let (mut heap, mut heap_bytes, mut share) = (BinaryHeap::<Box<[u8]>>::new(), 0, budget.share());
        // An entry is the keys, the row's number, its record, and where that starts.
        let (mut sorter, mut entry, mut number) = (None, Vec::new(), 0u64);
        self.run(&order.inner, row, &mut |row| {
            entry.clear();
            for (key, descends) in &order.keys {
                let start = entry.len();
                push_sort_key(&mut entry, key.expression.evaluate(row, self).as_ref());
                if *descends {
                    entry[start..].iter_mut().for_each(|byte| *byte = !*byte);
                }
            }
            self.check()?;
            number += 1;
            entry.extend(number.to_be_bytes());
            if top == Some(heap.len()) {
                if heap.peek().is_none_or(|worst| **worst < *entry) {
                    return Ok(());
                }
                heap_bytes -= heap.pop().map_or(0, |worst| worst.len() + ENTRY_OVERHEAD);
            }
            let start = entry.len() as u32;
            order.slots.iter().for_each(|&slot| push_field(&mut entry, row[slot]));
            entry.extend(start.to_le_bytes());

            heap_bytes += entry.len() + ENTRY_OVERHEAD;
            if top.is_some() && share.ask(heap_bytes) {
                heap.push(entry.as_slice().into());
                return Ok(());
            }
            let (sorter, _) = sorter.get_or_insert_with(|| budget.sorter());
            if top.take().is_some() {
                std::mem::take(&mut heap).into_iter().try_for_each(|entry| sorter.push(&entry))?;
                share.set(0);
            }
            Ok(sorter.push(&entry)?)
        })?;

        let mut emit_entry = |entry: &[u8]| {
            self.session.tick()?;
            let (rest, start) = entry.split_last_chunk().expect("an entry ends with an offset");
            bind_record(row, &order.slots, &rest[u32::from_le_bytes(*start) as usize..], emit)
        };
        let Some((sorter, _share)) = sorter else {
            return heap.into_sorted_vec().iter().try_for_each(|entry| emit_entry(entry));
        };
        let mut sorted = sorter.finish()?;
        while let Some(entry) = sorted.next()? {
            emit_entry(entry)?;
        }
        Ok(())
    }
}
