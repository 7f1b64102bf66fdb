//! What can go wrong with a transformation, and how much it matters.

use std::fmt::Display;

use crate::report::{Class, Kind, Position, Report};
use crate::xslt;

/// Most profiles and namespaces are only names, so this is routine.
pub(super) static UNREADABLE_PROFILE: Kind = Kind::new(Class::Skip, "unreadable-profile");
pub(super) static FAILED: Kind = Kind::new(Class::Drop, "failed-transformation");
pub(super) static GRDDL_LIMIT: Kind = Kind::new(Class::Limit, "grddl-limit");
/// A failure that is not the page's fault: libxslt is missing, or the stylesheet is the user's.
pub(super) static NOT_APPLIED: Kind = Kind::new(Class::Loss, "transformation-not-applied");
static TIME_LIMIT: Kind = Kind::new(Class::Limit, "xslt-time-limit");
static MEMORY_LIMIT: Kind = Kind::new(Class::Limit, "xslt-memory-limit");
static OUTPUT_LIMIT: Kind = Kind::new(Class::Limit, "xslt-output-limit");
static FIRST_FAILURE: Kind = Kind::new(Class::Hint, "transformation-trouble");

/// Whether a note of this kind means that a GRDDL result may be incomplete.
pub(super) fn is_fault(kind: &Kind) -> bool {
    [&FAILED, &GRDDL_LIMIT, &NOT_APPLIED, &TIME_LIMIT, &MEMORY_LIMIT, &OUTPUT_LIMIT].contains(&kind)
}

pub(super) fn kind_of(error: &xslt::Error) -> &'static Kind {
    match error {
        xslt::Error::Unavailable(_) => &NOT_APPLIED,
        xslt::Error::Invalid(_) | xslt::Error::Failed(_) => &FAILED,
        xslt::Error::TimeLimit(_) => &TIME_LIMIT,
        xslt::Error::MemoryLimit => &MEMORY_LIMIT,
        xslt::Error::OutputLimit => &OUTPUT_LIMIT,
    }
}

/// Notes a fault. The closing line quotes the first, since a count alone does not say what to do.
pub(super) fn note(kind: &'static Kind, message: impl Display, report: &mut Report) {
    if kind.class != Class::Loss && is_fault(kind) && !report.tally().iter().any(|noted| noted.1 == FIRST_FAILURE.name)
    {
        report.note(&FIRST_FAILURE, Position::Unknown, &message);
    }
    report.note(kind, Position::Unknown, message);
}
