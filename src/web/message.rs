//! Requests and responses.

use std::io::Read;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

/// Where a URL comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// The user named it. It may be on a private address, and may be a dump of any size.
    Named,
    /// A document or a stranger named it.
    Linked,
}

/// The kind of document that is wanted, where a server has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accept {
    /// HTML or XML.
    Page,
    /// RDF, or else a page.
    Rdf,
    /// XSLT.
    Stylesheet,
    /// A JSON-LD context.
    JsonLd,
    /// Plain text.
    Text,
}

impl Accept {
    pub(super) fn header(self) -> &'static str {
        match self {
            Self::Page => "text/html, application/xhtml+xml, application/xml;q=0.8, */*;q=0.1",
            Self::Rdf => {
                "text/turtle, application/rdf+xml, application/n-triples, application/n-quads, application/trig, \
                 text/html;q=0.8, application/xhtml+xml;q=0.8, application/xml;q=0.5, */*;q=0.1"
            }
            Self::Stylesheet => "application/xslt+xml, application/xml, text/xml, text/xsl, */*;q=0.1",
            Self::JsonLd => "application/ld+json, application/json;q=0.9, */*;q=0.1",
            Self::Text => "text/plain, */*;q=0.1",
        }
    }
}

/// What to fetch.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The URL. Its fragment is ignored.
    pub url: Url,
    /// Where it comes from.
    pub standing: Standing,
    /// What is wanted.
    pub accept: Accept,
    /// The least time to wait before trying again.
    pub pause: Duration,
}

impl Request {
    /// A request for a URL that the user named.
    pub fn named(url: Url, accept: Accept) -> Self {
        Self { url, standing: Standing::Named, accept, pause: Duration::ZERO }
    }

    /// A request for a URL that a document names.
    pub fn linked(url: Url, accept: Accept) -> Self {
        Self { standing: Standing::Linked, ..Self::named(url, accept) }
    }
}

/// A document that is on its way.
pub(crate) struct Response {
    /// The final URL, without credentials or fragment.
    pub url: Url,
    /// The value of `Content-Type`, or nothing.
    pub content_type: String,
    /// The value of `Content-Encoding`, or nothing.
    pub content_encoding: String,
    /// The values of `Link`, or nothing.
    pub link: String,
    /// The most bytes that may be read from the body, before or after its codings are undone.
    pub size_limit: u64,
    /// The body as it came.
    pub body: Box<dyn Read + Send>,
}

/// What one request came to.
pub(crate) enum Step {
    /// The document.
    Arrived(Response),
    /// A redirect.
    Moved {
        /// Its status code.
        status: u16,
        /// Where to.
        to: Url,
    },
}

/// Whether the scheme is `http` or `https`.
pub(crate) fn is_web_url(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The URL without its credentials and fragment, fit for output.
pub(crate) fn public_form(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    // These fail only on a URL that cannot hold credentials.
    let _ = (url.set_password(None), url.set_username(""));
    url
}

/// The header fields that matter here, in the order of [`Field`].
const FIELD_NAMES: [&str; 8] =
    ["content-type", "content-encoding", "location", "etag", "last-modified", "vary", "link", "retry-after"];

#[derive(Clone, Copy)]
pub(super) enum Field {
    ContentType,
    ContentEncoding,
    Location,
    Etag,
    LastModified,
    Vary,
    Link,
    RetryAfter,
}

/// A response from the network, the cache or a mapped file, whatever its status.
pub(super) struct Reply {
    pub status: u16,
    pub fields: Fields,
    /// The length of the body, if it is known beforehand.
    pub length: Option<u64>,
    pub body: Box<dyn Read + Send>,
}

#[derive(Clone, Default)]
pub(super) struct Fields([String; FIELD_NAMES.len()]);

impl Fields {
    pub fn from_fn(value_of: impl Fn(&'static str) -> String) -> Self {
        Self(FIELD_NAMES.map(value_of))
    }

    /// Empty if the field is missing.
    pub fn get(&self, field: Field) -> &str {
        &self.0[field as usize]
    }

    pub fn to_json(&self) -> Value {
        let present = FIELD_NAMES.iter().zip(&self.0).filter(|(_, value)| !value.is_empty());
        Value::Object(present.map(|(&name, value)| (name.to_owned(), json!(value))).collect())
    }
}
