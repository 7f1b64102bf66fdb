//! Joins of triple patterns, paths and other patterns.

use spargebra::algebra::{Expression, GraphPattern, PropertyPathExpression as Path};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern, Variable};

use super::pattern::Conditions;
use super::variables::{Mentions, may_be_empty, possible};
use super::{Compiled, Compiler, Scope, canonical};
use crate::query::plan::{Closure, Operand, Plan, Want};

/// The variable in each position of a triple pattern.
pub(super) type TripleVariables<'q> = [Option<&'q Variable>; 3];

enum Part<'q> {
    Triple([Operand; 3], &'q TriplePattern),
    /// A path that is neither a sequence nor an inverse.
    Path([Operand; 2], &'q Path),
    Other(&'q GraphPattern),
}

impl Compiler {
    pub(super) fn join<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        scope: &Scope<'q>,
        conditions: &mut Conditions<'q>,
    ) -> Compiled<Plan> {
        let (mut parts, mut members, mut pending) = (Vec::new(), Vec::new(), vec![pattern]);
        while let Some(member) = pending.pop() {
            match member {
                GraphPattern::Join { left, right } => {
                    pending.extend([&**right, &**left]);
                    continue;
                }
                GraphPattern::Bgp { patterns } => parts.extend(patterns.iter().map(|triple| {
                    let subject = self.operand(&triple.subject);
                    Part::Triple([subject, self.name_operand(&triple.predicate), self.operand(&triple.object)], triple)
                })),
                GraphPattern::Path { subject, path, object } => {
                    let ends = [subject, object].map(|end| self.operand(end));
                    self.split_path(ends, path, &mut parts);
                }
                _ => parts.push(Part::Other(member)),
            }
            members.push(member);
        }
        self.join_parts(parts, &members, scope, conditions)
    }

    pub(super) fn join_of(&mut self, mut plans: Vec<Plan>) -> Plan {
        match plans.len() {
            0 => {
                self.needs_graph_names = true;
                Plan::Unit
            }
            1 => plans.remove(0),
            _ => {
                self.joins += 1;
                Plan::Join(self.joins - 1, plans)
            }
        }
    }

    fn join_parts<'q>(
        &mut self,
        parts: Vec<Part<'q>>,
        members: &[&'q GraphPattern],
        scope: &Scope<'q>,
        conditions: &mut Conditions<'q>,
    ) -> Compiled<Plan> {
        let mut scope = Scope { is_alone: scope.is_alone && parts.len() == 1, ..scope.clone() };
        add_nodes(&parts, &mut scope);
        let (mut plans, mut taken, mut scans) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            plans.push(match part {
                Part::Triple(operands, triple) => {
                    let variables = variables_of(triple);
                    let local: Vec<_> = conditions.iter().copied().filter(|it| is_local(it, &variables)).collect();
                    let filters = local.iter().map(|condition| self.quad_formula(condition, &variables));
                    let filters = filters.collect::<Compiled<_>>()?;
                    taken.extend(local);
                    scans.push((self.drafts.len(), variables));
                    let plan = self.scan(operands, Want::Any, filters, &scope);
                    members.iter().for_each(|member| self.restrict_last_scan(member, &variables));
                    plan
                }
                Part::Path(ends, path) => self.path(ends, path, &scope)?,
                Part::Other(pattern) => {
                    let others = members.iter().filter(|other| !std::ptr::eq(**other, pattern));
                    let mut scope = scope.clone();
                    others.for_each(|other| scope.bound.extend(possible(other)));
                    self.pattern(pattern, &scope, conditions)?
                }
            });
        }
        conditions.retain(|condition| !taken.iter().any(|taken| std::ptr::eq(*taken, *condition)));
        conditions.iter().try_for_each(|condition| self.join_on_values(condition, &scans))?;
        Ok(self.join_of(plans))
    }

    /// Turns an equality between two triple patterns into a look-up, where it would test every pair.
    fn join_on_values<'q>(
        &mut self,
        condition: &'q Expression,
        scans: &[(usize, TripleVariables<'q>)],
    ) -> Compiled<()> {
        let (Expression::Equal(left, right) | Expression::SameTerm(left, right)) = condition else { return Ok(()) };
        let place = |side: &'q Expression| Some((side, scans.iter().find(|(_, variables)| is_local(side, variables))?));
        if let (Some(left), Some(right)) = (place(left), place(right)) {
            let slot = self.hidden();
            for (side, (scan, variables)) in [left, right] {
                let formula = self.quad_formula(side, variables)?;
                self.add_key(*scan, slot, formula);
            }
        }
        Ok(())
    }

    fn split_path<'q>(&mut self, [from, to]: [Operand; 2], path: &'q Path, parts: &mut Vec<Part<'q>>) {
        match path {
            Path::Reverse(inner) => self.split_path([to, from], inner, parts),
            Path::Sequence(first, second) => {
                let middle = Operand::Slot(self.hidden());
                self.split_path([from, middle.clone()], first, parts);
                self.split_path([middle, to], second, parts);
            }
            _ => parts.push(Part::Path([from, to], path)),
        }
    }

    fn path<'q>(&mut self, ends: [Operand; 2], path: &'q Path, scope: &Scope<'q>) -> Compiled<Plan> {
        let [from, to] = ends.clone();
        Ok(match path {
            Path::NamedNode(iri) => {
                self.scan([from, Operand::Term(canonical(iri.clone())), to], Want::Any, vec![], scope)
            }
            Path::NegatedPropertySet(iris) => {
                let predicate = self.hidden();
                self.uses[predicate] = 1;
                let others = Want::NoneOf(iris.iter().cloned().map(canonical).collect());
                self.scan([from, Operand::Slot(predicate), to], others, vec![], scope)
            }
            Path::Alternative(first, second) => {
                let (mut branches, mut pending) = (Vec::new(), vec![second, first]);
                while let Some(branch) = pending.pop() {
                    match &**branch {
                        Path::Alternative(first, second) => pending.extend([second, first]),
                        branch => branches.push(self.path(ends.clone(), branch, scope)?),
                    }
                }
                Plan::Union(branches)
            }
            Path::Reverse(_) | Path::Sequence(..) => {
                let mut parts = Vec::new();
                self.split_path(ends, path, &mut parts);
                self.join_parts(parts, &[], scope, &mut Vec::new())?
            }
            Path::ZeroOrMore(step) | Path::OneOrMore(step) | Path::ZeroOrOne(step) => {
                self.closure(ends, path, step, scope)?
            }
        })
    }

    fn closure<'q>(&mut self, ends: [Operand; 2], path: &Path, step: &'q Path, scope: &Scope<'q>) -> Compiled<Plan> {
        self.needs_graph_names = true;
        let step_ends = [self.hidden(), self.hidden()];
        let within = Scope { nodes: step_ends.into(), is_alone: false, is_set: true, ..scope.apart() };
        let allows_zero = may_be_empty(path);
        let nodes =
            (allows_zero && !ends.iter().any(|end| is_node(end, scope))).then(|| self.nodes(step_ends[0], &within));
        let slots: Vec<_> = ends.iter().filter_map(Operand::slot).collect();
        let plan = Plan::Closure(Box::new(Closure {
            ends,
            step: self.path(step_ends.map(Operand::Slot), step, &within)?,
            step_ends,
            allows_zero,
            allows_many: !matches!(path, Path::ZeroOrOne(_)),
            nodes,
        }));
        // One search from a constant end serves every row.
        Ok(if slots.len() < 2 && !scope.is_alone {
            Plan::Derived(self.derive(plan, slots, scope.graph.as_ref()))
        } else {
            plan
        })
    }
}

