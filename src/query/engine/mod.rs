//! Runs a plan. Each operator pushes its rows to the next, and every join is a look-up in a table.

mod aggregate;
mod closure;
mod group;
mod join;
mod order;
mod row;
mod session;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

pub(super) use session::Session;

use self::join::Orders;
use self::row::{agrees, bind, bind_record};
use super::expression::Context;
use super::flow::{Flow, Stop};
use super::plan::{Formula, Plan, Program, Row, Slot};
use super::store::record::{Fields, set_record};
use super::store::{Distinct, Table};

/// Takes rows.
pub(super) type Emit<'e> = dyn FnMut(&Row<'_>) -> Flow + 'e;
/// Takes the number of a leaf and a record that it has not had before.
pub(super) type TakeMatch<'e> = dyn FnMut(usize, &[u8]) -> Flow + 'e;

/// Where the matches of the leaves are.
#[derive(Clone, Copy)]
pub(super) enum Matches<'e, 'b> {
    Tables(&'e [Table<'b>]),
    /// Reads the input when it is called, which is once.
    Stream(&'e dyn Fn(&mut TakeMatch<'_>) -> Flow),
}

/// A derived table, and the graph that it was made for.
type Made<'b> = Option<(Vec<u8>, Rc<Table<'b>>)>;

pub(super) struct Engine<'e, 'b> {
    program: &'e Program,
    session: &'b Session,
    matches: Matches<'e, 'b>,
    /// In a stream, the leaf and the record that are passing through.
    passing: RefCell<(usize, Vec<u8>)>,
    derived: Vec<RefCell<Made<'b>>>,
    orders: Orders,
    /// What went wrong inside an expression, which has no way to say so.
    failure: RefCell<Option<io::Error>>,
}

impl<'e, 'b> Engine<'e, 'b> {
    pub(super) fn new(program: &'e Program, session: &'b Session, matches: Matches<'e, 'b>) -> Self {
        Self {
            program,
            session,
            matches,
            passing: RefCell::default(),
            derived: program.derived.iter().map(|_| RefCell::default()).collect(),
            orders: Orders::new(program.joins),
            failure: RefCell::default(),
        }
    }

    /// Emits the query's solutions.
    pub(super) fn solve(&self, emit: &mut Emit<'_>) -> Flow {
        self.run(&self.program.plan, &self.empty_row(), emit)
    }

    fn empty_row<'a>(&self) -> Vec<&'a [u8]> {
        vec![&[]; self.program.names.len()]
    }

    fn run(&self, plan: &Plan, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        match plan {
            Plan::Unit => emit(row),
            Plan::Scan(number) => self.scan(*number, row, emit),
            Plan::Derived(number) => {
                self.look_up(&*self.table(*number, row)?, &self.program.derived[*number].slots, row, emit)
            }
            Plan::Values(slots, records) => records.iter().try_for_each(|record| bind_record(row, slots, record, emit)),
            Plan::Closure(closure) => self.closure(closure, row, emit),
            Plan::Join(number, parts) => self.join(*number, parts, row, emit),
            Plan::Union(branches) => branches.iter().try_for_each(|branch| self.run(branch, row, emit)),
            Plan::Optional(left, right) => self.run(left, row, &mut |row| self.optional(right, row, emit)),
            Plan::Minus(left, right) => {
                self.run(left, row, &mut |row| if self.is_subtracted(*right, row)? { Ok(()) } else { emit(row) })
            }
            Plan::Filter(inner, conditions) => self.run(inner, row, &mut |row| {
                let holds = conditions.iter().all(|condition| condition.expression.test(row, self) == Some(true));
                self.check()?;
                if holds { emit(row) } else { Ok(()) }
            }),
            Plan::Extend(inner, bindings) => {
                let mut buffers = vec![Vec::new(); bindings.len()];
                self.run(inner, row, &mut |row| {
                    self.session.start_solution();
                    self.extend(bindings, &mut buffers, row, emit)
                })
            }
            Plan::Graph { name, active, names, inner } => bind(row, &[*active], [row[*name]].into_iter(), &mut |row| {
                self.run(names, row, &mut |row| {
                    self.run(inner, row, &mut |row| bind(row, &[*name], [row[*active]].into_iter(), emit))
                })
            }),
            Plan::Stream(inner) => self.stream(inner, row, emit),
            Plan::Project(inner, slots) => {
                self.run(inner, row, &mut |found| bind(row, slots, slots.iter().map(|&slot| found[slot]), emit))
            }
            Plan::Distinct(inner, slots) => self.distinct(inner, slots, row, emit),
            Plan::Order(order) => self.order(order, row, emit),
            Plan::Group(inner, keys, aggregates) => self.group(inner, keys, aggregates, row, emit),
            Plan::Slice { inner, offset, limit } => self.slice(inner, *offset, *limit, row, emit),
        }
    }

    fn scan(&self, number: usize, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let scan = &self.program.scans[number];
        match self.matches {
            Matches::Tables(tables) => self.look_up(&tables[scan.leaf], &scan.slots, row, emit),
            Matches::Stream(_) => match &*self.passing.borrow() {
                (leaf, record) if *leaf == scan.leaf => bind_record(row, &scan.slots, record, emit),
                _ => Ok(()),
            },
        }
    }

