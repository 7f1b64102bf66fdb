//! The toolkit as a whole: the main pipeline, the manual and the examples.

#[path = "../support/mod.rs"]
mod support;

mod batch;
mod cookbook;
mod layers;
mod manual;
mod pipeline;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Puts the binaries under test on the PATH of `command`.
fn with_tools(mut command: Command) -> Command {
    command
        .env("PATH", format!("{}:{}", support::binaries().display(), std::env::var("PATH").unwrap()))
        .env_remove("MAKEFLAGS");
    command
}

/// A compressed WARC file that holds the example pages once for each of the `sites`.
fn crawl(sites: Range<usize>) -> Vec<u8> {
    let record = |site, name| {
        let page = fs::read(in_project(&format!("examples/pages/{name}.html"))).unwrap();
        support::gzip(&support::warc_response(
            &format!("http://example.org/{site}/{name}"),
            "Content-Type: text/html",
            &page,
        ))
    };
    sites.flat_map(|site| ["bakery", "choir", "market"].map(|name| record(site, name))).flatten().collect()
}
