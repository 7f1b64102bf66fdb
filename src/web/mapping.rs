//! `--map`: URLs that are served from a folder or a file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use url::Url;

use super::message::{Fields, Reply};
use super::{Error, is_web_url};

/// Tried in this order for a URL that names no file, as a server that negotiates would.
const MEDIA_TYPES: [(&str, &str); 14] = [
    ("html", "text/html"),
    ("htm", "text/html"),
    ("xhtml", "application/xhtml+xml"),
    ("rdf", "application/rdf+xml"),
    ("ttl", "text/turtle"),
    ("nt", "application/n-triples"),
    ("nq", "application/n-quads"),
    ("trig", "application/trig"),
    ("xml", "application/xml"),
    ("svg", "image/svg+xml"),
    ("xsl", "application/xslt+xml"),
    ("xslt", "application/xslt+xml"),
    ("jsonld", "application/ld+json"),
    ("json", "application/json"),
];

/// `URL=PATH`: the URL and all below it are read from the path.
#[derive(Clone, Debug)]
pub struct Mapping {
    prefix: String,
    path: PathBuf,
}

impl FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Either side may hold an equals sign.
        let sides = || text.match_indices('=').map(|(at, _)| (&text[..at], Path::new(&text[at + 1..])));
        let wrong = || "expected URL=PATH, such as http://example.org/=site".to_owned();
        let (_, last) = sides().next_back().ok_or_else(wrong)?;
        let missing = || format!("{} does not exist", last.display());
        let (prefix, path) = sides().find(|(_, path)| path.exists()).ok_or_else(missing)?;
        let prefix = Url::parse(prefix).ok().filter(is_web_url).ok_or_else(wrong)?;
        Ok(Self { prefix: prefix[..url::Position::AfterQuery].to_owned(), path: path.to_owned() })
    }
}

impl Mapping {
    /// The mapping with the longest prefix of `url`, and the rest of `url`.
    pub(super) fn find<'a>(mappings: &'a [Self], url: &'a Url) -> Option<(&'a Self, &'a str)> {
        let rest = |mapping: &Self| {
            let rest = url[..url::Position::AfterQuery].strip_prefix(&mapping.prefix)?;
            let is_below = mapping.prefix.ends_with('/') || rest.starts_with(['/', '?']);
            (rest.is_empty() || (is_below && (rest.starts_with('?') || mapping.path.is_dir()))).then_some(rest)
        };
        mappings.iter().filter_map(|mapping| Some((mapping, rest(mapping)?))).min_by_key(|(_, rest)| rest.len())
    }

    pub(super) fn serve(&self, rest: &str) -> Result<Reply, Error> {
        let mut path = self.path.clone();
        for segment in rest.split('?').next().unwrap_or_default().split('/').filter(|segment| !segment.is_empty()) {
            let name = percent_decode_str(segment).decode_utf8_lossy();
            if name == ".." || name.contains(['/', '\\', '\0']) {
                return Err(Error::Refused("the URL leads out of the folder that --map names".into()));
            }
            path.push(&*name);
        }
        let stem = if path.is_dir() { path.join("index") } else { path.clone() };
        let negotiated = MEDIA_TYPES.iter().map(|(extension, _)| stem.with_added_extension(extension));
        let found = std::iter::once(path.clone()).chain(negotiated).find(|path| path.is_file());
        let path = found.ok_or_else(|| Error::NotMapped(path.display().to_string()))?;
        let file = File::open(&path)?;
        let extension = path.extension().unwrap_or_default();
        let media_type = MEDIA_TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        let fields = Fields::from_fn(|name| match media_type {
            // A file that opens with an XML declaration is read as XML, as it would be outside a mapping.
            Some((_, media_type)) if name == "content-type" && *media_type != "text/html" => (*media_type).to_owned(),
            _ => String::new(),
        });
        Ok(Reply { status: 200, fields, length: Some(file.metadata()?.len()), body: Box::new(file) })
    }
}