    fn stream(&self, inner: &Plan, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let Matches::Stream(read) = self.matches else { return self.run(inner, row, emit) };
        if let Plan::Scan(number) = inner {
            let slots = &self.program.scans[*number].slots;
            return read(&mut |_, record| bind_record(row, slots, record, emit));
        }
        read(&mut |leaf, record| {
            let mut passing = self.passing.borrow_mut();
            passing.0 = leaf;
            record.clone_into(&mut passing.1);
            drop(passing);
            self.run(inner, row, emit)
        })
    }

    fn look_up(&self, table: &Table<'b>, slots: &[Slot], row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        table.candidates(slots.iter().map(|&slot| row[slot]), &mut |record| {
            self.session.tick()?;
            bind_record(row, slots, record, emit)
        })
    }

    /// A derived table for the graph that is active in `row`.
    fn table(&self, number: usize, row: &Row<'_>) -> Result<Rc<Table<'b>>, Stop> {
        let derived = &self.program.derived[number];
        let graph = derived.graph.map_or(&[][..], |slot| row[slot]);
        if let Some((_, table)) = self.derived[number].borrow().as_ref().filter(|(known, _)| known == graph) {
            return Ok(table.clone());
        }
        self.derived[number].take();
        let (mut table, mut record, mut start) = (Table::new(&self.session.budget), Vec::new(), self.empty_row());
        derived.graph.inspect(|&slot| start[slot] = graph);
        self.run(&derived.plan, &start, &mut |row| {
            set_record(&mut record, row, &derived.slots);
            Ok(table.push_sparse(&record)?)
        })?;
        Ok(self.derived[number].borrow_mut().insert((graph.to_vec(), Rc::new(table))).1.clone())
    }

    fn optional(&self, plan: &Plan, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let mut has_matched = false;
        self.run(plan, row, &mut |row| {
            has_matched = true;
            emit(row)
        })?;
        if has_matched { Ok(()) } else { emit(row) }
    }

    /// Whether a row of the table agrees with `row` and shares a variable with it.
    fn is_subtracted(&self, number: usize, row: &Row<'_>) -> Result<bool, Stop> {
        let slots = &self.program.derived[number].slots;
        let wanted = slots.iter().map(|&slot| row[slot]);
        if wanted.clone().all(<[u8]>::is_empty) {
            return Ok(false);
        }
        Stop::was_enough(self.table(number, row)?.candidates(wanted.clone(), &mut |record| {
            self.session.tick()?;
            let shares = wanted.clone().zip(Fields(record)).any(|(own, other)| !own.is_empty() && !other.is_empty());
            if shares && agrees(row, slots, Fields(record)) { Err(Stop::Enough) } else { Ok(()) }
        }))
    }

    fn extend(
        &self,
        bindings: &[(Slot, Formula)],
        buffers: &mut [Vec<u8>],
        row: &Row<'_>,
        emit: &mut Emit<'_>,
    ) -> Flow {
        let ([(slot, formula), bindings @ ..], [buffer, buffers @ ..]) = (bindings, buffers) else { return emit(row) };
        let term = formula.expression.term(row, self, buffer);
        self.check()?;
        bind(row, &[*slot], [term].into_iter(), &mut |row| self.extend(bindings, buffers, row, emit))
    }

    fn distinct(&self, inner: &Plan, slots: &[Slot], row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let (mut distinct, mut record) = (Distinct::new(&self.session.budget), Vec::new());
        self.run(inner, row, &mut |row| {
            set_record(&mut record, row, slots);
            if distinct.admit(self.session.prints.of(&record), &record)? { emit(row) } else { Ok(()) }
        })?;
        distinct.finish(&mut |record| self.session.tick().and_then(|()| bind_record(row, slots, record, emit)))
    }

    fn slice(&self, inner: &Plan, mut offset: usize, limit: Option<usize>, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let mut left = limit.unwrap_or(usize::MAX);
        if left == 0 {
            return Ok(());
        }
        let outcome = self.run(inner, row, &mut |row| {
            if offset > 0 {
                offset -= 1;
                return Ok(());
            }
            emit(row)?;
            left -= 1;
            if left == 0 { Err(Stop::Enough) } else { Ok(()) }
        });
        match outcome {
            Err(Stop::Enough) if left == 0 => Ok(()),
            outcome => outcome,
        }
    }

    fn has_solution(&self, plan: &Plan, row: &Row<'_>) -> Result<bool, Stop> {
        Stop::was_enough(self.run(plan, row, &mut |_| Err(Stop::Enough)))
    }

    /// Must follow the evaluation of an expression.
    #[inline]
    fn check(&self) -> Flow {
        self.failure.take().map_or(Ok(()), |error| Err(Stop::Failed(error)))
    }
}

impl Context for Engine<'_, '_> {
    fn exists(&self, plan: &Plan, row: &Row<'_>) -> Option<bool> {
        let outcome = self.has_solution(plan, row);
        if let Err(Stop::Failed(error)) = outcome {
            self.failure.replace(Some(error));
            return None;
        }
        outcome.ok()
    }

    fn blank_node(&self, name: Option<&str>) -> Option<String> {
        Some(self.session.blank_node(name))
    }

    fn now(&self) -> Option<&str> {
        Some(self.session.now())
    }

    fn afford(&self, bytes: usize) -> Option<()> {
        self.session.check_string(bytes).map_err(|error| self.failure.replace(Some(error))).ok()
    }
}
