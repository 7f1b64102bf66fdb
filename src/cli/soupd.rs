//! The flags of `soupd`.

mod tools;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, io};

use clap::{Parser, value_parser};

use super::journal::say;
use super::web::{WebFlags, parse_timeout};
use super::{parse_address, parse_size, tool_name};
use crate::query::Dataset;
use crate::serve::{Limits, Server, Service};
use crate::web::{self, HostPattern};

const EXAMPLES: &str = "\
Examples:
  # Serve the tools, and a page to try them on, at http://127.0.0.1:8080/
  soupd

  # Turn a page into XML without namespaces
  curl --data-binary @page.html 'http://127.0.0.1:8080/soup2xml?nons'

  # Have the service fetch a page and extract its data
  curl 'http://127.0.0.1:8080/html2rdf?to=ttl&url=https://example.org/'

  # Make a SPARQL endpoint of two files, and ask it
  soupd people.ttl crawl.nq.zst &
  curl -H 'Accept: text/csv' --data-urlencode query@people.rq http://127.0.0.1:8080/sparql

  # Let requests fetch from one server on the private network
  soupd --allow-host wiki.internal:8080";

/// Serve the page tools and SPARQL over HTTP
///
/// /soup2xml, /pyx, /html2rdf and /soupfix take a POSTed page or ?url=, and answer with the bytes that
/// the tool would write. The tool's long flags are query parameters, except for those that name a
/// file, a folder or a limit. /sparql answers queries by the SPARQL 1.1 Protocol, and / is a page
/// for trying all of these.
///
/// A request never reads a local file, nor reaches a loopback or private address without --allow-host.
/// SIGTERM and SIGINT let running requests finish.
#[derive(Parser, Clone, Debug)]
#[command(name = "soupd", after_help = EXAMPLES)]
#[command(mut_arg("allow_host", |flag| {
    flag.help("Let requests reach this host though its address is private; may be repeated")
}))]
#[command(mut_arg("map", |flag| flag.help("Read an INPUT under URL from the folder or file PATH; requests never do")))]
#[command(mut_arg("retries", |flag| {
    flag.help("Try again this often after a broken connection or a busy server [default: 0]")
}))]
#[command(mut_arg("max_download", |flag| flag.help("Read no more of one download [default for requests: 16M]")))]
pub struct Flags {
    /// Files or folders of RDF or pages: the default data set of /sparql, read afresh for each query
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// Listen here; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    pub listen: String,

    /// Accept this name in Host, besides those of loopback, and refuse all others; may be repeated
    #[arg(long, value_name = "HOST[:PORT]")]
    pub server_name: Vec<HostPattern>,

    /// Add FILE to the default data set as a named graph, whose name is its file: URL; may be repeated
    #[arg(long, value_name = "FILE")]
    pub named: Vec<PathBuf>,

    /// The base of relative IRIs in the default data set, and the address of its pages
    #[arg(long, value_name = "URL", value_parser = parse_address)]
    pub base: Option<String>,

    /// Answer from what is left when some input is lost, as if each request had ?partial
    #[arg(long)]
    pub partial: bool,

    /// Print neither the address nor failures
    #[arg(short, long)]
    pub quiet: bool,

    /// Refuse a longer body, with 413
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = parse_size, help_heading = "Limits")]
    pub max_body: usize,

    /// Stop the work on a request after this long, with 503; a body must arrive within it too
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_timeout, help_heading = "Limits")]
    pub timeout: Duration,

    /// Give up on a client that sends or reads nothing for this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_timeout, help_heading = "Limits")]
    pub client_timeout: Duration,

    /// The memory of one query; what exceeds it goes to TMPDIR
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = parse_size, help_heading = "Limits")]
    pub memory: usize,

    /// Stop a request that needs more than this in TMPDIR, with 503
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = parse_size, help_heading = "Limits")]
    pub max_spill: usize,

    /// Work on N requests at once, of which half may be queries and fetches. Others wait for half of
    /// --client-timeout, and then get 503
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u16).range(1..=512))]
    #[arg(help_heading = "Limits")]
    pub max_requests: u16,

    /// Keep N connections open at once; further ones get 503
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u16).range(1..))]
    #[arg(help_heading = "Limits")]
    pub max_connections: u16,

    #[command(flatten)]
    pub web: WebFlags,
}

impl Flags {
    /// Serves until a signal comes.
    pub fn run(&self) -> ExitCode {
        self.serve().map_or_else(
            |error| {
                say(tool_name(), &error.to_string());
                ExitCode::from(2)
            },
            |()| ExitCode::SUCCESS,
        )
    }

    fn serve(&self) -> io::Result<()> {
        let service = self.service()?;
        let server = Server::bind(&self.listen)?;
        (service.log)(&format!("listening on http://{}/", server.address()?));
        server.run(service)
    }

    fn service(&self) -> io::Result<Service> {
        self.inputs.iter().chain(&self.named).try_for_each(check_input)?;
        let mut data = Dataset { named: self.named.clone(), ..Dataset::new(self.inputs.clone()) };
        data.split.base = self.base.clone();
        Ok(Service {
            filters: tools::filters(),
            sparql: tools::sparql(),
            data,
            allows_partial: self.partial,
            // A pause before another try would hold a place, and the client can ask again.
            fetching: web::Options { retries: self.web.retries.unwrap_or(0), ..self.web.options(tool_name()) },
            names: self.server_name.clone(),
            limits: Limits {
                body: self.max_body,
                time: self.timeout,
                patience: self.client_timeout,
                query_memory: self.memory,
                spill: self.max_spill,
                requests: self.max_requests.into(),
                connections: self.max_connections.into(),
            },
            log: if self.quiet { |_| {} } else { |line| say(tool_name(), line) },
        })
    }
}

/// Refuses now what would fail at every query.
fn check_input(path: &PathBuf) -> io::Result<()> {
    if path.to_str().and_then(|text| url::Url::parse(text).ok()).is_some_and(|url| web::is_web_url(&url)) {
        return Ok(());
    }
    let problem = match fs::metadata(path) {
        Err(error) if path.as_os_str() != "-" => error.to_string(),
        Ok(metadata) if metadata.is_file() || metadata.is_dir() => return Ok(()),
        _ => "each query reads the data afresh, so it must be a file or a folder".into(),
    };
    Err(io::Error::other(format!("{}: {problem}", path.display())))
}
