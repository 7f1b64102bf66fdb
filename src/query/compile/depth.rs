//! How many operators a row passes through. Each takes room on the stack.

use super::{Compiled, Compiler};
use crate::query::QueryError;
use crate::query::plan::{Derived, Plan};

pub(super) const DEPTH_LIMIT: usize = 400;

pub(super) fn too_many_patterns() -> QueryError {
    QueryError::TooLarge(format!("more than {DEPTH_LIMIT} patterns and clauses in a row"))
}

impl Compiler {
    /// The depth of `plan` with the deepest EXISTS in it, if that is within the limit.
    pub(super) fn checked_depth(&self, plan: &Plan) -> Compiled<usize> {
        let depth = depth(plan, &self.derived) + self.deepest_exists;
        if depth > DEPTH_LIMIT { Err(too_many_patterns()) } else { Ok(depth) }
    }
}

fn depth(plan: &Plan, derived: &[Derived]) -> usize {
    let of = |plan| depth(plan, derived);
    1 + match plan {
        Plan::Unit | Plan::Scan(_) | Plan::Values(..) => 0,
        Plan::Derived(number) => of(&derived[*number].plan),
        Plan::Closure(closure) => of(&closure.step),
        Plan::Join(_, parts) => parts.iter().map(of).sum(),
        Plan::Union(branches) => branches.iter().map(of).max().unwrap_or(0),
        Plan::Optional(first, second) | Plan::Graph { names: first, inner: second, .. } => of(first) + of(second),
        Plan::Minus(inner, number) => of(inner) + of(&derived[*number].plan),
        Plan::Extend(inner, bindings) => of(inner) + bindings.len(),
        Plan::Order(order) => of(&order.inner),
        Plan::Filter(inner, _)
        | Plan::Stream(inner)
        | Plan::Project(inner, _)
        | Plan::Distinct(inner, _)
        | Plan::Group(inner, ..)
        | Plan::Slice { inner, .. } => of(inner),
    }
}
