//! Runs the real binaries. Each test crate uses its own part of this.
#![allow(dead_code)]

pub mod suite;

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

/// What a finished tool left behind.
pub struct Outcome {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    /// Standard output as text, whatever the exit status.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).expect("output is UTF-8")
    }

    /// Standard output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.text().to_owned()
    }
}

/// The folder that holds the binaries under test.
pub fn binaries() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    test.ancestors().nth(2).unwrap().to_owned()
}

pub fn command(tool: &str) -> Command {
    let mut command = Command::new(binaries().join(tool));
    for variable in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(variable).env_remove(variable.to_uppercase());
    }
    command
}

/// Runs a tool with `stdin` as its standard input.
pub fn run<A: AsRef<OsStr>>(tool: &str, arguments: &[A], stdin: impl AsRef<[u8]>) -> Outcome {
    run_command(command(tool).args(arguments), stdin.as_ref())
}

pub fn run_command(command: &mut Command, stdin: &[u8]) -> Outcome {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        // A tool may rightly stop reading.
        scope.spawn(move || pipe.write_all(stdin));
        child.wait_with_output().unwrap()
    });
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Outcome { status: output.status.code().unwrap_or(-1), stdout: output.stdout, stderr }
}

/// What a run on a large stream came to.
pub struct Measured {
    pub status: i32,
    pub output_bytes: u64,
    pub stderr: String,
    /// Zero where the system has no `/proc`.
    pub peak_mib: u64,
}

/// Feeds a tool from `write`, discards its output and watches its peak memory.
pub fn run_measured(tool: &str, arguments: &[&str], write: impl FnOnce(&mut dyn Write) + Send) -> Measured {
    let mut child = command(tool)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (stdin, mut stdout, mut stderr) =
        (child.stdin.take().unwrap(), child.stdout.take().unwrap(), child.stderr.take().unwrap());
    thread::scope(|scope| {
        scope.spawn(move || write(&mut std::io::BufWriter::new(stdin)));
        let output = scope.spawn(move || std::io::copy(&mut stdout, &mut std::io::sink()).unwrap());
        let errors = scope.spawn(move || {
            let mut text = String::new();
            stderr.read_to_string(&mut text).map(|_| text).unwrap()
        });
        let mut peak_kib = 0;
        let status = loop {
            let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let peak =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
            peak_kib = peak.unwrap_or(peak_kib);
            match child.try_wait().unwrap() {
                Some(status) => break status.code().unwrap_or(-1),
                None => thread::sleep(std::time::Duration::from_millis(2)),
            }
        };
        Measured {
            status,
            output_bytes: output.join().unwrap(),
            stderr: errors.join().unwrap(),
            peak_mib: peak_kib >> 10,
        }
    })
}

/// A folder that vanishes with the test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.root().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a file, with the folders above it, and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    std::io::copy(&mut flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()), &mut compressed).unwrap();
    compressed
}

pub fn warc_record(kind: &str, address: &str, media_type: &str, block: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {address}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

/// A WARC record of a successful HTTP response.
pub fn warc_response(address: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    warc_record(
        "response",
        address,
        "application/http; msgtype=response",
        &[format!("HTTP/1.1 200 OK\r\n{headers}\r\n\r\n").as_bytes(), body].concat(),
    )
}
