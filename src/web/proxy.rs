//! The proxy variables, read as curl reads them.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::Url;

use super::Error;

/// The value of a variable, by its name in lower or upper case.
fn variable(name: &str) -> Option<String> {
    let value = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    // A web server passes a stranger's `Proxy` header to its scripts as HTTP_PROXY.
    let is_forgeable = || name == "http_proxy" && std::env::var_os("REQUEST_METHOD").is_some();
    value(name.to_owned()).or_else(|| value(name.to_ascii_uppercase()).filter(|_| !is_forgeable()))
}

/// The proxies for `http` and `https`, and the hosts that are reached without one.
#[derive(Default)]
pub(super) struct Proxies {
    http: Option<String>,
    https: Option<String>,
    exempt: String,
}

impl Proxies {
    pub fn from_environment() -> Self {
        let or_all = |name| variable(name).or_else(|| variable("all_proxy"));
        let exempt = variable("no_proxy").unwrap_or_default().to_ascii_lowercase();
        Self { http: or_all("http_proxy"), https: or_all("https_proxy"), exempt }
    }

    /// The address of the proxy for `url`, if it has one.
    pub fn address_for(&self, url: &Url) -> Option<&str> {
        let address = if url.scheme() == "https" { &self.https } else { &self.http };
        address.as_deref().filter(|_| !self.exempt.split([',', ' ']).any(|entry| is_exempt(url, entry)))
    }
}

/// A `pinned` proxy is given the address that the guard checked, and no name to look up again.
pub(super) fn configure(address: &str, pinned: bool) -> Result<Proxy, Error> {
    // The value is not quoted, since it may hold a password.
    let wrong = |_| Error::Failed("a proxy variable does not hold the URL of an HTTP or SOCKS proxy".into());
    let proxy = Proxy::new(address).map_err(wrong)?;
    if !pinned {
        return Ok(proxy);
    }
    let protocol = match proxy.protocol() {
        ProxyProtocol::Socks4A => ProxyProtocol::Socks4,
        ProxyProtocol::Socks5h => ProxyProtocol::Socks5,
        other => other,
    };
    let mut builder = Proxy::builder(protocol).host(proxy.host()).port(proxy.port());
    if let Some(username) = proxy.username() {
        builder = builder.username(username).password(proxy.password().unwrap_or_default());
    }
    builder.resolve_target(true).force_tunnel(true).build().map_err(wrong)
}

/// An entry is `*`, a domain with all below it, an address or a block, perhaps with a port.
fn is_exempt(url: &Url, entry: &str) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    if let Some((block, bits)) = entry.split_once('/') {
        let shared = match (host.parse(), block.parse()) {
            (Ok(IpAddr::V4(host)), Ok(IpAddr::V4(block))) => (host.to_bits() ^ block.to_bits()).leading_zeros(),
            (Ok(IpAddr::V6(host)), Ok(IpAddr::V6(block))) => (host.to_bits() ^ block.to_bits()).leading_zeros(),
            _ => return false,
        };
        return bits.parse().is_ok_and(|bits| shared >= bits);
    }
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let name = entry.strip_suffix(&port).unwrap_or(entry).trim_matches(['[', ']', '.', '*']);
    entry == "*"
        || (!name.is_empty() && host.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exemptions_cover_domains_ports_and_blocks() {
        let check = |url: &str, entry| is_exempt(&Url::parse(url).unwrap(), entry);
        for entry in ["*", "example.org", ".example.org", "*.example.org", "www.example.org:80"] {
            assert!(check("http://www.example.org/", entry), "{entry}");
        }
        for entry in ["", "ample.org", "www.example.org:81", "10.0.0.0/8"] {
            assert!(!check("http://www.example.org/", entry), "{entry}");
        }
        assert!(check("http://10.2.3.4/", "10.0.0.0/8") && !check("http://11.2.3.4/", "10.0.0.0/8"));
        assert!(check("http://[::1]:8/", "::1"));
    }
}
