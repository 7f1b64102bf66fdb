//! What a URL gave: its bytes with the codings undone, and what the server said of them.

use std::io::{self, Cursor, Read, Seek, Write};
use std::path::Path;

use url::Url;

use super::{Body, Content, MediaType, PageFormat, PageHints, RawPage, Source, Stream, format_extension, http};
use crate::spill;
use crate::web::{self, Fetcher, Request, Response};

/// What a server said of a document.
#[derive(Clone, Debug)]
pub struct Served {
    /// The final URL.
    pub url: Url,
    /// Its `Content-Type`.
    pub media_type: MediaType,
    /// Its `Link` header fields.
    pub link: String,
}

impl Served {
    /// The final URL as a valid IRI.
    pub fn address(&self) -> String {
        super::valid_address(self.url.as_str()).unwrap_or_else(|| self.url.origin().ascii_serialization())
    }

    /// The extension that a file of this document would have.
    pub(super) fn extension(&self) -> String {
        match &*self.media_type.essence {
            "text/html" => "html".into(),
            "application/xhtml+xml" => "xhtml".into(),
            "application/rdf+xml" => "rdf".into(),
            "text/turtle" | "application/x-turtle" | "text/n3" | "application/trig" => "trig".into(),
            "application/n-triples" | "application/n-quads" | "text/x-nquads" => "nq".into(),
            other if other.ends_with("/xml") || other.ends_with("+xml") => "xml".into(),
            other if other.ends_with("/json") || other.ends_with("+json") => "json".into(),
            _ => format_extension(Path::new(self.url.path())),
        }
    }
}

/// The body of a response, decoded and held to its size limit.
pub struct Download {
    /// What the server said.
    pub served: Served,
    body: Box<dyn Read + Send>,
    size_limit: u64,
}

impl Download {
    /// Waits for the first bytes if there are codings to undo.
    pub(crate) fn new(response: Response) -> Result<Self, web::Error> {
        let Response { url, content_type, content_encoding, link, size_limit, body } = response;
        let mut body: Box<dyn Read + Send> = Box::new(Limited::new(body, size_limit));
        if !content_encoding.is_empty() {
            let decoded = http::decode(body, &http::codings([Some(content_encoding.as_bytes())]))?;
            body = Box::new(Limited::new(decoded, size_limit));
        }
        Ok(Self {
            served: Served { url, media_type: MediaType::parse(content_type.as_bytes()), link },
            body,
            size_limit,
        })
    }

    /// Takes the whole body into memory. A compressed file is unpacked, under the same limit.
    pub(crate) fn into_document(mut self) -> Result<Document, web::Error> {
        let mut bytes = Vec::with_capacity(16 << 10);
        self.body.read_to_end(&mut bytes)?;
        if matches!(Content::of(&bytes), Content::Binary(_)) {
            let stream = Stream::decompressed(Cursor::new(std::mem::take(&mut bytes)))?;
            Limited::new(stream, self.size_limit).read_to_end(&mut bytes)?;
        }
        Ok(Document { served: self.served, bytes })
    }

    /// Takes the body aside, so that the connection is free and little memory is held until it is read.
    /// The outer error is that of the temporary file.
    pub(crate) fn spool(mut self, memory: usize) -> io::Result<Result<Self, web::Error>> {
        let (mut spool, mut piece) = (tempfile::spooled_tempfile(memory), [0; 8 << 10]);
        loop {
            match self.body.read(&mut piece) {
                Ok(0) => break,
                Ok(count) => spool.write_all(&piece[..count]).map_err(spill::describe)?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Ok(Err(error.into())),
            }
        }
        spool.rewind().map_err(spill::describe)?;
        Ok(Ok(Self { body: Box::new(spool), ..self }))
    }
}

impl Read for Download {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.body.read(out)
    }
}

/// A whole document in memory.
pub struct Document {
    /// What the server said.
    pub served: Served,
    /// Its bytes.
    pub bytes: Vec<u8>,
}

impl Document {
    /// Fetches a document.
    pub(crate) fn fetch(fetcher: &Fetcher, request: Request) -> Result<Self, web::Error> {
        Download::new(fetcher.get(request)?)?.into_document()
    }

    /// Reads the file at a `file:` URL.
    pub(crate) fn of_file(url: &Url) -> Result<Self, web::Error> {
        let bytes = std::fs::read(url.to_file_path().map_err(|()| web::Error::BadUrl(url.to_string()))?)?;
        Ok(Self { served: Served { url: url.clone(), media_type: MediaType::default(), link: String::new() }, bytes })
    }

    /// The document as an input, for the readers of RDF.
    pub(crate) fn open(&self) -> (Source, Stream) {
        (Source::served(self.served.clone()), Stream::of_bytes(self.bytes.clone()))
    }

    /// The document as a page, or what it is instead. It is never taken for PYX or an archive.
    pub(crate) fn page(&self) -> Result<RawPage<'_>, &'static str> {
        let format = match (Content::of(&self.bytes), &*self.served.extension()) {
            (Content::Binary(what), _) => return Err(what),
            (Content::Rdf, _) => return Err("RDF"),
            (_, "html") if self.served.media_type.essence == "text/html" => PageFormat::Html,
            (_, "xhtml") => PageFormat::Xhtml,
            (Content::Xml | Content::Markup, "xml" | "rdf" | "rss" | "atom" | "svg" | "xsl" | "xslt" | "opml") => {
                PageFormat::Xml
            }
            (Content::Xml, _) => PageFormat::Xhtml,
            (Content::Markup, _) | (_, "html" | "htm") => PageFormat::Html,
            (Content::Warc | Content::Arc, _) => return Err("a web archive"),
            (_, "json" | "jsonld") => return Err("JSON"),
            _ => return Err("text without markup"),
        };
        Ok(self.page_in(format))
    }

    /// The document as a page in this format, whatever it seems to be.
    pub(crate) fn page_in(&self, format: PageFormat) -> RawPage<'_> {
        let hints = PageHints { address: Some(self.served.address()), format, charset: self.served.media_type.charset };
        RawPage { hints, body: Body::Whole(&self.bytes) }
    }
}

/// Gives the bytes up to the limit, and then fails if there are more.
struct Limited<R> {
    reader: io::Take<R>,
    limit: u64,
}

impl<R: Read> Limited<R> {
    fn new(reader: R, limit: u64) -> Self {
        Self { reader: reader.take(limit), limit }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.reader.limit() == 0 && self.reader.get_mut().read(&mut [0])? > 0 {
            return Err(web::Error::SizeLimit(self.limit).into());
        }
        self.reader.read(out)
    }
}
