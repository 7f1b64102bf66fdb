//! A program in words.

use std::fmt::Write;

use super::plan::{Formula, GRAPH, Operand, PREDICATE, Plan, Program, Reading, Slot, Want};

/// Describes `program`. Variables other than the `written` ones were made up, and are shown by number.
pub(super) fn explain(program: &Program, written: &[String]) -> String {
    let mut explainer = Explainer { program, written, text: String::new() };
    explainer.text.push_str(match program.reading {
        Reading::Stream if program.may_stop_early => "Streams, and stops reading when it has enough rows.\n",
        Reading::Stream => "Streams: no table of triples is kept.\n",
        Reading::Until(_) => "Keeps the matching triples, and stops reading when they give enough rows.\n",
        Reading::Whole => "Keeps the matching triples, and runs when the input ends.\n",
    });
    explainer.plan(&program.plan, 0);
    // The parser gives aggregates random names, which also occur inside the spelling of expressions.
    let made_up = program.names.iter().enumerate().filter(|(_, name)| !name.is_empty() && !written.contains(name));
    made_up.fold(explainer.text, |text, (slot, name)| text.replace(&format!("?{name}"), &format!("?_{slot}")))
}

struct Explainer<'a> {
    program: &'a Program,
    written: &'a [String],
    text: String,
}

impl Explainer<'_> {
    fn plan(&mut self, plan: &Plan, depth: usize) {
        let program = self.program;
        let texts = |formulas: &[Formula]| {
            formulas.iter().map(|formula| formula.text.as_str()).collect::<Vec<_>>().join(" && ")
        };
        let (label, inner): (String, Vec<&Plan>) = match plan {
            Plan::Unit => ("one empty row".into(), vec![]),
            Plan::Scan(number) => {
                let (scan, mut label) = (&program.scans[*number], "match".to_owned());
                let leaf = &program.leaves[scan.leaf];
                for (position, operand) in scan.pattern.iter().enumerate() {
                    let _ = match &leaf.wants[position] {
                        Want::NoneOf(terms) if position == PREDICATE => write!(label, " !({})", terms.join("|")),
                        _ => write!(label, "{} {}", if position == GRAPH { " in" } else { "" }, self.operand(operand)),
                    };
                }
                if !leaf.filters.is_empty() {
                    let _ = write!(label, " where {}", texts(&leaf.filters));
                }
                if !leaf.keys.is_empty() {
                    let _ = write!(label, ", keyed by {}", texts(&leaf.keys));
                }
                (format!("{label}, keeping {}", self.slots(&scan.slots)), vec![])
            }
            Plan::Derived(number) => ("table".into(), vec![&program.derived[*number].plan]),
            Plan::Values(slots, records) => (format!("{} values of {}", records.len(), self.slots(slots)), vec![]),
            Plan::Closure(closure) => {
                let times = match (closure.allows_zero, closure.allows_many) {
                    (true, true) => '*',
                    (true, false) => '?',
                    (false, _) => '+',
                };
                let [from, to] = closure.ends.each_ref().map(|end| self.operand(end));
                let label =
                    format!("path{times} from {from} to {to}, in steps between {}", self.slots(&closure.step_ends));
                (label, [&closure.step].into_iter().chain(&closure.nodes).collect())
            }
            Plan::Join(_, parts) => ("join by index, fewest rows first".into(), parts.iter().collect()),
            Plan::Union(branches) => ("union".into(), branches.iter().collect()),
            Plan::Optional(left, right) => ("optional".into(), vec![left, right]),
            Plan::Minus(left, right) => ("minus".into(), vec![left, &program.derived[*right].plan]),
            Plan::Filter(inner, conditions) => (format!("filter {}", texts(conditions)), vec![inner]),
            Plan::Extend(inner, bindings) => {
                let each = bindings.iter().map(|(slot, formula)| format!("{} as {}", formula.text, self.slot(*slot)));
                (format!("bind {}", each.collect::<Vec<_>>().join(", ")), vec![inner])
            }
            Plan::Graph { name, active, names, inner } => {
                let parts = [&**names, inner].into_iter().filter(|part| !matches!(part, Plan::Unit));
                (format!("graph {} as {}", self.slot(*active), self.slot(*name)), parts.collect())
            }
            Plan::Stream(inner) => ("stream".into(), vec![inner]),
            Plan::Project(inner, slots) => (format!("select {}", self.slots(slots)), vec![inner]),
            Plan::Distinct(inner, _) => ("distinct".into(), vec![inner]),
            Plan::Order(order) => {
                let keys = order
                    .keys
                    .iter()
                    .map(|(key, descends)| format!("{}{}", key.text, if *descends { " descending" } else { "" }));
                let top = order.top.map(|top| format!(", keeping the top {top}")).unwrap_or_default();
                (
                    format!(
                        "select {} in order of {}{top}",
                        self.slots(&order.slots),
                        keys.collect::<Vec<_>>().join(", ")
                    ),
                    vec![&order.inner],
                )
            }
            Plan::Group(inner, keys, aggregates) => {
                let each =
                    aggregates.iter().map(|aggregate| format!(", {} as {}", aggregate.text, self.slot(aggregate.slot)));
                (format!("group by {}{}", self.slots(keys), each.collect::<String>()), vec![inner])
            }
            Plan::Slice { inner, offset, limit } => (
                format!("offset {offset}{}", limit.map(|limit| format!(", limit {limit}")).unwrap_or_default()),
                vec![inner],
            ),
        };
        let _ = writeln!(self.text, "{:1$}{label}", "", 2 * depth);
        inner.into_iter().for_each(|plan| self.plan(plan, depth + 1));
    }

    fn slot(&self, slot: Slot) -> String {
        match &self.program.names[slot] {
            name if self.written.contains(name) => format!("?{name}"),
            _ => format!("?_{slot}"),
        }
    }

    fn slots(&self, slots: &[Slot]) -> String {
        if slots.is_empty() {
            "nothing".into()
        } else {
            slots.iter().map(|&slot| self.slot(slot)).collect::<Vec<_>>().join(" ")
        }
    }

    fn operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Term(term) => term.clone(),
            Operand::Slot(slot) => self.slot(*slot),
        }
    }
}
