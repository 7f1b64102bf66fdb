//! XSLT 1.0, run by libxslt in a worker process.
//!
//! The worker is the running program, started again with [`WORKER_FLAG`], so nothing else has to
//! be installed beside it. It can open no file or socket: every document that a stylesheet asks
//! for is supplied, or refused, by the [`Documents`] of the caller.

mod frame;
mod libxslt;
mod processor;
mod worker;

use std::time::Duration;

pub(crate) use processor::{Documents, Processor};
pub(crate) use worker::{WORKER_FLAG, serve_if_worker};

/// The address space of a worker.
const MEMORY_LIMIT: u64 = 512 << 20;
/// The longest result of one transformation.
const OUTPUT_LIMIT: usize = 16 << 20;
/// How long one transformation may compute, unless the caller says otherwise.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Why a transformation gave no result.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The library is missing.
    #[error(
        "XSLT needs libxslt, which could not be loaded ({0}); install libxslt1.1 with apt, \
         or libxslt with dnf, apk, pacman or brew"
    )]
    Unavailable(String),
    /// The stylesheet cannot be compiled.
    #[error("not a valid XSLT 1.0 stylesheet: {0}")]
    Invalid(String),
    /// It ended with an error.
    #[error("the stylesheet failed: {0}")]
    Failed(String),
    /// It took too long.
    #[error("xslt-time-limit: the stylesheet was stopped after {} s; --xslt-timeout allows more", .0.as_secs_f64())]
    TimeLimit(Duration),
    /// It took too much memory.
    #[error("xslt-memory-limit: the stylesheet was stopped at {} MiB of memory", MEMORY_LIMIT >> 20)]
    MemoryLimit,
    /// It wrote too much.
    #[error("xslt-output-limit: the stylesheet was stopped after {} MiB of output", OUTPUT_LIMIT >> 20)]
    OutputLimit,
}
