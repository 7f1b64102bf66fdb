//! A local mirror: a folder for each host, and in it a file for each URL.
//!
//! A file holds one line of JSON, which names the format and gives the URL, status and header
//! fields, and then the body as it came. It gets its name only when it is whole.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

use super::message::{Field, Fields, Reply};
use super::{Error, Request, public_form};

const FORMAT_KEY: &str = "soupline-cache";
const FORMAT_VERSION: u64 = 1;
const HEAD_LIMIT: u64 = 1 << 20;
const FOLDER_NAME_LIMIT: usize = 200;

/// The place of one URL in the cache.
pub(super) struct Slot<'a> {
    request: &'a Request,
    url: Url,
    path: PathBuf,
}

/// A copy from the cache.
pub(super) struct Copy {
    pub reply: Reply,
    /// The server may have another document for the kind that is wanted now.
    is_other_variant: bool,
}

impl Copy {
    /// The header fields that ask whether this copy is still good.
    pub fn conditions(&self) -> Vec<(&'static str, &str)> {
        let fields = [("if-none-match", Field::Etag), ("if-modified-since", Field::LastModified)];
        let conditions = fields.into_iter().map(|(name, field)| (name, self.reply.fields.get(field)));
        let is_usable = self.reply.status / 100 == 2 && !self.is_other_variant;
        conditions.filter(|(_, value)| is_usable && !value.is_empty() && value.is_ascii()).collect()
    }
}

impl<'a> Slot<'a> {
    pub fn new(cache: &Path, request: &'a Request) -> Self {
        let url = public_form(&request.url);
        let host = url.host_str().unwrap_or_default().chars().take(FOLDER_NAME_LIMIT);
        let host: String = host.map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' }).collect();
        let folder = format!("{host}_{}", url.port_or_known_default().unwrap_or_default());
        let path = cache.join(folder).join(format!("{:032x}", xxh3_128(url.as_str().as_bytes())));
        Self { request, url, path }
    }

    /// The stored copy. One that is damaged or in another format counts as none.
    pub fn load(&self) -> Option<Copy> {
        let mut file = BufReader::new(File::open(&self.path).ok()?);
        let mut line = Vec::new();
        file.by_ref().take(HEAD_LIMIT).read_until(b'\n', &mut line).ok()?;
        let head: Value = serde_json::from_slice(&line).ok()?;
        if head[FORMAT_KEY] != FORMAT_VERSION || head["url"] != self.url.as_str() {
            return None;
        }
        let fields = Fields::from_fn(|name| head["fields"][name].as_str().unwrap_or_default().to_owned());
        let varies = fields.get(Field::Vary).split(',').any(|name| name.trim().eq_ignore_ascii_case("accept"));
        let length = file.get_ref().metadata().ok()?.len().checked_sub(line.len() as u64);
        let reply = Reply { status: head["status"].as_u64()?.try_into().ok()?, fields, length, body: Box::new(file) };
        Some(Copy { reply, is_other_variant: varies && head["accept"] != self.request.accept.header() })
    }

    /// Stores a document as its body is read, and any other reply at once and without its body.
    pub fn store(self, mut reply: Reply) -> Result<Reply, Error> {
        let head = json!({
            FORMAT_KEY: FORMAT_VERSION,
            "url": self.url.as_str(),
            "accept": self.request.accept.header(),
            "status": reply.status,
            "fields": reply.fields.to_json(),
        });
        let folder = self.path.parent().expect("a slot is in a folder");
        let mut file = fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder)).map_err(unwritable)?;
        file.write_all(format!("{head}\n").as_bytes()).map_err(unwritable)?;
        if reply.status / 100 == 2 {
            reply.body = Box::new(Storing { body: reply.body, file: Some(file), path: self.path });
        } else {
            file.persist(&self.path).map_err(|error| unwritable(error.error))?;
        }
        Ok(reply)
    }
}

fn unwritable(error: io::Error) -> Error {
    Error::Failed(format!("cannot write to the cache: {error}"))
}

struct Storing {
    body: Box<dyn Read + Send>,
    file: Option<NamedTempFile>,
    path: PathBuf,
}

impl Read for Storing {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // After any error the file is gone, so that half a body is never kept.
        let Some(mut file) = self.file.take_if(|_| !out.is_empty()) else { return self.body.read(out) };
        let count = self.body.read(out)?;
        if count == 0 {
            file.persist(&self.path).map_err(|error| unwritable(error.error))?;
        } else {
            file.write_all(&out[..count]).map_err(unwritable)?;
            self.file = Some(file);
        }
        Ok(count)
    }
}
