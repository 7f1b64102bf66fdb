//! Runs stylesheets, and decides which documents they get.
//!
//! Each document goes through our own parser first. So libxslt sees only well-formed UTF-8 without
//! a DTD, and `document()` can read tag soup.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use url::Url;

use super::faults::{self, FAILED};
use crate::input::{Document, Notebook, PageFormat, PageReader};
use crate::markup::{MarkupWriter, Style};
use crate::report::{Kind, Report};
use crate::sync::lock;
use crate::web::{Accept, Fetcher, Memo, Policy, Request};
use crate::xslt::{self, Processor};

/// How many documents one transformation may open, with its imports.
const DOCUMENT_LIMIT: usize = 64;
/// A stylesheet that has run out of time or memory this often is not run again.
const STRIKE_LIMIT: u32 = 3;
/// How many such stylesheets are remembered.
const STRUCK_LIMIT: usize = 1024;
const XSLT_NAMESPACE: &[u8] = b"http://www.w3.org/1999/XSL/Transform";

/// A document as libxslt gets it.
#[derive(Clone)]
struct Xml {
    /// Its final URL.
    url: Url,
    text: Arc<[u8]>,
}

/// Whose stylesheet it is, and so what it may open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    /// A page names it. It gets documents from the web.
    Stranger,
    /// It also gets the local files that it spells out, and those from the web only if `may_fetch`.
    User { may_fetch: bool },
}

/// What went wrong. A result may still come, if it was only a further document that was missing.
pub(super) type Faults = Vec<(&'static Kind, String)>;

pub(super) struct Stylesheets {
    fetcher: Fetcher,
    time_limit: Duration,
    documents: Memo<Result<Xml, String>>,
    /// Those that no thread is using.
    processors: Mutex<Vec<Processor>>,
    strikes: Mutex<HashMap<Url, (u32, xslt::Error)>>,
}

impl Stylesheets {
    pub fn new(fetcher: Fetcher, time_limit: Duration) -> Self {
        Self {
            fetcher,
            time_limit,
            documents: Memo::default(),
            processors: Mutex::default(),
            strikes: Mutex::default(),
        }
    }

    /// The output of the stylesheet at `url` for a page, given as its address and its XML.
    pub fn apply(&self, url: &Url, author: Author, page: (&str, &[u8]), faults: &mut Faults) -> Option<Vec<u8>> {
        let is_own_file = author != Author::Stranger && url.scheme() == "file";
        let stylesheet = self.document(url, is_own_file).map_err(|why| faults.push((&FAILED, why))).ok()?;
        let struck_out = lock(&self.strikes).get(url).filter(|(count, _)| *count >= STRIKE_LIMIT).cloned();
        if let Some((count, error)) = struck_out {
            faults.push((faults::kind_of(&error), format!("not run again after {count} times: {error}")));
            return None;
        }
        let mut processor = lock(&self.processors).pop().unwrap_or_else(|| Processor::new(self.time_limit));
        let name = stylesheet.url.to_string();
        let mut supply = Supply { stylesheets: self, author, given: vec![stylesheet], requests: 0, faults };
        let outcome = processor.apply(&name, page, &mut supply);
        lock(&self.processors).push(processor);
        let fail = |error: xslt::Error| {
            faults.push((faults::kind_of(&error), error.to_string()));
            if matches!(error, xslt::Error::TimeLimit(_) | xslt::Error::MemoryLimit) && author == Author::Stranger {
                let mut strikes = lock(&self.strikes);
                if strikes.len() >= STRUCK_LIMIT {
                    strikes.clear();
                }
                strikes.entry(url.clone()).or_insert((0, error)).0 += 1;
            }
        };
        outcome.map_err(fail).ok()
    }

    fn document(&self, url: &Url, may_be_file: bool) -> Result<Xml, String> {
        if url.scheme() == "file" && !(may_be_file && self.fetcher.options().policy == Policy::User) {
            return Err("refused: a local file is read only if you name it, by --transform or --map".into());
        }
        self.documents.get(url.as_str(), || {
            let document = match url.scheme() {
                "file" => Document::of_file(url),
                _ => Document::fetch(&self.fetcher, Request::linked(url.clone(), Accept::Stylesheet)),
            };
            let xml = document.map_err(|error| error.to_string()).and_then(|document| to_xml(&document));
            let size = xml.as_ref().map_or(0, |xml| xml.text.len());
            (xml, size)
        })
    }
}

fn to_xml(document: &Document) -> Result<Xml, String> {
    let page = match memchr::memmem::find(&document.bytes, XSLT_NAMESPACE) {
        Some(_) => document.page_in(PageFormat::Xml),
        None => document.page().map_err(|what| format!("this is {what}, not XML"))?,
    };
    let (mut text, mut notebook) = (Vec::new(), Notebook::new(&Report::default()));
    let outcome =
        PageReader::default().read(page, &mut MarkupWriter::new(&mut text, Style::default()), &mut notebook.report);
    outcome.map_err(|error| error.to_string())?;
    match notebook.losses().first() {
        Some(loss) => Err(Notebook::describe(loss)),
        None => Ok(Xml { url: document.served.url.clone(), text: text.into() }),
    }
}

/// The documents of one transformation.
struct Supply<'a> {
    stylesheets: &'a Stylesheets,
    author: Author,
    /// The stylesheet, and the local files that it has opened.
    given: Vec<Xml>,
    requests: usize,
    faults: &'a mut Faults,
}

impl Supply<'_> {
    fn document(&mut self, url: &str) -> Result<Xml, String> {
        let url = Url::parse(url).map_err(|error| error.to_string())?;
        if let Some(given) = self.given.iter().find(|given| given.url == url) {
            return Ok(given.clone());
        }
        if url.scheme() != "file" && self.author == (Author::User { may_fetch: false }) {
            return Err("it is fetched only with --fetch".into());
        }
        let xml = self.stylesheets.document(&url, url.scheme() == "file" && self.is_spelled_out(&url))?;
        self.given.extend((url.scheme() == "file").then(|| xml.clone()));
        Ok(xml)
    }

    /// Whether a local stylesheet has `url` in quotes. A page cannot then have chosen it.
    fn is_spelled_out(&self, url: &Url) -> bool {
        self.given.iter().filter(|given| given.url.scheme() == "file").any(|file| {
            let text = String::from_utf8_lossy(&file.text).replace("&quot;", "\"").replace("&apos;", "'");
            text.split(['"', '\'']).any(|quoted| file.url.join(quoted).is_ok_and(|named| named == *url))
        })
    }
}

impl xslt::Documents for Supply<'_> {
    fn load(&mut self, url: &str) -> Option<Arc<[u8]>> {
        self.requests += 1;
        if self.requests > DOCUMENT_LIMIT {
            let message = || format!("a transformation may open {DOCUMENT_LIMIT} documents");
            self.faults.extend((self.requests == DOCUMENT_LIMIT + 1).then(|| (&faults::GRDDL_LIMIT, message())));
            return None;
        }
        let document = self.document(url);
        document
            .map(|xml| xml.text)
            .map_err(|why| self.faults.push((&FAILED, format!("cannot open {url}: {why}"))))
            .ok()
    }
}
