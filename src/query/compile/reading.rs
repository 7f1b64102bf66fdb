//! Decides whether a plan can run while the input is read, and whether reading can stop early.

use crate::query::plan::{Plan, Reading};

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
