//! robots.txt, pauses, and hosts in parallel.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::Duration;

use crate::crawl::{SEE_ALSO, scutter, tree};
use crate::server::{HTML, Reply, Server, TURTLE};
use crate::{assert_holds, assert_lost, run};

fn with_robots(robots: fn() -> Reply) -> Server {
    Server::new(move |request| match &*request.path {
        "/robots.txt" => robots(),
        "/rules" => {
            Reply::ok("text/plain", "User-agent: *\nDisallow: /\nUser-agent: soupline\nDisallow: /2\nDisallow: /6$")
        }
        "/hop" => Reply::redirect("/2"),
        path => tree(path, 7),
    })
}

fn shortest_pause(server: &Server) -> Duration {
    server.requests().windows(2).map(|pair| pair[1].time - pair[0].time).min().unwrap()
}

#[test]
fn robots_txt_comes_first_and_binds_redirects_too() {
    let server = with_robots(|| Reply::redirect("/rules"));
    let outcome = scutter(&[&server.url("/1")]);
    assert_holds(&outcome.stderr, "2 disallowed-by-robots");
    assert_eq!(server.paths(), ["/robots.txt", "/rules", "/1", "/3", "/7"]);
    assert_lost(scutter(&[&server.url("/hop")]), "robots.txt forbids it");
    assert_eq!(server.hits("/2"), 0);
}

#[test]
fn an_unavailable_robots_txt_allows_all_and_an_unreachable_one_nothing() {
    let server = with_robots(|| Reply::status(403));
    assert_holds(&scutter(&[&server.url("/1")]).stderr, "7 documents read");
    let server = with_robots(|| Reply::status(500));
    assert_lost(scutter(&["--retries", "0", &server.url("/1")]), "its robots.txt could not be read");
    assert_eq!(server.paths(), ["/robots.txt"]);
}

#[test]
fn each_request_to_a_host_is_followed_by_a_pause() {
    let pause_with = |robots, arguments: &[&str]| {
        let server = with_robots(robots);
        run("scutter", &[arguments, &[&server.url("/hop")]].concat()).ok();
        shortest_pause(&server)
    };
    assert!(pause_with(|| Reply::status(404), &["--delay", "0.1"]) >= Duration::from_millis(100));
    let asks = || Reply::ok("text/plain", "User-agent: *\nCrawl-delay: 0.2");
    assert!(pause_with(asks, &["--delay", "0"]) >= Duration::from_millis(200));

    let server = with_robots(|| Reply::status(404));
    run("scutter", &[&server.url("/7")]).ok();
    assert!(shortest_pause(&server) >= Duration::from_secs(1));
}

#[test]
fn hosts_are_asked_in_parallel() {
    let waiting = Arc::new(AtomicUsize::new(0));
    let start = || {
        let waiting = waiting.clone();
        Server::new(move |request| {
            if request.path != "/" {
                return Reply::status(404);
            }
            waiting.fetch_add(1, Ordering::SeqCst);
            let all_wait = || waiting.load(Ordering::SeqCst) == 4;
            let met = (0..1000).any(|_| all_wait() || (sleep(Duration::from_millis(10)), false).1);
            if met { Reply::ok(TURTLE, "<urn:s> <urn:p> 1 .") } else { Reply::status(404) }
        })
    };
    let urls = [(); 4].map(|()| start().url("/"));
    assert_eq!(scutter(&urls.each_ref().map(String::as_str)).ok().lines().count(), 4);
}

#[test]
fn a_host_that_asks_for_a_long_pause_is_left_alone() {
    let server = Server::new(|request| match &*request.path {
        "/" => Reply::ok(TURTLE, format!("<> <{SEE_ALSO}> <a>, <b>, <c> .")),
        "/robots.txt" => Reply::status(404),
        _ => Reply::status(429).with("Retry-After", "3600"),
    });
    assert_holds(&scutter(&[&server.url("/")]).stderr, "1 http-error, 2 unreachable");
    assert_eq!(server.paths(), ["/robots.txt", "/", "/a"]);
}

#[test]
fn what_a_page_needs_is_fetched_with_the_same_manners() {
    let server = Server::new(|request| match &*request.path {
        "/robots.txt" => Reply::ok("text/plain", "User-agent: *\nDisallow: /closed"),
        "/" => Reply::ok(HTML, ["open", "closed", "hop"].map(crate::contexts::page).concat()),
        "/hop" => Reply::redirect("/closed"),
        _ => Reply::ok("application/json", r#"{"@context": {"name": "urn:name"}}"#),
    });
    assert_holds(&run("scutter", &["--fetch", "--delay", "0.1", &server.url("/")]).ok(), "<urn:name>");
    assert_eq!(server.paths(), ["/robots.txt", "/", "/open", "/hop"]);
    assert!(shortest_pause(&server) >= Duration::from_millis(100));
}

#[test]
fn the_limits_of_a_robots_txt_name_themselves() {
    // The limit falls in the last rule, after its slash.
    let server = with_robots(|| {
        let (start, last) = ("User-agent: *\nDisallow: /2\n", "\nDisallow: /");
        Reply::ok("text/plain", format!("{start}{}{last}3\n", "#".repeat((512 << 10) - start.len() - last.len())))
    });
    assert_holds(&scutter(&[&server.url("/1")]).stderr, "1 robots-size-limit");
    assert_eq!(server.paths(), ["/robots.txt", "/1", "/3", "/6", "/7"]);
    let server = with_robots(|| Reply::ok("text/plain", "User-agent: *\nCrawl-delay: 61\nDisallow: /"));
    assert_holds(&scutter(&[&server.url("/1")]).stderr, "1 crawl-delay-limit");
}
