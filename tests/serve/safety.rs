//! What a request must not be able to do.

use std::net::TcpListener;
use std::path::Path;

use serde_json::Value;

use crate::client::Answer;
use crate::site::{HTML, Reply, Server};
use crate::support::{Scratch, run};
use crate::{PAGE, Soupd, encode, sparql};

const SECRET: &str = "<urn:x:s> <urn:x:p> \"secret\" .\n";

/// Each way in which a request can name `url`.
fn targets(url: &str) -> Vec<String> {
    let mut targets = vec![
        sparql(&format!("SELECT * FROM <{url}> {{ ?s ?p ?o }}")),
        sparql(&format!("SELECT * FROM NAMED <{url}> {{ GRAPH ?g {{ ?s ?p ?o }} }}")),
    ];
    let all = sparql("SELECT * { ?s ?p ?o }");
    targets.extend(["url", "default-graph-uri", "named-graph-uri"].map(|name| format!("{all}&{name}={}", encode(url))));
    targets.extend(["soup2xml", "pyx", "html2rdf", "soupfix"].map(|tool| format!("/{tool}?url={}", encode(url))));
    targets
}

#[test]
fn no_local_file_is_read() {
    let scratch = Scratch::new();
    let (secret, public) = (scratch.file("secret.nt", SECRET), scratch.file("public.nt", ""));
    let soupd = Soupd::new(&[&public, "--map", &format!("http://127.0.0.1:9/={}", scratch.path(""))]);
    for url in [format!("file://{secret}"), format!("file://{secret}.none"), "http://127.0.0.1:9/secret.nt".into()] {
        targets(&url).iter().for_each(|target| soupd.get(target).fails(403, "refused"));
    }
    soupd.get(&format!("/pyx?url={secret}")).fails(400, "expected a URL");
    let relative = sparql("SELECT * FROM <secret.nt> { ?s ?p ?o }");
    soupd.get(&format!("{relative}&base=file://{secret}")).fails(403, "refused");
    soupd.get(&format!("{}&from=html&dom", sparql("ASK {}"))).fails(400, "needs a body or url");
}

#[test]
fn only_allowed_private_hosts_are_reached() {
    let closed = Server::new(|_| Reply::ok(HTML, PAGE));
    let behind = closed.url("/");
    let target = behind.clone();
    let open = Server::new(move |_| Reply::redirect(&target));
    let soupd = Soupd::online(&["--allow-host", &open.host()]);
    let by_name = format!("http://localhost:{}/", closed.port);
    for url in [&behind, &by_name, &open.url("/"), &format!("http://{}/", soupd.address)] {
        targets(url).iter().for_each(|target| soupd.get(target).fails(403, "--allow-host"));
    }
    assert_eq!(open.requests().len(), targets("").len());
    assert!(closed.requests().is_empty());
}

#[test]
fn the_host_of_the_default_data_is_not_opened_to_requests() {
    let site = Server::of(&[("/data.nt", "application/n-triples", SECRET), ("/other", HTML, PAGE)]);
    let origin = format!("http://127.0.0.1:{}", site.port);
    let soupd = Soupd::online(&[&format!("{origin}/data.nt")]);
    assert!(soupd.get(&sparql("SELECT ?o { ?s ?p ?o }")).ok().contains("secret"));
    targets(&format!("{origin}/other")).iter().for_each(|target| soupd.get(target).fails(403, "--allow-host"));
}

