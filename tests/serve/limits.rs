//! Sizes, time, crowds and shutting down.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::Duration;

use crate::client::Answer;
use crate::{PAGE, Soupd, encode, long_page, sparql};

const HEAD: &str = "POST /pyx HTTP/1.1\r\nHost: localhost\r\n";

/// A pattern with 10^12 solutions.
fn endless() -> String {
    (0..12).map(|number| format!("VALUES ?v{number} {{ 0 1 2 3 4 5 6 7 8 9 }} ")).collect()
}

fn silent_query() -> String {
    sparql(&format!("SELECT (SUM(?v0 * ?v11) AS ?sum) {{ {} }}", endless()))
}

/// Starts a query with endless output, and returns once it is at work.
fn start_flood(soupd: &Soupd) -> TcpStream {
    let socket = soupd.send(&format!("GET {}", sparql(&format!("SELECT * {{ {} }}", endless()))), &[], "");
    socket.peek(&mut [0]).unwrap();
    socket
}

#[test]
fn a_long_body_gets_413_however_it_is_sent() {
    let soupd = Soupd::new(&["--max-body", "1K"]);
    soupd.post("/pyx", "a".repeat(1024)).ok();
    soupd.post("/pyx", "a".repeat(1025)).fails(413, "body-size-limit");
    // A client that sends all before it reads must still see the status.
    soupd.post("/pyx", long_page(16 << 20)).fails(413, "body-size-limit");
    let unsent = format!("{HEAD}Content-Length: 99999999999\r\nExpect: 100-continue\r\n\r\n");
    Answer::read(soupd.send_raw(unsent)).fails(413, "body-size-limit");
    let chunks = format!("200\r\n{}\r\n", "a".repeat(512)).repeat(3);
    Answer::read(soupd.send_raw(format!("{HEAD}Transfer-Encoding: chunked\r\n\r\n{chunks}"))).fails(413, "body-size");
    let form = format!("query={}", encode(&format!("ASK {{}} #{}", "a".repeat(1024))));
    soupd.ask("POST /sparql", &["Content-Type: application/x-www-form-urlencoded"], form).fails(413, "body-size-limit");
}

#[test]
fn a_form_has_only_so_many_parameters() {
    let (soupd, fields) = (Soupd::new(&[]), ["Content-Type: application/x-www-form-urlencoded"]);
    let ask = |count| soupd.ask("POST /sparql", &fields, "query=ASK{}".to_owned() + &"&quiet".repeat(count));
    ask(999).ok();
    ask(1000).fails(400, "parameter-limit");
}

#[test]
fn slow_senders_hold_no_place() {
    let soupd = Soupd::new(&["--max-requests", "1", "--client-timeout", "60"]);
    let bodies = (0..20).map(|_| soupd.send_raw(format!("{HEAD}Content-Length: 4000000\r\n\r\n<p>")));
    let _held: Vec<_> = bodies.chain((0..20).map(|_| soupd.send_raw(HEAD))).collect();
    soupd.post("/pyx", long_page(1 << 20)).ok();
}

#[test]
fn bodies_that_wait_cannot_fill_the_disk() {
    let soupd = Soupd::new(&["--max-requests", "1", "--max-body", "5M", "--client-timeout", "60"]);
    let page = long_page(9 << 19);
    let stalled = [(); 3].map(|()| soupd.send_raw(format!("{HEAD}Content-Length: {}\r\n\r\n{page}", 5 << 20)));
    stalled.iter().for_each(|socket| socket.set_read_timeout(Some(Duration::from_millis(50))).unwrap());
    let refused = stalled.iter().cycle().take(600).find(|socket| socket.peek(&mut [0]).is_ok());
    Answer::read(refused.unwrap()).fails(503, "request-limit");
    soupd.post("/pyx", PAGE).ok();
    drop(stalled);
    assert!((0..20).any(|_| soupd.post("/pyx", &page).status == 200));
}

#[test]
fn silent_clients_are_dropped() {
    let soupd = Soupd::new(&["--client-timeout", "0.3"]);
    let (mut head, body) = (soupd.send_raw(HEAD), soupd.send_raw(format!("{HEAD}Content-Length: 9\r\n\r\n<p>")));
    Answer::read(body).fails(408, "client-time-limit");
    head.read_to_end(&mut Vec::new()).unwrap();

    let reader = start_flood(&soupd);
    let is_reset = |_| {
        sleep(Duration::from_millis(50));
        reader.take_error().unwrap().is_some()
    };
    assert!((0..500).any(is_reset));
}

#[test]
fn a_client_that_does_not_read_gives_way() {
    let soupd = Soupd::new(&["--max-requests", "1", "--client-timeout", "100", "--timeout", "100"]);
    let reader = soupd.send("POST /pyx", &[], long_page(24 << 20));
    reader.peek(&mut [0]).unwrap();
    soupd.post("/pyx", PAGE).ok();
    assert!(!Answer::read(reader).is_whole);
}

