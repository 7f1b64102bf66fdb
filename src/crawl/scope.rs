//! `--allow`: the part of the web that a crawl stays in.

use std::collections::HashSet;
use std::str::FromStr;

use url::Url;

use super::task::host_of;
use crate::web::{HostPattern, is_web_url, public_form};

/// A host, or the URLs on it that start with a prefix.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// The host.
    pub host: HostPattern,
    prefix: String,
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.contains('/') {
            return Ok(Self { host: text.parse()?, prefix: String::new() });
        }
        let url = Url::parse(text).ok().filter(is_web_url).ok_or("expected a host, or a URL that starts with http")?;
        Ok(Self { host: HostPattern::of(&url), prefix: public_form(&url).into() })
    }
}

pub(super) struct Scope {
    allowed: Vec<Allowance>,
    /// The hosts that the crawl starts from and that no allowance speaks of.
    own_hosts: HashSet<String>,
}

impl Scope {
    pub fn new(allowed: Vec<Allowance>) -> Self {
        Self { allowed, own_hosts: HashSet::new() }
    }

    pub fn start_from(&mut self, url: &Url) {
        if !self.allowed.is_empty() && !self.allowed.iter().any(|allowance| allowance.host.matches(url)) {
            self.own_hosts.insert(host_of(url).to_owned());
        }
    }

    pub fn holds(&self, url: &Url) -> bool {
        let allows = |allowance: &Allowance| allowance.host.matches(url) && url.as_str().starts_with(&allowance.prefix);
        self.allowed.is_empty() || self.allowed.iter().any(allows) || self.own_hosts.contains(host_of(url))
    }
}
