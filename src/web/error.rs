//! Why a fetch failed.

use std::io;
use std::time::Duration;

use super::REDIRECT_LIMIT;

/// Why a fetch failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The URL cannot be requested.
    #[error("not a URL that can be fetched: {0}")]
    BadUrl(String),
    /// The address guard forbids the request, which was not sent.
    #[error("refused: {0}")]
    Refused(String),
    /// The server answered, but not with the document.
    #[error("the server answered {status} {}{}", reason(*status), pause(*retry_after))]
    Status {
        /// The status code.
        status: u16,
        /// How long the server asked to be left alone.
        retry_after: Option<Duration>,
    },
    /// A mapped URL has no file.
    #[error("--map leads to {0}, which does not exist")]
    NotMapped(String),
    /// The fetcher is offline and has no copy.
    #[error("not in the cache, and --offline forbids a request")]
    NotCached,
    /// The redirects do not end.
    #[error("redirect-limit: the redirects form a loop, or there are more than {REDIRECT_LIMIT}")]
    Redirects,
    /// The server was too slow.
    #[error("download-time-limit: the server was too slow; --http-timeout allows more than {} s", .0.as_secs_f64())]
    TimeLimit(Duration),
    /// The body is too long.
    #[error("download-size-limit: the body is longer than {0} bytes; --max-download allows more")]
    SizeLimit(u64),
    /// The connection broke, so that another try may succeed.
    #[error("the connection broke: {0}")]
    Broken(String),
    /// Any other trouble with the network, the cache or a file.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Whether there is no such document.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Status { status: 404 | 410, .. } | Self::NotMapped(_))
    }

    /// Whether the same request may succeed in a moment.
    pub(super) fn is_passing(&self) -> bool {
        matches!(self, Self::Status { status: 408 | 429 | 500 | 502..=504, .. } | Self::Broken(_))
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        error.downcast().unwrap_or_else(|error| match error.kind() {
            BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => Self::Broken(error.to_string()),
            _ => Self::Failed(error.to_string()),
        })
    }
}

fn reason(status: u16) -> &'static str {
    ureq::http::StatusCode::from_u16(status).ok().and_then(|code| code.canonical_reason()).unwrap_or("(unknown)")
}

fn pause(retry_after: Option<Duration>) -> String {
    retry_after.map(|pause| format!(" and asks for a pause of {} s", pause.as_secs())).unwrap_or_default()
}
