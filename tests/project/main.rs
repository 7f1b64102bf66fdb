//! The toolkit as a whole: the main pipeline, and the manual.

#[path = "../support/mod.rs"]
mod support;

mod manual;
mod pipeline;

use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
