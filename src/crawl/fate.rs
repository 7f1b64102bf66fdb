//! What can become of a URL.

use crate::report::{Class, Kind};
use crate::web::Error;

pub(super) static FETCHED: Kind = Kind::new(Class::Event, "fetched");
pub(super) static MOVED: Kind = Kind::new(Class::Event, "moved");

pub(super) static INTERNAL_ERROR: Kind = Kind::new(Class::Loss, "internal-error");

pub(super) static NOT_FOUND: Kind = Kind::new(Class::Drop, "not-found");
pub(super) static HTTP_ERROR: Kind = Kind::new(Class::Drop, "http-error");
pub(super) static UNREACHABLE: Kind = Kind::new(Class::Drop, "unreachable");
pub(super) static BROKEN_ENCODING: Kind = Kind::new(Class::Drop, "broken-encoding");
pub(super) static BROKEN_DOCUMENT: Kind = Kind::new(Class::Drop, "broken-document");

pub(super) static REFUSED: Kind = Kind::new(Class::Skip, "refused-address");
pub(super) static DISALLOWED: Kind = Kind::new(Class::Skip, "disallowed-by-robots");
pub(super) static NOT_ALLOWED: Kind = Kind::new(Class::Skip, "not-allowed");
pub(super) static OTHER_DOCUMENT: Kind = Kind::new(Class::Skip, "other-document");

pub(super) static DEPTH_LIMIT: Kind = Kind::new(Class::Limit, "crawl-depth-limit");
pub(super) static PAGE_LIMIT: Kind = Kind::new(Class::Limit, "crawl-page-limit");
pub(super) static FINDINGS_LIMIT: Kind = Kind::new(Class::Limit, "crawl-output-limit");
pub(super) static REDIRECT_LIMIT: Kind = Kind::new(Class::Limit, "redirect-limit");
pub(super) static SIZE_LIMIT: Kind = Kind::new(Class::Limit, "download-size-limit");
pub(super) static TIME_LIMIT: Kind = Kind::new(Class::Limit, "download-time-limit");

/// The fates that the state keeps. A URL with any other gets another chance when the crawl goes on.
pub(super) static FINAL: [&Kind; 6] =
    [&FETCHED, &MOVED, &NOT_FOUND, &BROKEN_ENCODING, &BROKEN_DOCUMENT, &OTHER_DOCUMENT];

/// What became of a URL.
#[derive(Clone, Debug)]
pub(super) struct Fate {
    pub kind: &'static Kind,
    pub message: String,
}

impl Fate {
    pub fn new(kind: &'static Kind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }
}

impl From<Error> for Fate {
    fn from(error: Error) -> Self {
        let kind = match error {
            _ if error.is_not_found() => &NOT_FOUND,
            Error::Status { .. } => &HTTP_ERROR,
            Error::Refused(_) => &REFUSED,
            Error::Redirects => &REDIRECT_LIMIT,
            Error::SizeLimit(_) => &SIZE_LIMIT,
            Error::TimeLimit(_) => &TIME_LIMIT,
            _ => &UNREACHABLE,
        };
        Self::new(kind, error)
    }
}
