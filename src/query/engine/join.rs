//! Joins. The part that promises the fewest rows goes first, given the tables' sizes and what is bound.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Emit, Engine, Matches};
use crate::query::flow::{Flow, Stop};
use crate::query::plan::{GRAPH, Operand, Plan, Row};

const REMEMBERED_ORDERS: usize = 256;
/// A guess at the rows of what cannot be counted beforehand.
const UNKNOWN_SIZE: f64 = 1e4;
/// Infinity is kept for what cannot run at all.
const LARGEST_SIZE: f64 = 1e30;

/// For each join, its order for each set of bound slots.
pub(super) struct Orders(Vec<RefCell<HashMap<Vec<bool>, Order>>>);

/// The indexes of a join's parts.
type Order = Rc<[usize]>;

impl Orders {
    pub(super) fn new(joins: usize) -> Self {
        Self((0..joins).map(|_| RefCell::default()).collect())
    }
}

impl Engine<'_, '_> {
    pub(super) fn join(&self, number: usize, parts: &[Plan], row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let bound: Vec<_> = row.iter().map(|term| !term.is_empty()).collect();
        let known = self.orders.0[number].borrow().get(&bound).cloned();
        let order = match known {
            Some(order) => order,
            None => {
                let order: Order = self.arrange(parts, &mut bound.clone())?.0.into();
                let mut orders = self.orders.0[number].borrow_mut();
                if orders.len() == REMEMBERED_ORDERS {
                    orders.clear();
                }
                orders.insert(bound, order.clone());
                order
            }
        };
        self.run_in_order(parts, &order, row, emit)
    }

    fn run_in_order(&self, parts: &[Plan], order: &[usize], row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        match order {
            [] => emit(row),
            [last] => self.run(&parts[*last], row, emit),
            [first, rest @ ..] => self.run(&parts[*first], row, &mut |row| self.run_in_order(parts, rest, row, emit)),
        }
    }

    /// A greedy order, and the rows that it is expected to give.
    fn arrange(&self, parts: &[Plan], bound: &mut Vec<bool>) -> Result<(Vec<usize>, f64), Stop> {
        let (mut order, mut size) = (Vec::new(), 1f64);
        let mut left: Vec<_> = (0..parts.len()).collect();
        while !left.is_empty() {
            let mut choices = Vec::new();
            for (place, &part) in left.iter().enumerate() {
                self.session.tick()?;
                let mut after = bound.clone();
                choices.push((self.estimate(&parts[part], &mut after)?, place, after));
            }
            let (rows, place, after) = choices.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a part is left");
            order.push(left.remove(place));
            (*bound, size) = (after, times(size, rows));
        }
        Ok((order, size))
    }

    /// The rows that `plan` is expected to give for one row. Marks the slots that it binds.
    fn estimate(&self, plan: &Plan, bound: &mut Vec<bool>) -> Result<f64, Stop> {
        Ok(match plan {
            // The input can be read only once, so a stream must be the outermost loop.
            Plan::Stream(_) if matches!(self.matches, Matches::Stream(_)) => -1.0,
            Plan::Unit => 1.0,
            Plan::Scan(number) => {
                let scan = &self.program.scans[*number];
                let rows = match self.matches {
                    Matches::Tables(tables) => tables[scan.leaf].len() as f64,
                    Matches::Stream(_) => UNKNOWN_SIZE,
                };
                // What is left of a table's size, as a power, once a position is known.
                let power = |(position, operand): (usize, &Operand)| match operand.slot() {
                    Some(slot) if bound[slot] => [0.02, 0.9, 0.3, 0.5][position.min(GRAPH)],
                    _ => 1.0,
                };
                let is_test = !scan.slots.is_empty() && scan.slots.iter().all(|&slot| bound[slot]);
                let keys = &scan.slots[self.program.leaves[scan.leaf].columns.len()..];
                let key_power = if keys.iter().any(|&slot| bound[slot]) { 0.3 } else { 1.0 };
                let rows = rows.powf(key_power * scan.pattern.iter().enumerate().map(power).product::<f64>());
                scan.slots.iter().for_each(|&slot| bound[slot] = true);
                if is_test { rows / (rows + 1.0) } else { rows }
            }
            Plan::Derived(number) => {
                let derived = &self.program.derived[*number];
                let rows = if derived.graph.is_none() { self.table(*number, &[])?.len() as f64 } else { UNKNOWN_SIZE };
                let is_keyed = derived.slots.iter().any(|&slot| bound[slot]);
                derived.slots.iter().for_each(|&slot| bound[slot] = true);
                if is_keyed { rows.powf(0.2) } else { rows }
            }
            Plan::Closure(closure) => {
                let is_known = |end: &Operand| end.slot().is_none_or(|slot| bound[slot]);
                let rows = match closure.ends.iter().filter(|end| is_known(end)).count() {
                    0 if closure.allows_zero && closure.nodes.is_none() => f64::INFINITY,
                    0 if closure.allows_zero => LARGEST_SIZE,
                    0 => times(self.estimate(&closure.step, &mut bound.clone())?.min(LARGEST_SIZE), 10.0),
                    _ => 10.0,
                };
                closure.ends.iter().filter_map(Operand::slot).for_each(|slot| bound[slot] = true);
                rows
            }
            Plan::Join(_, parts) => self.arrange(parts, bound)?.1,
            Plan::Union(branches) => {
                let (mut rows, mut common) = (0.0, vec![true; bound.len()]);
                for branch in branches {
                    let mut after = bound.clone();
                    rows += self.estimate(branch, &mut after)?;
                    common.iter_mut().zip(after).for_each(|(common, is_bound)| *common &= is_bound);
                }
                *bound = common;
                rows
            }
            Plan::Graph { name, active, inner, .. } => {
                bound[*active] = bound[*name];
                let rows = self.estimate(inner, bound)?;
                bound[*name] = true;
                rows
            }
            Plan::Extend(inner, bindings) => {
                let rows = self.estimate(inner, bound)?;
                bindings.iter().for_each(|(slot, _)| bound[*slot] = true);
                rows
            }
            Plan::Optional(inner, _) | Plan::Minus(inner, _) | Plan::Filter(inner, _) | Plan::Stream(inner) => {
                self.estimate(inner, bound)?
            }
            _ => UNKNOWN_SIZE,
        })
    }
}

fn times(a: f64, b: f64) -> f64 {
    if a.is_infinite() || b.is_infinite() { f64::INFINITY } else { (a * b).min(LARGEST_SIZE) }
}
