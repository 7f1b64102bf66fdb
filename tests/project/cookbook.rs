//! Runs the commands in the README and in soupline(7).

use std::fs;
use std::process::Command;

use crate::support::{Scratch, run_command};
use crate::{crawl, in_project, with_tools};

/// Commands that build the project, serve for ever or need the network.
fn cannot_run_here(command: &str) -> bool {
    ["make ", "cargo ", "soupd", "scutter "].iter().any(|start| command.starts_with(start))
        || command.contains("https://")
}

/// Runs each line of `script` in one folder. Each must succeed, and write to standard output or a file.
#[track_caller]
fn run_all(script: &str, at_least: usize) {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(in_project("examples"), scratch.path("examples")).unwrap();
    scratch.file("crawl.warc.gz", crawl(0..2));
    scratch.file("page.html", fs::read(in_project("examples/pages/bakery.html")).unwrap());
    let script = script.replace("\\\n", "").replace("|\n", "|");
    let commands: Vec<_> =
        script.lines().filter(|line| !line.is_empty() && !line.starts_with('#') && !cannot_run_here(line)).collect();
    assert!(commands.len() >= at_least, "{commands:?}");
    for command in commands {
        let mut shell = with_tools(Command::new("bash"));
        let outcome = run_command(shell.args(["-o", "pipefail", "-c", command]).current_dir(scratch.root()), b"");
        let lines_of_data =
            outcome.text().lines().filter(|line| !line.starts_with('?') || line.starts_with("?page")).count();
        let expected_status = i32::from(command.starts_with("soupfix --check"));
        assert!(
            outcome.status == expected_status && (lines_of_data > 0 || command.contains(" -o ")),
            "{command}\n{}",
            outcome.stderr
        );
    }
}

fn blocks(text: &str, start: &str, end: &str) -> String {
    text.split(start).skip(1).map(|block| block.split(end).next().unwrap()).collect()
}

#[test]
fn the_readme() {
    run_all(&blocks(&fs::read_to_string(in_project("README.md")).unwrap(), "```sh\n", "```"), 5);
}

#[test]
fn the_manual_page() {
    let page = fs::read_to_string(in_project("man/soupline.7")).unwrap();
    run_all(
        &blocks(&page, ".EX\n", ".EE")
            .replace("\\-", "-")
            .replace("\\(aq", "'")
            .replace("\\(ha", "^")
            .replace("\\e", "\\"),
        15,
    );
}
