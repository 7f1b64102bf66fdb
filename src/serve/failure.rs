//! Why a request gets no answer, or only a part of one.

use std::io;

use hyper::StatusCode;

use crate::web;

/// A status, and a message for a person.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Failure {
    pub status: StatusCode,
    pub message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn unavailable(message: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    pub fn unsupported_type(message: impl ToString) -> Self {
        Self::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message)
    }

    /// A URL that a request named could not be opened.
    pub fn of_fetch(url: &str, error: io::Error) -> Self {
        let error = web::Error::from(error);
        let status = match error {
            web::Error::BadUrl(_) => StatusCode::BAD_REQUEST,
            web::Error::Refused(_) => StatusCode::FORBIDDEN,
            web::Error::TimeLimit(_) => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Self::new(status, format_args!("{url}: {error}"))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::InvalidInput => Self::bad_request(error),
            io::ErrorKind::OutOfMemory | io::ErrorKind::StorageFull => Self::unavailable(error),
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, error),
        })
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        Self::other(failure)
    }
}
