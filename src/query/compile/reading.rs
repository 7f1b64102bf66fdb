//! Decides whether a plan can run while the input is read, and whether reading can stop early.

use crate::query::QueryError;
use crate::query::plan::{Derived, Plan, Reading};

/// How many operators a row passes through. Each takes room on the stack.
const DEPTH_LIMIT: usize = 400;

/// How to read, and whether that may stop before the input ends. The plan has `scans` in all.
pub(super) fn choose(plan: &mut Plan, scans: usize, is_monotonic: bool) -> (Reading, bool) {
    if scans == 0 {
        return (Reading::Whole, false);
    }
    if let Some(is_limited) = mark_stream(plan, scans) {
        return (Reading::Stream, is_limited);
    }
    match plan {
        Plan::Slice { limit: Some(limit), .. } if is_monotonic => (Reading::Until(*limit), true),
        _ => (Reading::Whole, false),
    }
}

/// Looks for a part that is run once, holds every scan and treats each match on its own.
/// If there is one, says whether it is under a LIMIT.
fn mark_stream(plan: &mut Plan, scans: usize) -> Option<bool> {
    if scans_in_pipeline(plan) == Some(scans) {
        *plan = Plan::Stream(Box::new(std::mem::replace(plan, Plan::Unit)));
        return Some(false);
    }
    match plan {
        Plan::Slice { inner, limit, .. } => mark_stream(inner, scans).map(|is_limited| is_limited || limit.is_some()),
        Plan::Optional(inner, _)
        | Plan::Minus(inner, _)
        | Plan::Filter(inner, _)
        | Plan::Extend(inner, _)
        | Plan::Project(inner, _)
        | Plan::Distinct(inner, _)
        | Plan::Group(inner, ..) => mark_stream(inner, scans),
        Plan::Order(order) => mark_stream(&mut order.inner, scans),
        Plan::Join(_, parts) => {
            mark_stream(parts.iter_mut().find(|part| scans_in_pipeline(part) == Some(scans))?, scans)
        }
        _ => None,
    }
}

fn scans_in_pipeline(plan: &Plan) -> Option<usize> {
    match plan {
        Plan::Scan(_) => Some(1),
        Plan::Filter(inner, _) | Plan::Extend(inner, _) => scans_in_pipeline(inner),
        Plan::Graph { names, inner, .. } if matches!(**names, Plan::Unit) => scans_in_pipeline(inner),
        Plan::Union(branches) => branches.iter().map(scans_in_pipeline).sum(),
        _ => None,
    }
}

pub(super) fn check_depth(plan: &Plan, derived: &[Derived]) -> Result<(), QueryError> {
    if depth(plan, derived) > DEPTH_LIMIT {
        Err(too_deep("patterns and clauses in a row", DEPTH_LIMIT))
    } else {
        Ok(())
    }
}

pub(super) fn too_deep(what: &str, limit: usize) -> QueryError {
    QueryError::TooLarge(format!("more than {limit} {what}"))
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
