//! `soupd`, as a client sees it. Every server here is on loopback, and no URL leads anywhere else.

#[allow(dead_code)]
#[path = "../web/server.rs"]
mod site;
#[path = "../support/mod.rs"]
mod support;

mod client;
mod filters;
mod limits;
mod safety;
mod sparql;

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};
use std::time::Duration;

use client::Answer;
use rustix::process::{Pid, Signal, kill_process};

const PAGE: &str = "<!DOCTYPE html><title>Caf\u{e9}</title><meta name=og:title content=Choir><!-- note -->\
    <script type=application/ld+json>{\"@context\":\"https://schema.org\",\"@type\":\"Event\",\"name\":\"Gala\",}</script>\
    <div class=vcard><b class=fn>Ada <i>Example</b></i><x:y>bogon</x:y></div>";

/// A running service, which ends with the test.
struct Soupd {
    child: Child,
    /// Kept open, so that the service can log.
    _log: BufReader<ChildStderr>,
    address: String,
}

impl Soupd {
    /// One that sends no request at all.
    fn new(arguments: &[&str]) -> Self {
        Self::online(&[arguments, &["--offline"]].concat())
    }

    fn online(arguments: &[&str]) -> Self {
        let mut command = support::command("soupd");
        let mut child =
            command.args(["--listen", "127.0.0.1:0"]).args(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let (mut log, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        log.read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap_or_default().to_owned();
        let soupd = Self { child, _log: log, address };
        assert!(line.starts_with("soupd: listening on http://127.0.0.1:"), "{line}");
        soupd
    }

    fn connect(&self) -> TcpStream {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        socket
    }

    /// Sends `line` (method and target), `fields` and `body`, and leaves the answer unread.
    fn send(&self, line: &str, fields: &[&str], body: impl AsRef<[u8]>) -> TcpStream {
        let length = format!("Content-Length: {}", body.as_ref().len());
        let fields = [&["Host: localhost", "Connection: close", &length], fields].concat();
        self.send_raw(
            [format!("{line} HTTP/1.1\r\n{}\r\n\r\n", fields.join("\r\n")).as_bytes(), body.as_ref()].concat(),
        )
    }

    fn send_raw(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut socket = self.connect();
        std::io::Write::write_all(&mut socket, bytes.as_ref()).unwrap();
        socket
    }

    fn ask(&self, line: &str, fields: &[&str], body: impl AsRef<[u8]>) -> Answer {
        Answer::read(self.send(line, fields, body))
    }

    fn get(&self, target: &str) -> Answer {
        self.ask(&format!("GET {target}"), &[], "")
    }

    fn post(&self, target: &str, body: impl AsRef<[u8]>) -> Answer {
        self.ask(&format!("POST {target}"), &[], body)
    }

    fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }
}

impl Drop for Soupd {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn encode(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// The target of a GET for `query`.
fn sparql(query: &str) -> String {
    format!("/sparql?query={}", encode(query))
}

/// A page of about this size that takes little work.
fn long_page(size: usize) -> String {
    format!("<p>{}</p>\n", "word ".repeat(800)).repeat(size / 4000)
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
