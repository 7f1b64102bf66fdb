//! `--state`.

use std::fs;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread::sleep;
use std::time::Duration;

use crate::assert_holds;
use crate::crawl::{scutter, tree};
use crate::server::{Reply, Server};
use crate::support::{Scratch, command};

fn sorted(quads: &str) -> Vec<&str> {
    let mut lines: Vec<_> = quads.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn a_killed_crawl_goes_on_with_nothing_lost() {
    let (has_stalled, stall) = mpsc::channel();
    let server = Server::new(move |request| {
        if request.path == "/40" && request.repeat == 0 {
            has_stalled.send(()).unwrap();
            sleep(Duration::from_secs(20));
        }
        tree(&request.path, 63)
    });
    let scratch = Scratch::new();
    let arguments = ["--state", &scratch.path("state"), "-o", &scratch.path("all.nq"), &server.url("/1")];
    let mut first = command("scutter").args(arguments).args(["--delay", "0"]).stderr(Stdio::null()).spawn().unwrap();
    let stalled = stall.recv_timeout(Duration::from_secs(20));
    let rival = scutter(&["--state", &scratch.path("state"), &server.url("/1")]);
    first.kill().unwrap();
    first.wait().unwrap();
    stalled.unwrap();
    assert_holds(&rival.stderr, "another crawl is using it");

    let resumed = scutter(&arguments);
    assert_holds(&resumed.stderr, "census: 63 documents read");
    assert_eq!([1, 31, 40, 63].map(|number| server.hits(&format!("/{number}"))), [1, 1, 2, 1]);
    let quads = fs::read_to_string(scratch.path("all.nq")).unwrap();
    assert_eq!(sorted(&quads), sorted(&scutter(&[&server.url("/1")]).ok()));
}

#[test]
fn a_state_that_is_cut_anywhere_gives_the_same_crawl() {
    let server = Server::new(|request| match &*request.path {
        "/2" => Reply::redirect("/5"),
        path => tree(path, 11),
    });
    let scratch = Scratch::new();
    let crawl = || scutter(&["--state", &scratch.path("state"), &server.url("/1")]).ok();
    let whole = crawl();
    let log = fs::read(scratch.path("state/visits")).unwrap();
    for length in (5..log.len()).step_by(log.len() / 17) {
        scratch.file("state/visits", &log[..length]);
        assert_eq!(sorted(&crawl()), sorted(&whole), "cut at {length}");
    }
    let requests = server.requests().len();
    assert_eq!(sorted(&crawl()), sorted(&whole));
    assert_eq!(server.requests().len(), requests);
}

#[test]
fn wider_limits_and_passing_failures_are_taken_up_again() {
    let server = Server::new(|request| match (&*request.path, request.repeat) {
        ("/3", 0) => Reply::status(502),
        (path, _) => tree(path, 15),
    });
    let scratch = Scratch::new();
    let crawl = |more: &[&str]| {
        scutter(&[&["--retries", "0", "--state", &scratch.path("s"), &server.url("/1")], more].concat())
    };
    assert_holds(&crawl(&["--depth", "1"]).stderr, "2 documents read");
    assert_holds(&crawl(&["--max-pages", "5"]).stderr, "5 documents read");
    assert_holds(&crawl(&[]).stderr, "15 documents read");
    assert_eq!(server.paths().iter().filter(|path| *path != "/robots.txt").count(), 16);
}

#[test]
fn a_state_of_another_version_is_refused_and_kept() {
    let scratch = Scratch::new();
    let log = scratch.file("state/visits", "soupline-crawl-state 2\n");
    let outcome = scutter(&["--offline", "--state", &scratch.path("state"), "http://site.invalid/"]);
    assert_eq!(outcome.status, 2);
    assert_holds(&outcome.stderr, "another version");
    assert_eq!(fs::read_to_string(log).unwrap(), "soupline-crawl-state 2\n");
}
