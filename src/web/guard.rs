//! Which hosts a request may reach: any public address, and the others only by the user's word.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;
use std::sync::{PoisonError, RwLock};

use url::{Host, Url};

use super::Error;

/// The special-purpose blocks of IPv4 (RFC 6890) that are not on the public internet.
const CLOSED_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    // Multicast, reserved and broadcast.
    ([224, 0, 0, 0], 3),
];

/// `HOST`, `HOST:PORT`, `*.DOMAIN` or `*`. Without a port, it stands for all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern {
    /// As [`Url::host_str`] spells it, perhaps after `*.`.
    host: String,
    port: Option<u16>,
}

impl HostPattern {
    /// The host and port of `url`.
    pub(crate) fn of(url: &Url) -> Self {
        Self { host: url.host_str().unwrap_or_default().to_owned(), port: url.port_or_known_default() }
    }

    /// Whether this stands for every host.
    pub(crate) fn is_any(&self) -> bool {
        self.host == "*"
    }

    /// Whether `url` is on this host.
    pub(crate) fn matches(&self, url: &Url) -> bool {
        self.covers(url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
    }

    fn covers(&self, host: &str, port: u16) -> bool {
        let is_host = self.host.strip_prefix('*').map_or(self.host == host, |suffix| host.ends_with(suffix));
        is_host && self.port.is_none_or(|own| own == port)
    }
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "expected HOST, HOST:PORT or *.DOMAIN, such as example.org:8080".to_owned();
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| wrong())?)),
            None => (text, None),
        };
        let spelled = |host| Host::parse(host).ok().filter(|_| !str::contains(host, '*')).ok_or_else(wrong);
        let host = match host.strip_prefix("*.") {
            Some(domain) => format!("*.{}", spelled(domain)?),
            None if host == "*" => host.to_owned(),
            None => spelled(host)?.to_string(),
        };
        Ok(Self { host, port })
    }
}

/// Knows the hosts that the user vouched for. It takes some 20 bytes for each.
#[derive(Debug, Default)]
pub(super) struct Guard {
    allowed: Vec<HostPattern>,
    /// Hashes under a secret key, since a list of starts may name millions of hosts.
    named: RwLock<HashSet<u64>>,
    key: RandomState,
}

impl Guard {
    pub fn new(allowed: Vec<HostPattern>) -> Self {
        Self { allowed, ..Self::default() }
    }

    pub fn name(&self, url: &Url) {
        let (Some(host), Some(port)) = (url.host_str(), url.port_or_known_default()) else { return };
        let mut named = self.named.write().unwrap_or_else(PoisonError::into_inner);
        named.insert(self.key.hash_one((host, port)));
    }

    /// Whether this host and port may have any address.
    pub fn trusts(&self, host: &str, port: u16) -> bool {
        self.allowed.iter().any(|pattern| pattern.covers(host, port))
            || self.named.read().unwrap_or_else(PoisonError::into_inner).contains(&self.key.hash_one((host, port)))
    }

    /// Refuses what can be refused without a look-up, so that the cache gives away no more than the network.
    pub fn check_url(&self, url: &Url) -> Result<(), Error> {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let address = match url.host() {
            _ if !super::is_web_url(url) => {
                return Err(Error::Refused(format!("only http and https are fetched, not {}:", url.scheme())));
            }
            Some(Host::Ipv4(address)) => address.into(),
            Some(Host::Ipv6(address)) => address.into(),
            _ if host.trim_end_matches('.').rsplit('.').next() == Some("localhost") => Ipv4Addr::LOCALHOST.into(),
            _ => return Ok(()),
        };
        self.check(host, port, [address])
    }

    /// Refuses a host unless it is trusted or all its addresses are public.
    pub fn check(&self, host: &str, port: u16, addresses: impl IntoIterator<Item = IpAddr>) -> Result<(), Error> {
        if addresses.into_iter().all(is_public) || self.trusts(host, port) {
            return Ok(());
        }
        Err(Error::Refused(format!(
            "{host} is a loopback, private or link-local address that you did not name; \
             --allow-host {host}:{port} allows it"
        )))
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => {
            let is_in = |&(block, bits)| (address.to_bits() ^ u32::from_be_bytes(block)) >> (32 - bits) == 0u32;
            !CLOSED_V4.iter().any(is_in)
        }
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // IPv4-mapped, NAT64 and 6to4 addresses lead to the IPv4 address in them.
        [0, 0, 0, 0, 0, 0xFFFF, high, low] | [0x64, 0xFF9B, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            carried(high, low)
        }
        // Protocol assignments, with Teredo, and documentation.
        [0x2001, 0..0x200 | 0xDB8, ..] | [0x3FFF, 0..0x1000, ..] => false,
        [first, ..] => first >> 13 == 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn only_global_addresses_are_public() {
        let closed = "0.0.0.0 0.1.2.3 10.255.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.254 169.254.169.254 \
            172.16.0.0 172.31.255.255 192.0.0.192 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 \
            :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:7f00:1:: \
            2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        let open = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 \
            192.169.0.0 223.255.255.255 ::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1:: 2001:200::1 2a00::1";
        for (addresses, expected) in [(closed, false), (open, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn no_spelling_hides_an_address() {
        let hosts = "2130706433 0x7f.1 0177.0.0.1 127.1 127.0.0.1. [::ffff:7f00:1] %31%32%37.0.0.1 ①②⑦.0.0.1 \
            LOCALHOST localhost. a.localhost example.org@10.0.0.1";
        for host in hosts.split_whitespace() {
            assert!(Guard::default().check_url(&url(&format!("http://{host}/"))).is_err(), "{host}");
        }
        assert!(Guard::default().check_url(&url("file:///etc/hostname")).is_err());
        assert!(Guard::default().check_url(&url("http://example.org/")).is_ok());
    }

    #[test]
    fn one_private_address_among_public_ones_refuses_the_host() {
        let addresses = ["11.0.0.1", "10.0.0.1"].map(|address| address.parse().unwrap());
        assert!(Guard::default().check("example.org", 80, addresses).is_err());
    }

    #[test]
    fn trust_is_by_host_and_port() {
        let guard = Guard::new(["10.0.0.1", "[::1]:81", "*.Corp.example:443"].map(|text| text.parse().unwrap()).into());
        guard.name(&url("http://127.0.0.1:8080/page"));
        for (host, port) in [("127.0.0.1", 8080), ("10.0.0.1", 5), ("[::1]", 81), ("a.corp.example", 443)] {
            assert!(guard.trusts(host, port), "{host}:{port}");
        }
        for (host, port) in [("127.0.0.1", 8081), ("localhost", 8080), ("[::1]", 82), ("acorp.example", 443)] {
            assert!(!guard.trusts(host, port), "{host}:{port}");
        }
    }
}
