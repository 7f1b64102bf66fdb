//! Paths with `?`, `*` and `+`: a breadth-first search from whichever end is known.

use super::row::bind;
use super::{Emit, Engine};
use crate::query::flow::{Flow, Stop};
use crate::query::plan::{Closure, Row};
use crate::query::store::record::{Fields, push_field};
use crate::query::store::{Distinct, Seen};

const ADVICE: &str = "a property path reaches more nodes than fit; raise --memory, or narrow the path";

type TakeNode<'t> = dyn FnMut(&[u8]) -> Flow + 't;

impl Engine<'_, '_> {
    pub(super) fn closure(&self, closure: &Closure, row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let [from, to] = &closure.ends;
        let start_slot = &closure.step_ends[..1];
        let mut from_start = |start: &[u8], row: &Row<'_>| self.search_from(closure, 0, start, row, emit);
        if from.of(row).is_empty() && to.of(row).is_empty() {
            let from = from.slot().expect("a constant is never empty");
            let mut try_start =
                |start: &[u8]| bind(row, &[from], [start].into_iter(), &mut |row| from_start(start, row));
            let mut starts = Distinct::new(&self.session.budget);
            self.run(closure.nodes.as_ref().unwrap_or(&closure.step), row, &mut |found| {
                let start = found[start_slot[0]];
                if starts.admit(self.session.prints.of(start), start)? { try_start(start) } else { Ok(()) }
            })?;
            return starts.finish(&mut try_start);
        }

        let side = usize::from(from.of(row).is_empty());
        let start = closure.ends[side].of(row);
        if let Some(nodes) = &closure.nodes {
            // Between two variables, a path of no steps matches only the nodes of the graph.
            let mut is_node = false;
            bind(row, start_slot, [start].into_iter(), &mut |row| {
                self.has_solution(nodes, row).map(|has| is_node = has)
            })?;
            if !is_node {
                return Ok(());
            }
        }
        self.search_from(closure, side, start, row, emit)
    }

    /// Emits the solutions that have `start` at the end with the index `side`.
    fn search_from(&self, closure: &Closure, side: usize, start: &[u8], row: &Row<'_>, emit: &mut Emit<'_>) -> Flow {
        let other = &closure.ends[1 - side];
        match (other.of(row), other.slot()) {
            ([], Some(slot)) => {
                self.reach(closure, side, start, row, &mut |node| bind(row, &[slot], [node].into_iter(), emit))
            }
            (goal, _) => {
                let mut is_goal = |node: &[u8]| if node == goal { Err(Stop::Enough) } else { Ok(()) };
                if Stop::was_enough(self.reach(closure, side, start, row, &mut is_goal))? { emit(row) } else { Ok(()) }
            }
        }
    }

    /// Lends each node that can be reached from `start`, once.
    fn reach(&self, closure: &Closure, side: usize, start: &[u8], row: &Row<'_>, take: &mut TakeNode<'_>) -> Flow {
        let (near, far) = (closure.step_ends[side], closure.step_ends[1 - side]);
        let (mut seen, mut share) = (Seen::default(), self.session.budget.share());
        if closure.allows_zero {
            seen.insert(self.session.prints.of(start));
            take(start)?;
        }
        let (mut level, mut next) = (Vec::new(), Vec::new());
        push_field(&mut level, start);
        while !level.is_empty() {
            for node in Fields(&level) {
                bind(row, &[near], [node].into_iter(), &mut |row| {
                    self.run(&closure.step, row, &mut |found| {
                        share.demand(seen.next_size() + level.capacity() + next.capacity(), ADVICE)?;
                        if !seen.insert(self.session.prints.of(found[far])) {
                            return Ok(());
                        }
                        if closure.allows_many {
                            push_field(&mut next, found[far]);
                        }
                        take(found[far])
                    })
                })?;
            }
            level.clear();
            std::mem::swap(&mut level, &mut next);
        }
        Ok(())
    }
}
