//! Help, man pages and completions.

use std::fs;

use crate::in_project;
use crate::support::run;

fn tools() -> Vec<String> {
    let sources = in_project("src/bin").read_dir().unwrap();
    sources.map(|entry| entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

#[test]
fn man_pages_are_fresh() {
    for tool in tools() {
        let page = run(&tool, &["--generate", "man"], "").ok();
        assert!(page.contains(".SH EXAMPLES") && page.contains(".SH \"EXIT STATUS\""), "{tool}");
        let stored = fs::read_to_string(in_project(&format!("man/{tool}.1"))).unwrap_or_default();
        assert!(page == stored, "man/{tool}.1 is stale; run make man");
    }
}

#[test]
fn every_tool_has_help_a_version_and_completions() {
    for tool in tools() {
        let help = run(&tool, &["--help"], "").ok();
        assert!(help.split_once("Examples:").unwrap().1.contains(&tool), "{tool}");
        assert_eq!(run(&tool, &["--version"], "").ok(), format!("{tool} {}\n", env!("CARGO_PKG_VERSION")));
        assert!(run(&tool, &["--generate", "bash"], "").ok().contains("--help"), "{tool}");
        assert_eq!(run(&tool, &["--no-such-flag"], "").status, 2, "{tool}");
    }
}
