//! Graph patterns.
//!
//! Bindings are passed into a pattern where that gives the same solutions as a join would. Any
//! other pattern is run on its own and kept as a table.

use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::NamedNodePattern;

use super::depth::{DEPTH_LIMIT, too_many_patterns};
use super::variables::{Mentions, certain, nodes, possible};
use super::{Compiled, Compiler, Scope, canonical};
use crate::query::QueryError;
use crate::query::plan::{Operand, Plan};
use crate::query::store::record::push_field;

/// The conditions of an enclosing FILTER that no triple pattern has taken over yet.
pub(super) type Conditions<'q> = Vec<&'q Expression>;

impl Compiler {
    /// A pattern that is offered no conditions from outside.
    pub(super) fn group<'q>(&mut self, pattern: &'q GraphPattern, scope: &Scope<'q>) -> Compiled<Plan> {
        self.pattern(pattern, scope, &mut Vec::new())
    }

    pub(super) fn pattern<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        scope: &Scope<'q>,
        conditions: &mut Conditions<'q>,
    ) -> Compiled<Plan> {
        // The plan would be refused for its depth, but only after work that grows with the square of it.
        self.nesting += 1;
        if self.nesting > 2 * DEPTH_LIMIT {
            return Err(too_many_patterns());
        }
        let plan = self.operator(pattern, scope, conditions);
        self.nesting -= 1;
        plan
    }

    fn operator<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        scope: &Scope<'q>,
        conditions: &mut Conditions<'q>,
    ) -> Compiled<Plan> {
        if !takes_bindings(pattern, scope) {
            return self.table(pattern, scope).map(Plan::Derived);
        }
        Ok(match pattern {
            GraphPattern::Bgp { .. } | GraphPattern::Path { .. } | GraphPattern::Join { .. } => {
                self.join(pattern, scope, conditions)?
            }
            GraphPattern::Union { .. } => {
                let (mut branches, mut rest) = (Vec::new(), pattern);
                while let GraphPattern::Union { left, right } = rest {
                    branches.push(&**right);
                    rest = left;
                }
                let branches = branches.into_iter().chain([rest]).rev();
                Plan::Union(branches.map(|branch| self.group(branch, scope)).collect::<Compiled<_>>()?)
            }
            GraphPattern::Filter { expr, inner } => self.filtered(inner, Some(expr), scope)?,
            GraphPattern::LeftJoin { left, right, expression } => {
                self.can_retract = true;
                let first = self.pattern(left, scope, conditions)?;
                let scope = Scope { bound: &scope.bound | &possible(left), ..self.after(left, scope) };
                Plan::Optional(Box::new(first), Box::new(self.filtered(right, expression.as_ref(), &scope)?))
            }
            GraphPattern::Minus { left, right } => {
                self.can_retract = true;
                let first = self.pattern(left, scope, conditions)?;
                Plan::Minus(Box::new(first), self.table(right, &Scope { is_set: true, ..scope.apart() })?)
            }
            GraphPattern::Extend { inner, variable, expression } => {
                let first = self.pattern(inner, scope, conditions)?;
                let after = self.after(inner, scope);
                let binding = (self.slot(variable.as_str()), self.formula(expression, &after)?);
                match first {
                    Plan::Extend(inner, mut bindings) => {
                        bindings.push(binding);
                        Plan::Extend(inner, bindings)
                    }
                    first => Plan::Extend(Box::new(first), vec![binding]),
                }
            }
            GraphPattern::Graph { name, inner } => self.graph(pattern, name, inner, scope, conditions)?,
            GraphPattern::Values { variables, bindings } => {
                let record = |row: &Vec<Option<_>>| {
                    let mut record = Vec::new();
                    let terms = row.iter().cloned().map(|term| term.map(canonical).unwrap_or_default());
                    terms.for_each(|term| push_field(&mut record, term.as_bytes()));
                    record
                };
                let slots = self.slots(variables);
                let values = Plan::Values(slots.clone(), bindings.iter().map(record).collect());
                Plan::Derived(self.derive(values, slots, None))
            }
            GraphPattern::Service { .. } => {
                let message = "SERVICE is not supported: a query is answered from its inputs alone";
                return Err(QueryError::Unsupported(message.into()));
            }
            _ if scope.is_alone => {
                self.can_retract = true;
                self.modifier(pattern, scope, None)?
            }
            _ => Plan::Derived(self.table(pattern, scope)?),
        })
    }

    /// The scope of what is run on each solution of `pattern`.
    pub(super) fn after<'q>(&mut self, pattern: &GraphPattern, scope: &Scope<'q>) -> Scope<'q> {
        let nodes = nodes(pattern).into_iter().filter_map(|variable| self.slots.get(variable.as_str()).copied());
        Scope { nodes: nodes.collect(), is_alone: false, ..scope.clone() }
    }

    fn filtered<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        condition: Option<&'q Expression>,
        scope: &Scope<'q>,
    ) -> Compiled<Plan> {
        let (mut conditions, mut pending) = (Vec::new(), Vec::from_iter(condition));
        while let Some(condition) = pending.pop() {
            match condition {
                Expression::And(first, second) => pending.extend([&**second, &**first]),
                _ => conditions.push(condition),
            }
        }
        let inner = self.pattern(pattern, scope, &mut conditions)?;
        if conditions.is_empty() {
            return Ok(inner);
        }
        let scope = self.after(pattern, scope);
        let formulas = conditions.into_iter().map(|condition| self.formula(condition, &scope));
        Ok(Plan::Filter(Box::new(inner), formulas.collect::<Compiled<_>>()?))
    }

    fn graph<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        name: &NamedNodePattern,
        inner: &'q GraphPattern,
        scope: &Scope<'q>,
        conditions: &mut Conditions<'q>,
    ) -> Compiled<Plan> {
        let name = self.name_operand(name);
        let graph = if name.slot().is_some() { Operand::Slot(self.hidden()) } else { name.clone() };
        // Only plain joins are sure to be found quickly for each row; others are run once, graph by graph.
        let is_apart = name.slot().is_some()
            && !scope.is_alone
            && !scope.is_substituted
            && !matches!(inner, GraphPattern::Bgp { .. });
        let outer = if is_apart { scope.apart() } else { scope.clone() };
        let within = Scope { graph: Some(graph.clone()), nodes: Default::default(), is_alone: false, ..outer };

        self.needs_graph_names = false;
        let inner = self.pattern(inner, &within, conditions)?;
        let names = if self.needs_graph_names { self.graph_names(graph.clone()) } else { Plan::Unit };
        self.needs_graph_names = true;
        let plan = match (name.slot().zip(graph.slot()), names) {
            (Some((name, active)), names) => {
                Plan::Graph { name, active, names: Box::new(names), inner: Box::new(inner) }
            }
            (None, Plan::Unit) => inner,
            (None, names) => self.join_of(vec![names, inner]),
        };
        if !is_apart {
            return Ok(plan);
        }
        let slots = self.slots(possible(pattern));
        Ok(Plan::Derived(self.derive(plan, slots, None)))
    }
}

/// Whether the outermost operator of `pattern` gives the solutions of a join when bindings are passed in.
///
/// It does unless it could see a variable of the outer row that its own left side may leave unbound.
fn takes_bindings(pattern: &GraphPattern, scope: &Scope<'_>) -> bool {
    if scope.bound.is_empty() {
        return true;
    }
    let mut seen = Mentions::default();
    let left = match pattern {
        GraphPattern::Filter { inner, expr: expression } | GraphPattern::Extend { inner, expression, .. } => {
            seen.add(expression);
            inner
        }
        GraphPattern::LeftJoin { left, right, expression } => {
            seen.add_pattern(right);
            expression.iter().for_each(|condition| seen.add(condition));
            left
        }
        GraphPattern::Minus { left, right } => {
            seen.add_pattern(right);
            left
        }
        _ => return true,
    };
    (&seen.variables & &scope.bound).is_subset(&certain(left))
}
