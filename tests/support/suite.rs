//! Public conformance suites: where they are, which cases are skipped, and the score.
//!
//! Tests that use this are `#[ignore]`d, so that `make test` needs no outside files.
//! `make conformance` runs them.

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};

/// A path below the folder that holds `suites/` and `corpus/`, which must exist.
#[track_caller]
pub fn shared(path: &str) -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let path = std::env::var_os("SHARED").map_or_else(default, PathBuf::from).join(path);
    path.canonicalize()
        .unwrap_or_else(|_| panic!("{} is missing; set SHARED to the folder with suites/", path.display()))
}

/// The score of one suite.
pub struct Suite {
    name: String,
    /// Case names and reasons; a name is removed when its case is met.
    skips: BTreeMap<String, String>,
    passed: usize,
    skipped: usize,
    failures: Vec<String>,
}

impl Suite {
    pub fn new(name: &str) -> Self {
        let list = include_str!("../skips.tsv");
        let skips = list.lines().filter_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
            [suite, case, reason] if suite == name => Some((case.to_owned(), reason.to_owned())),
            _ => None,
        });
        Self { name: name.to_owned(), skips: skips.collect(), passed: 0, skipped: 0, failures: Vec::new() }
    }

    /// Scores one case. A listed case must still fail, so that the list cannot go stale.
    pub fn case(&mut self, name: &str, outcome: Result<(), String>) {
        match (self.skips.remove(name), outcome) {
            (None, Ok(())) => self.passed += 1,
            (None, Err(why)) => self.failures.push(format!("{name}: {why}")),
            (Some(_), Err(_)) => self.skipped += 1,
            (Some(_), Ok(())) => self.failures.push(format!("{name}: passes, but is listed as skipped")),
        }
    }

    /// Counts `cases` that are not run at all, listed together under `group`.
    pub fn skip_group(&mut self, group: &str, cases: usize) {
        assert!(self.skips.remove(group).is_some(), "{group} is not listed as skipped");
        self.skipped += cases;
    }

    /// Fails unless exactly `cases` were met and all that are not listed passed.
    #[track_caller]
    pub fn finish(self, cases: usize) {
        println!("{}: {} passed, {} failed, {} skipped", self.name, self.passed, self.failures.len(), self.skipped);
        assert!(self.failures.is_empty(), "{}", self.failures.join("\n"));
        assert!(self.skips.is_empty(), "listed but never met: {:?}", self.skips.keys());
        assert_eq!(self.passed + self.skipped, cases, "the number of cases");
    }
}