#[test]
fn an_endless_query_is_stopped() {
    let soupd = Soupd::new(&["--timeout", "1", "--max-requests", "1"]);
    soupd.get(&silent_query()).fails(503, "request-time-limit");
    let flood = Answer::read(start_flood(&soupd));
    assert!(flood.status == 200 && !flood.is_whole);
    soupd.post("/pyx", PAGE).ok();
}

#[test]
fn endless_queries_leave_room_and_end_with_their_clients() {
    let soupd = Soupd::new(&["--max-requests", "2", "--client-timeout", "2", "--timeout", "100"]);
    let (endless, quick) = (soupd.send(&format!("GET {}", silent_query()), &[], ""), sparql("ASK {}"));
    let refusal = (0..50).map(|_| soupd.get(&quick)).find(|answer| answer.status != 200).unwrap();
    refusal.fails(503, "request-limit");
    assert_eq!(refusal.field("retry-after"), "5");
    soupd.post("/pyx", PAGE).ok();
    drop(endless);
    assert!((0..10).any(|_| soupd.get(&quick).status == 200));
}

#[test]
fn connections_past_the_limit_get_503() {
    let soupd = Soupd::new(&["--max-connections", "2"]);
    let held = [soupd.connect(), soupd.connect()];
    soupd.get("/").fails(503, "connection-limit");
    drop(held);
    assert!((0..100).any(|_| soupd.get("/").status == 200));
}

/// Starts a request whose body is still to come, and returns once the service waits for that.
fn start_upload(soupd: &Soupd) -> TcpStream {
    let mut socket = soupd.send_raw(format!("{HEAD}Content-Length: 7\r\nExpect: 100-continue\r\n\r\n"));
    socket.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    socket
}

/// Sends SIGTERM, and returns once the service has closed an idle connection for it.
fn terminate(soupd: &Soupd) {
    let mut idle = soupd.send_raw("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    idle.peek(&mut [0]).unwrap();
    soupd.terminate();
    idle.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn sigterm_lets_running_requests_finish() {
    let mut soupd = Soupd::new(&["--client-timeout", "100"]);
    let (mut upload, download) = (start_upload(&soupd), soupd.send("POST /pyx", &[], long_page(12 << 20)));
    download.peek(&mut [0]).unwrap();
    terminate(&soupd);
    upload.write_all(b"<p>late").unwrap();
    assert!(Answer::read(upload).ok().contains("-late\n"));
    assert!(Answer::read(download).ok().ends_with(")html\n"));
    assert_eq!(soupd.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_second_signal_stops_at_once() {
    let mut soupd = Soupd::new(&["--client-timeout", "100", "--timeout", "100"]);
    let _upload = start_upload(&soupd);
    terminate(&soupd);
    soupd.terminate();
    assert_eq!(soupd.child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_query_that_spills_too_much_is_stopped() {
    let soupd = Soupd::new(&["--memory", "256K", "--max-spill", "3M", "--max-requests", "1"]);
    let sorted = |pattern: &str| sparql(&format!("SELECT ?id {{ {pattern} BIND(STRUUID() AS ?id) }} ORDER BY ?id"));
    soupd.get(&sorted(&endless())).fails(503, "spill-limit");
    let some: String = endless().split_inclusive('}').take(4).collect();
    for _ in 0..3 {
        assert_eq!(soupd.get(&format!("{}&to=csv", sorted(&some))).ok().lines().count(), 10_001);
    }
}

#[test]
fn the_spill_limit_covers_spooled_data_and_pages() {
    let soupd = Soupd::new(&["--memory", "256K", "--max-spill", "1M"]);
    soupd.post("/soupfix", crate::gzip(long_page(32 << 20))).fails(503, "spill-limit");
    let data: String = (0..40_000).map(|number| format!("<x:{number}> <x:p> \"{number:099}\" .\n")).collect();
    let join = format!("POST {}", sparql("SELECT (COUNT(*) AS ?n) { ?a ?p ?o . ?b ?q ?o }"));
    soupd.ask(&join, &["Content-Type: application/n-triples"], data).fails(503, "spill-limit");
}

#[test]
fn zstd_gets_the_window_that_http_allows() {
    let packed = |window_log| {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(window_log).unwrap();
        encoder.write_all(PAGE.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let soupd = Soupd::new(&[]);
    soupd.post("/pyx", packed(23)).ok();
    soupd.post("/pyx", packed(24)).fails(422, "too much memory");
    soupd.post("/pyx", crate::gzip(packed(27))).fails(422, "too much memory");
}
