//! A URL that is to be visited, and why.

use url::Url;
use xxhash_rust::xxh3::xxh3_128;

use crate::web::public_form;

/// How the crawl came to a URL. Of several, the first here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The user named it.
    Start,
    /// A blogroll lists it.
    Listed,
    /// A feed names it as its site.
    Site,
    /// A page links to it as RDF.
    Discovered,
    /// It is the object of any other `rdfs:seeAlso`.
    SeeAlso,
}

impl Role {
    const ALL: [Self; 5] = [Self::Start, Self::Listed, Self::Site, Self::Discovered, Self::SeeAlso];
}

#[derive(Clone, Debug)]
pub(super) struct Task {
    pub url: Url,
    pub role: Role,
    pub depth: u32,
    /// The fingerprints of the URLs that redirected here.
    pub via: Vec<u128>,
}

impl Task {
    pub fn new(mut url: Url, role: Role, depth: u32) -> Self {
        url.set_fragment(None);
        Self { url, role, depth, via: Vec::new() }
    }

    /// The URL without credentials.
    pub fn name(&self) -> String {
        public_form(&self.url).into()
    }

    pub fn fingerprint(&self) -> u128 {
        xxh3_128(self.name().as_bytes())
    }

    /// One line without its end. Lines sort by URL, and then by role.
    pub fn to_line(&self) -> String {
        let via: String = self.via.iter().map(|fingerprint| format!("\t{fingerprint:x}")).collect();
        format!("{}\t{}\t{}{via}", self.url, self.role as u8, self.depth)
    }

    pub fn from_line(line: &[u8]) -> Option<Self> {
        let mut fields = str::from_utf8(line).ok()?.split('\t');
        Some(Self {
            url: Url::parse(fields.next()?).ok()?,
            role: *Role::ALL.get(fields.next()?.parse::<usize>().ok()?)?,
            depth: fields.next()?.parse().ok()?,
            via: fields.map(|field| u128::from_str_radix(field, 16).ok()).collect::<Option<_>>()?,
        })
    }
}

/// Whom a request troubles: the host, and the port unless it is the scheme's own.
pub(super) fn host_of(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}