#[test]
fn a_request_sets_only_listed_flags_and_none_names_a_file_or_limit() {
    let (soupd, scratch) = (Soupd::new(&[]), Scratch::new());
    let made = scratch.path("made");
    let description: Value = serde_json::from_str(&soupd.get("/tools.json").ok()).unwrap();
    let tools = description["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 5);
    for tool in tools {
        let (name, path) = (tool["name"].as_str().unwrap(), tool["path"].as_str().unwrap());
        let parameters = tool["parameters"].as_array().unwrap();
        for parameter in parameters {
            let value = parameter["value"].as_str().unwrap_or_default();
            let is_risky =
                value == "N" || ["FILE", "DIR", "PATH", "SIZE", "SECONDS"].iter().any(|it| value.contains(it));
            assert!(!is_risky, "{name}: {parameter}");
        }
        let help = run(name, &["-h"], "").ok();
        let words = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let flags = words.filter_map(|line| line.split_whitespace().find_map(|word| word.strip_prefix("--")));
        let withheld: Vec<_> = flags.filter(|flag| parameters.iter().all(|it| it["name"] != *flag)).collect();
        assert!(["output", "report", "cache", "jobs"].iter().all(|flag| withheld.contains(flag)), "{withheld:?}");
        let query = if path == "/sparql" { "query=ASK{}&" } else { "" }.replace("{}", "%7B%7D");
        for flag in withheld {
            let answer = soupd.ask(&format!("POST {path}?{query}{flag}={made}"), &["Content-Type: text/html"], PAGE);
            assert_eq!(answer.status, 400, "{name} --{flag}");
        }
    }
    let smuggled = soupd.post(&format!("/soup2xml?doctype-system=--output={made}"), PAGE).ok();
    assert!(smuggled.contains(&format!("--output={made}")));
    soupd.post(&format!("/soup2xml?={made}"), PAGE).fails(400, "no parameter");
    assert!(!Path::new(&made).exists());
}

#[test]
fn browsers_are_told_to_run_nothing_but_the_page() {
    let soupd = Soupd::new(&[]);
    for target in ["/soup2xml", "/soup2xml?html", "/soupfix", "/pyx?%3Cscript%3E"] {
        let answer = soupd.post(target, "<script>document.title = 'ran'</script>");
        assert!(answer.field("content-security-policy").starts_with("sandbox; default-src 'none'"), "{target}");
        assert_eq!(answer.field("x-content-type-options"), "nosniff");
    }
    assert!(soupd.get("/").field("content-security-policy").contains("script-src 'self';"));
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let soupd = Soupd::new(&["--server-name", "soup.example"]);
    let status = |target: &str, fields: &str| {
        Answer::read(soupd.send_raw(format!("GET {target} HTTP/1.1\r\n{fields}Connection: close\r\n\r\n"))).status
    };
    for host in [&*soupd.address, "localhost:1", "LOCALHOST", "[::1]:8080", "soup.example"] {
        assert_eq!(status("/", &format!("Host: {host}\r\nOrigin: http://{host}\r\n")), 200, "{host}");
    }
    for host in
        ["other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost", "localhost/a", ""]
    {
        assert_eq!(status("/", &format!("Host: {host}\r\n")), 403, "{host}");
    }
    assert_eq!(status("http://other.example/", "Host: localhost\r\n"), 403);
    assert_eq!(status("/", ""), 400);
    assert_eq!(status("/", "Host: localhost\r\nHost: other.example\r\n"), 400);
    let cross_site = |kind| format!("Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: {kind}");
    for field in ["Origin: http://other.example", "Origin: null", &cross_site("image")] {
        assert_eq!(status("/", &format!("Host: localhost\r\n{field}\r\n")), 403, "{field}");
    }
    assert_eq!(status("/", &format!("Host: localhost\r\n{}\r\n", cross_site("document"))), 200);
}

#[test]
fn trouble_at_the_start_is_exit_2() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for (input, words) in
        [(".", "cannot listen on"), ("no-such-file.nt", "no-such-file.nt"), ("-", "a file or a folder")]
    {
        let outcome = run("soupd", &["--listen", &address, input], "");
        assert!(outcome.status == 2 && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}

#[test]
fn the_links_of_a_page_are_held_to_the_same_rules() {
    let (scratch, context) = (Scratch::new(), r#"{"@context": {"name": "urn:x:name"}}"#);
    let [open, closed] = [(); 2].map(|()| Server::of(&[("/context", "application/ld+json", context)]));
    let (file, soupd) = (scratch.file("context", context), Soupd::online(&["--allow-host", &open.host()]));
    let has_context = |parameters: &str, url: &str| {
        let page = format!(r#"<script type=application/ld+json>{{"@context": "{url}", "name": "Ada"}}</script>"#);
        soupd.post(&format!("/html2rdf?partial&{parameters}"), page).ok().contains("urn:x:name")
    };
    assert!(!has_context("", &open.url("/context")) && open.requests().is_empty());
    assert!(has_context("fetch", &open.url("/context")));
    assert!(!has_context(&format!("fetch&base={}", closed.url("/")), "/context") && closed.requests().is_empty());
    assert!(!has_context(&format!("fetch&base=file://{file}"), "context"));
}
