//! Solution modifiers: projection, DISTINCT, ORDER BY, GROUP BY, LIMIT and OFFSET.

use spargebra::algebra::{AggregateExpression, AggregateFunction, Expression, GraphPattern, OrderExpression};
use spargebra::term::NamedNode;

use super::variables::possible;
use super::{Compiled, Compiler, Scope};
use crate::query::QueryError;
use crate::query::plan::{Aggregate, Argument, Order, Plan, SetFunction, Slot};

impl Compiler {
    /// The slots that a SELECT shows, in order.
    pub(super) fn projection(&mut self, pattern: &GraphPattern) -> Vec<Slot> {
        match pattern {
            GraphPattern::Slice { inner, .. } | GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => {
                self.projection(inner)
            }
            GraphPattern::Project { variables, .. } => self.slots(variables),
            _ => self.slots(possible(pattern)),
        }
    }

    /// The pattern of an ASK or CONSTRUCT, without the projection that would keep every variable.
    pub(super) fn unprojected<'q>(&mut self, pattern: &'q GraphPattern, scope: &Scope<'q>) -> Compiled<Plan> {
        match pattern {
            GraphPattern::Slice { inner, start, length } if !is_ordered(inner) => {
                let inner = Box::new(self.unprojected(inner, &scope.counting())?);
                Ok(Plan::Slice { inner, offset: *start, limit: *length })
            }
            GraphPattern::Project { inner, .. } if !is_ordered(pattern) => self.group(inner, scope),
            _ => self.modifier(pattern, scope, None),
        }
    }

    /// No more than `top` of the solutions will be used.
    pub(super) fn modifier<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        scope: &Scope<'q>,
        top: Option<usize>,
    ) -> Compiled<Plan> {
        Ok(match pattern {
            GraphPattern::Slice { inner, start, length } => {
                let top = length.map(|length| length.saturating_add(*start));
                let inner = Box::new(self.modifier(inner, &scope.counting(), top)?);
                Plan::Slice { inner, offset: *start, limit: *length }
            }
            GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => {
                let plan = self.modifier(inner, &Scope { is_set: true, ..scope.clone() }, None)?;
                Plan::Distinct(Box::new(plan), self.projection(inner))
            }
            GraphPattern::Project { inner, variables } => {
                let slots = self.slots(variables);
                match &**inner {
                    GraphPattern::OrderBy { inner, expression } => self.order(inner, expression, slots, top, scope)?,
                    _ => Plan::Project(Box::new(self.group(inner, scope)?), slots),
                }
            }
            GraphPattern::Group { inner, variables, aggregates } => {
                let plan = self.group(inner, &scope.counting())?;
                let after = self.after(inner, scope);
                let aggregates = aggregates.iter().map(|(variable, aggregate)| {
                    let slot = self.slot(variable.as_str());
                    self.aggregate(aggregate, slot, inner, &after)
                });
                let aggregates = aggregates.collect::<Compiled<_>>()?;
                Plan::Group(Box::new(plan), self.slots(variables), aggregates)
            }
            _ => unreachable!("the parser puts ORDER BY under a projection, and a projection on every query"),
        })
    }

    fn order<'q>(
        &mut self,
        pattern: &'q GraphPattern,
        keys: &'q [OrderExpression],
        slots: Vec<Slot>,
        top: Option<usize>,
        scope: &Scope<'q>,
    ) -> Compiled<Plan> {
        self.can_retract = true;
        let inner = self.group(pattern, scope)?;
        let scope = self.after(pattern, scope);
        let keys = keys.iter().map(|key| match key {
            OrderExpression::Asc(key) => Ok((self.formula(key, &scope)?, false)),
            OrderExpression::Desc(key) => Ok((self.formula(key, &scope)?, true)),
        });
        Ok(Plan::Order(Box::new(Order { inner, keys: keys.collect::<Compiled<_>>()?, slots, top })))
    }

    fn aggregate<'q>(
        &mut self,
        aggregate: &'q AggregateExpression,
        slot: Slot,
        pattern: &GraphPattern,
        scope: &Scope<'q>,
    ) -> Compiled<Aggregate> {
        let (function, argument, is_distinct) = match aggregate {
            AggregateExpression::CountSolutions { distinct } => {
                let slots = if *distinct { self.slots(possible(pattern)) } else { Vec::new() };
                (SetFunction::Count, Argument::Solution(slots), *distinct)
            }
            AggregateExpression::FunctionCall { name, expr, distinct } => {
                let function = match name {
                    AggregateFunction::Count => SetFunction::Count,
                    AggregateFunction::Sum => SetFunction::Sum,
                    AggregateFunction::Avg => SetFunction::Average,
                    AggregateFunction::Min => SetFunction::Min,
                    AggregateFunction::Max => SetFunction::Max,
                    AggregateFunction::Sample => SetFunction::Sample,
                    AggregateFunction::GroupConcat { separator } => {
                        SetFunction::Concat(separator.clone().unwrap_or_else(|| " ".into()))
                    }
                    AggregateFunction::Custom(iri) => {
                        return Err(QueryError::Unsupported(format!("the aggregate {iri} is not known")));
                    }
                };
                (function, Argument::Expression(self.formula(expr, scope)?.expression), *distinct)
            }
        };
        Ok(Aggregate { function, argument, is_distinct, slot, text: aggregate.to_string() })
    }
}

fn is_ordered(pattern: &GraphPattern) -> bool {
    matches!(pattern, GraphPattern::Project { inner, .. } if matches!(**inner, GraphPattern::OrderBy { .. }))
}

/// The IRIs that a DESCRIBE names, if it names no variable.
pub(super) fn constants(pattern: &GraphPattern) -> Option<Vec<NamedNode>> {
    let GraphPattern::Project { inner, variables } = pattern else { return None };
    let (mut iris, mut rest) = (Vec::new(), &**inner);
    while let GraphPattern::Extend { inner, variable, expression: Expression::NamedNode(iri) } = rest {
        iris.extend(variables.contains(variable).then(|| iri.clone()));
        rest = inner;
    }
    (iris.len() == variables.len()).then_some(iris)
}
