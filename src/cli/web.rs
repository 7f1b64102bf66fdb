//! The flags for fetching URLs, and for what pages link to.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use url::Url;

use super::parse_size;
use crate::grddl::{self, Agent, Reach};
use crate::web::{self, Fetcher, HostPattern, Mapping};

const LONGEST_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

/// How URLs are fetched. Every tool takes these.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Fetching URLs")]
pub struct WebFlags {
    /// Keep a copy of each download in DIR, and ask the server only whether it has changed
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,

    /// Send no request: read only --cache and --map
    #[arg(long)]
    pub offline: bool,

    /// Read URL and all below it from the folder or file PATH; may be repeated
    #[arg(long, value_name = "URL=PATH")]
    pub map: Vec<Mapping>,

    /// Let links and redirects reach this host though its address is private; may be repeated
    #[arg(long, value_name = "HOST[:PORT]")]
    pub allow_host: Vec<HostPattern>,

    /// Send this User-Agent [default: soupline/VERSION (TOOL)]
    #[arg(long, value_name = "TEXT", value_parser = parse_header_value)]
    pub user_agent: Option<String>,

    /// Give up on a server that is silent for this long [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    pub http_timeout: Option<Duration>,

    /// Try again this often after a broken connection or a busy server [default: 3]
    #[arg(long, value_name = "N")]
    pub retries: Option<u32>,

    /// Read no more of one download [default: 16M of a linked document; of a URL that you
    /// name, 1G more than its declared length accounts for]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_download: Option<usize>,
}

impl WebFlags {
    /// The fetcher's settings, for the tool with this name.
    pub fn options(&self, tool: &str) -> web::Options {
        let defaults = web::Options::default();
        web::Options {
            user_agent: self.user_agent.clone().unwrap_or_else(|| web::user_agent(tool)),
            allowed: self.allow_host.clone(),
            cache: self.cache.clone(),
            offline: self.offline,
            mappings: self.map.clone(),
            timeout: self.http_timeout.unwrap_or(defaults.timeout),
            retries: self.retries.unwrap_or(defaults.retries),
            size_limit: self.max_download.map(|size| size as u64),
            ..defaults
        }
    }
}

/// What is fetched and applied for a page.
#[derive(Args, Clone, Debug, Default)]
pub struct LinkFlags {
    /// Fetch what any page needs: GRDDL transformations, profiles and namespace documents, and JSON-LD contexts
    #[arg(long)]
    pub fetch: bool,

    /// Apply this XSLT 1.0 stylesheet, which writes RDF, to every page; may be repeated
    #[arg(long, value_name = "FILE.xsl", value_parser = parse_stylesheet)]
    pub transform: Vec<Url>,

    /// Stop a stylesheet that computes this long for one page [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    pub xslt_timeout: Option<Duration>,
}

impl LinkFlags {
    /// The settings for GRDDL. Without `--fetch`, it has this `reach`.
    pub fn grddl(&self, reach: Reach) -> grddl::Options {
        let defaults = grddl::Options::default();
        grddl::Options {
            reach: if self.fetch { Reach::AllPages } else { reach },
            stylesheets: self.transform.clone(),
            time_limit: self.xslt_timeout.unwrap_or(defaults.time_limit),
            ..defaults
        }
    }

    /// An agent with those settings and the tool's fetcher.
    pub fn agent(&self, reach: Reach) -> Agent {
        Agent::new(self.grddl(reach), Fetcher::installed().clone())
    }
}

fn parse_stylesheet(text: &str) -> Result<Url, String> {
    if let Some(url) = Url::parse(text).ok().filter(|url| web::is_web_url(url) || url.scheme() == "file") {
        return Ok(url);
    }
    let path = std::fs::metadata(text).and_then(|_| std::path::absolute(text));
    let path = path.map_err(|error| format!("cannot read it: {error}"))?;
    // Parsing takes out `..` segments.
    Url::from_file_path(path).ok().and_then(|url| Url::parse(url.as_str()).ok()).ok_or_else(|| "not a path".into())
}

/// Parses a time such as `2`, `0.5s` or `250ms`.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.strip_suffix("ms").map_or((text.trim_end_matches('s'), 1.0), |number| (number, 1e-3));
    let time = number.parse().ok().and_then(|number: f64| Duration::try_from_secs_f64(number * unit).ok());
    time.map(|time| time.min(LONGEST_TIME)).ok_or("expected seconds, such as 2 or 0.5")
}

/// Like [`parse_seconds`], but not zero.
pub fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    Some(parse_seconds(text)?).filter(|time| !time.is_zero()).ok_or("expected more than 0 seconds")
}

fn parse_header_value(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    is_plain.then(|| text.to_owned()).ok_or("expected one line of printable ASCII")
}