fn is_node(end: &Operand, scope: &Scope<'_>) -> bool {
    end.slot().is_none_or(|slot| scope.nodes.contains(&slot))
}

/// Notes the slots that these parts bind to nodes, so that a path of no steps needs no list of all nodes.
fn add_nodes(parts: &[Part<'_>], scope: &mut Scope<'_>) {
    loop {
        let known = scope.nodes.len();
        for part in parts {
            match part {
                Part::Triple([subject, _, object], _) => {
                    scope.nodes.extend(subject.slot().into_iter().chain(object.slot()))
                }
                Part::Path(ends, path) if !may_be_empty(path) || ends.iter().any(|end| is_node(end, scope)) => {
                    scope.nodes.extend(ends.iter().filter_map(Operand::slot));
                }
                _ => {}
            }
        }
        if scope.nodes.len() == known {
            return;
        }
    }
}

/// Whether `expression` can be evaluated on a match of one triple pattern.
fn is_local(expression: &Expression, triple: &TripleVariables<'_>) -> bool {
    let mentions = Mentions::of(expression);
    !mentions.needs_context && mentions.variables.iter().all(|&used| triple.contains(&Some(used)))
}

fn variables_of(triple: &TriplePattern) -> TripleVariables<'_> {
    let [subject, object] = [&triple.subject, &triple.object]
        .map(|term| if let TermPattern::Variable(variable) = term { Some(variable) } else { None });
    [subject, if let NamedNodePattern::Variable(variable) = &triple.predicate { Some(variable) } else { None }, object]
}
