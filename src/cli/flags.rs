//! The flags that every tool takes.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::Args;

use super::web::WebFlags;
use crate::input::format_extension;

const DEFAULT_JOBS_LIMIT: usize = 8;
/// Far more would only run out of threads.
const JOBS_LIMIT: usize = 256;
/// Less input than this is done before further workers would have started.
const LITTLE_INPUT: u64 = 64 << 10;

/// Output, workers, reporting and fetching.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Common options")]
pub struct CommonFlags {
    /// Write to FILE, whose extension picks the format and compression (.gz, .zst).
    /// FILE appears only on exit 0; on exit 1 the work is left in FILE.partial
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Run N workers [default: the cores, at most 8]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Mend nothing: report each fault, go on, and exit 1
    #[arg(long)]
    pub strict: bool,

    /// List every repair, drop, limit and loss in FILE as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,

    /// Print counts and speed when done
    #[arg(long)]
    pub stats: bool,

    /// Print no notes, closing line or progress bar
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    pub web: WebFlags,

    /// The size of all inputs, once it is known.
    #[arg(skip)]
    pub(super) input_size: OnceLock<u64>,
}

impl CommonFlags {
    /// The number of workers.
    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(DEFAULT_JOBS_LIMIT);
        let is_little = self.input_size.get().is_some_and(|&size| size < LITTLE_INPUT);
        self.jobs.map_or_else(|| if is_little { 1 } else { cores() }, usize::from).min(JOBS_LIMIT)
    }

    /// The extension of `-o` that names a format; empty if there is none.
    pub fn output_extension(&self) -> String {
        self.output.as_deref().map(format_extension).unwrap_or_default()
    }
}

/// Parses a size such as `512K`, `256M` or `1.5GiB`. Units are powers of 1024.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        "T" | "TB" | "TIB" => Some(40),
        _ => None,
    };
    let bytes = shift.zip(number.trim().parse::<f64>().ok()).map(|(shift, number)| number * (1u64 << shift) as f64);
    bytes
        .filter(|bytes| *bytes >= 1.0)
        .map(|bytes| bytes as usize)
        .ok_or_else(|| "expected a size such as 512K, 256M or 2G".into())
}

/// Parses an absolute URL that is to be a page's address.
pub fn parse_address(text: &str) -> Result<String, String> {
    let url =
        url::Url::parse(text).map_err(|error| format!("{error}; expected a URL such as http://example.org/page"))?;
    // An address that is already valid stays as the user spelled it.
    Ok(if oxiri::Iri::parse(text).is_ok() { text.to_owned() } else { url.into() })
}
