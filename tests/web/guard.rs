//! The address guard, checked with a second server of our own that must hear nothing.

use std::path::PathBuf;

use soupline::input::Sources;
use soupline::report::Report;
use soupline::web::{Fetcher, Options, Policy};

use crate::server::{Reply, Server, TURTLE};
use crate::support::Scratch;
use crate::{assert_holds, assert_lost, run, run_with};

const SECRET: &str = "<urn:s> <urn:p> \"secret\" .\n";

fn inner_server() -> Server {
    Server::of(&[("/", TURTLE, SECRET)])
}

fn redirector() -> Server {
    Server::new(|request| request.path.strip_prefix("/to?").map_or(Reply::status(404), Reply::redirect))
}

#[test]
fn a_redirect_reaches_no_other_private_port_and_no_file() {
    let (inner, outer, scratch) = (inner_server(), redirector(), Scratch::new());
    let via = |target: &str| outer.url(&format!("/to?{target}"));
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        assert_lost(run("ntmerge", &[&via(&format!("http://{host}:{}/", inner.port))]), "--allow-host");
    }
    assert_lost(run("ntmerge", &[&via(&format!("file://{}", scratch.file("a.nt", SECRET)))]), "only http and https");
    assert!(inner.requests().is_empty());

    let url = via(&inner.url("/"));
    assert_eq!(run("ntmerge", &["--allow-host", &inner.host(), &url]).ok(), SECRET);
    assert_eq!(run("ntmerge", &[&url, &inner.url("/")]).ok(), SECRET);
}

#[test]
fn neither_the_cache_nor_a_proxy_is_a_way_round() {
    let (inner, outer, scratch) = (inner_server(), redirector(), Scratch::new());
    let (cache, url) = (scratch.path("cache"), outer.url(&format!("/to?{}", inner.url("/"))));
    run("ntmerge", &["--cache", &cache, "--allow-host", &inner.host(), &url]).ok();
    assert_lost(run("ntmerge", &["--cache", &cache, "--offline", &url]), "refused");

    let target = inner.url("/");
    let proxy = Server::new(move |_| Reply::redirect(&target));
    assert_lost(run_with("ntmerge", &[&outer.url("/")], &[("http_proxy", &proxy.url(""))]), "refused");
    assert_eq!(proxy.paths(), [outer.url("/")]);
}

#[test]
fn a_crawl_through_a_proxy_asks_it_for_no_private_port() {
    let (inner, outer) = (inner_server(), inner_server());
    let targets = [inner.url("/"), format!("http://localhost:{}/", inner.port)];
    let proxy = Server::new(move |request| match request.path.rsplit('/').next() {
        Some("") => Reply::ok(TURTLE, format!("<> <{}> <{}>, <hop> .", crate::crawl::SEE_ALSO, targets.join(">, <"))),
        Some("hop") => Reply::redirect(&format!("{}other", targets[0])),
        _ => Reply::status(404),
    });
    let outcome = run_with("scutter", &["--delay", "0", &outer.url("/")], &[("all_proxy", &proxy.url(""))]);
    assert_holds(&outcome.stderr, "3 refused-address");
    assert_eq!(proxy.paths(), ["/robots.txt", "/", "/hop"].map(|path| outer.url(path)));
    assert!(inner.requests().is_empty() && outer.requests().is_empty());
}

#[test]
fn credentials_stay_with_their_host() {
    let (inner, outer) = (inner_server(), redirector());
    let url = format!("http://ada:secret@{}/to?{}", outer.host(), inner.url("/"));
    run("ntmerge", &["--allow-host", &inner.host(), &url]).ok();
    assert_eq!(inner.requests()[0].header("authorization"), None);
}

#[test]
fn a_crawl_follows_no_link_to_a_private_port_or_a_file() {
    let (inner, scratch) = (inner_server(), Scratch::new());
    let (target, file) = (inner.url("/"), scratch.file("a.nt", SECRET));
    let outer = Server::new(move |request| match &*request.path {
        "/" => Reply::ok(TURTLE, format!("<> <{}> <{target}>, <file://{file}>, </hop> .", crate::crawl::SEE_ALSO)),
        "/hop" => Reply::redirect(&format!("{target}other")),
        _ => Reply::status(404),
    });
    let outcome = run("scutter", &["--delay", "0", &outer.url("/")]);
    assert_holds(&outcome.stderr, "3 refused-address");
    assert!(!outcome.ok().contains("secret") && inner.requests().is_empty());
    assert_holds(&run("scutter", &["--delay", "0", "--allow", &inner.host(), &outer.url("/")]).ok(), "secret");
}

#[test]
fn a_service_trusts_only_its_list() {
    let (inner, scratch) = (inner_server(), Scratch::new());
    let file = scratch.file("a.nt", SECRET);
    let opens = |argument: &str, allowed: &[String]| {
        let fetcher = Fetcher::new(Options {
            policy: Policy::Service,
            allowed: allowed.iter().map(|host| host.parse().unwrap()).collect(),
            mappings: vec![format!("{}={file}", inner.url("/mapped")).parse().unwrap()],
            ignores_proxies: true,
            ..Options::default()
        });
        Sources::with_fetcher(&[PathBuf::from(argument)], &fetcher).open_next(&mut Report::default()).is_some()
    };
    for argument in [&inner.url("/"), &inner.url("/mapped"), &file, &format!("file://{file}"), "-"] {
        assert!(!opens(argument, &[]), "{argument}");
    }
    assert!(inner.requests().is_empty());
    assert!(opens(&inner.url("/"), &[inner.host()]));
    assert!(!opens(&inner.url("/mapped"), &[inner.host()]));
}
