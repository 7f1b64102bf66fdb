//! The filters and SPARQL over HTTP.
//!
//! One thread speaks HTTP for all connections, so a slow client costs no more than its socket. It takes
//! a request's body aside in full, and only then hands the work to another thread, whose output
//! streams back through a bounded pipe. What the tools are, and how their flags are defined, is for
//! the caller to say: see [`Tool`].

mod crew;
mod failure;
mod filter;
mod gate;
mod input;
mod job;
mod listener;
mod origin;
mod page;
mod pipe;
mod routes;
mod socket;
mod sparql;
mod summary;
mod tool;
mod upload;

use std::time::Duration;

pub(crate) use filter::Conversion;
pub(crate) use listener::Server;
pub(crate) use sparql::QuerySettings;
pub(crate) use summary::Reporting;
pub(crate) use tool::Tool;

use crate::query::Dataset;
use crate::web::{self, HostPattern};

/// What a server offers, and to whom.
pub(crate) struct Service {
    /// The page tools. Each is served under its own name.
    pub filters: Vec<Tool<Conversion>>,
    /// The tool behind `/sparql`.
    pub sparql: Tool<QuerySettings>,
    /// The default data set. Only its inputs, named graphs and base count.
    pub data: Dataset,
    /// Whether an answer is good though some input was lost, for requests that do not say.
    pub allows_partial: bool,
    /// How URLs are fetched. Those in requests are held to [`web::Policy::Service`], whatever this says.
    pub fetching: web::Options,
    /// What `Host` may say, besides the names of loopback.
    pub names: Vec<HostPattern>,
    /// What requests may take.
    pub limits: Limits,
    /// Takes a line about each failure that is not the client's to mend, or that it cannot be told of.
    pub log: fn(&str),
}

/// What requests may take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The bytes in a request's body.
    pub body: usize,
    /// The time for sending a body, and again for the work.
    pub time: Duration,
    /// How long a client may be silent or leave output unread, and a request may wait for its turn.
    pub patience: Duration,
    /// The memory of one query.
    pub query_memory: usize,
    /// The bytes that one request may spill to temporary files.
    pub spill: usize,
    /// The requests at work. Half of them may be queries and fetches.
    pub requests: usize,
    /// The open connections.
    pub connections: usize,
}
