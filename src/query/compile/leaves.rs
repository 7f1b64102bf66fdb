//! What is kept of the input: one leaf for each distinct triple pattern.

use spargebra::algebra::GraphPattern;
use spargebra::term::Variable;

use super::{Compiler, Scope, canonical};
use crate::query::plan::{Formula, Leaf, Operand, PREDICATE, Plan, Scan, Slot, Want};

/// A scan whose columns are not yet known, since that takes the whole query.
pub(super) struct Draft {
    pattern: Vec<Operand>,
    wants: Vec<Want>,
    filters: Vec<Formula>,
    keys: Vec<(Slot, Formula)>,
    is_set: bool,
    lists_graphs: bool,
}

impl Compiler {
    /// A triple pattern in the active graph. `predicates` narrows a predicate that is a variable.
    pub(super) fn scan(
        &mut self,
        triple: [Operand; 3],
        predicates: Want,
        filters: Vec<Formula>,
        scope: &Scope<'_>,
    ) -> Plan {
        let pattern: Vec<_> = triple.into_iter().chain(scope.graph.clone()).collect();
        let want = |(position, operand): (usize, &Operand)| match operand {
            Operand::Term(term) => Want::Term(term.clone()),
            Operand::Slot(_) => match pattern[..position].iter().position(|earlier| earlier == operand) {
                Some(earlier) => Want::SameAs(earlier),
                None if position == PREDICATE => predicates.clone(),
                None => Want::Any,
            },
        };
        let wants = pattern.iter().enumerate().map(want).collect();
        self.drafts.push(Draft {
            pattern,
            wants,
            filters,
            keys: Vec::new(),
            is_set: scope.is_set,
            lists_graphs: false,
        });
        Plan::Scan(self.drafts.len() - 1)
    }

    /// If `sibling`, which the last scan is joined with, is a VALUES clause, keeps only the terms that it lists.
    pub(super) fn restrict_last_scan(&mut self, sibling: &GraphPattern, triple: &[Option<&Variable>; 3]) {
        let (GraphPattern::Values { variables, bindings }, Some(draft)) = (sibling, self.drafts.last_mut()) else {
            return;
        };
        for (want, variable) in draft.wants.iter_mut().zip(triple).filter(|(want, _)| **want == Want::Any) {
            let column = variables.iter().position(|listed| Some(listed) == *variable);
            let terms = |column: usize| bindings.iter().map(|row| row[column].clone().map(canonical)).collect();
            if let Some(mut terms) = column.and_then::<Vec<_>, _>(terms) {
                terms.sort_unstable();
                terms.dedup();
                *want = Want::OneOf(terms);
            }
        }
    }

    /// Makes a scan bind `slot` to the equality key of `formula`.
    pub(super) fn add_key(&mut self, scan: usize, slot: Slot, formula: Formula) {
        self.drafts[scan].keys.push((slot, formula));
    }

    fn wildcard(&mut self) -> Operand {
        let slot = self.hidden();
        self.uses[slot] = 1;
        Operand::Slot(slot)
    }

    /// Matches the name of each named graph against `graph`.
    pub(super) fn graph_names(&mut self, graph: Operand) -> Plan {
        let triple = [(); 3].map(|()| self.wildcard());
        let plan = self.scan(triple, Want::Any, vec![], &Scope { graph: Some(graph), ..Scope::default() });
        self.drafts.last_mut().expect("just added").lists_graphs = true;
        plan
    }

    /// Binds `slot` to each subject and object of the active graph, some of them twice.
    pub(super) fn nodes(&mut self, slot: Slot, scope: &Scope<'_>) -> Plan {
        let (node, predicate, other) = (Operand::Slot(slot), self.wildcard(), self.wildcard());
        let triples = [[node.clone(), predicate.clone(), other.clone()], [other, predicate, node]];
        Plan::Union(triples.map(|triple| self.scan(triple, Want::Any, vec![], scope)).into())
    }

    pub(super) fn leaves(&mut self) -> (Vec<Leaf>, Vec<Scan>) {
        let (mut leaves, mut scans) = (Vec::<Leaf>::new(), Vec::new());
        for Draft { pattern, wants, filters, keys, is_set, lists_graphs } in std::mem::take(&mut self.drafts) {
            let is_open = |position: &usize| !matches!(wants[*position], Want::Term(_) | Want::SameAs(_));
            let is_used = |position: &usize| pattern[*position].slot().is_some_and(|slot| self.uses[slot] > 1);
            let (columns, mut counted): (Vec<_>, Vec<_>) = (0..wants.len()).filter(is_open).partition(is_used);
            // A negated path gives a pair of nodes once, however many predicates link them.
            counted.retain(|&position| !matches!(wants[position], Want::NoneOf(_)));
            if lists_graphs || (is_set && !self.is_volatile) {
                counted.clear();
            }
            let (key_slots, keys): (Vec<_>, _) = keys.into_iter().unzip();
            let slots = columns.iter().filter_map(|&position| pattern[position].slot()).chain(key_slots).collect();
            let leaf = Leaf { wants, filters, columns, keys, counted, lists_graphs };
            let known = leaves.iter().position(|known| is_same(known, &leaf));
            scans.push(Scan { leaf: known.unwrap_or(leaves.len()), slots, pattern });
            leaves.extend(known.is_none().then_some(leaf));
        }
        (leaves, scans)
    }
}

fn is_same(a: &Leaf, b: &Leaf) -> bool {
    [a, b].iter().all(|leaf| leaf.filters.is_empty() && leaf.keys.is_empty())
        && (&a.wants, &a.columns, &a.counted, a.lists_graphs) == (&b.wants, &b.columns, &b.counted, b.lists_graphs)
}
