//! One request over the network. Every address is checked between its look-up and its use.

use std::collections::HashMap;
use std::io::{self, Read};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use ureq::config::Config;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use ureq::{Agent, BodyReader, Proxy};
use url::Url;

use super::guard::Guard;
use super::message::{Fields, Reply};
use super::proxy::{self, Proxies};
use super::{Error, Options, Request, Standing};
use crate::sync::lock;

const BUFFER: usize = 64 << 10;
const IDLE_CONNECTIONS: usize = 64;
const REMEMBERED_NAMES: usize = 1024;
const NAME_LIFETIME: Duration = Duration::from_secs(60);
/// Each so many bytes of a named document earn its server another second.
const SLOWEST_RATE: f64 = 1024.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Direct,
    /// The proxy looks the host up, which the user vouched for.
    Proxied,
    /// The proxy opens a tunnel to an address that the guard checked.
    Pinned,
}

pub(super) struct Transport {
    guard: Arc<Guard>,
    user_agent: String,
    timeout: Duration,
    proxies: Proxies,
    /// By route and by whether TLS is needed, since reading the root certificates takes milliseconds.
    agents: [[OnceLock<Agent>; 2]; 3],
}

impl Transport {
    pub fn new(guard: Arc<Guard>, options: &Options) -> Self {
        let proxies = if options.ignores_proxies { Proxies::default() } else { Proxies::from_environment() };
        Self {
            guard,
            user_agent: options.user_agent.clone(),
            timeout: options.timeout,
            proxies,
            agents: Default::default(),
        }
    }

    /// Sends one GET with these further header fields, and follows no redirect.
    pub fn send(&self, request: &Request, fields: &[(&str, &str)]) -> Result<Reply, Error> {
        let url = &request.url;
        let mut call = self.agent(url)?.get(&url[..url::Position::AfterQuery]);
        call = call.header("accept", request.accept.header());
        for (name, value) in fields {
            call = call.header(*name, *value);
        }
        let (head, body) = call.call().map_err(|error| translate(error, self.timeout))?.into_parts();
        let fields = Fields::from_fn(|name| {
            let values = head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
            let is_list = matches!(name, "content-encoding" | "link" | "vary");
            values.take(if is_list { usize::MAX } else { 1 }).collect::<Vec<_>>().join(", ")
        });
        let length = body.content_length();
        let (timeout, standing) = (self.timeout, request.standing);
        let body = Timed { body: body.into_reader(), timeout, standing, waited: Duration::ZERO, bytes: 0 };
        Ok(Reply { status: head.status.as_u16(), fields, length, body: Box::new(body) })
    }

    fn agent(&self, url: &Url) -> Result<&Agent, Error> {
        let proxy = self.proxies.address_for(url);
        let route = match (proxy, url.host_str(), url.port_or_known_default()) {
            (None, ..) => Route::Direct,
            (_, Some(host), Some(port)) if self.guard.trusts(host, port) => Route::Proxied,
            _ => Route::Pinned,
        };
        let is_https = url.scheme() == "https";
        let slot = &self.agents[route as usize][usize::from(is_https)];
        if let Some(agent) = slot.get() {
            return Ok(agent);
        }
        let proxy = proxy.map(|address| proxy::configure(address, route == Route::Pinned)).transpose()?;
        let resolver = GuardedResolver { guard: self.guard.clone(), remembered: Mutex::default() };
        let agent = self.new_agent(proxy, is_https, resolver)?;
        Ok(slot.get_or_init(|| agent))
    }

    fn new_agent(&self, proxy: Option<Proxy>, is_https: bool, resolver: GuardedResolver) -> Result<Agent, Error> {
        let needs_tls = is_https || proxy.as_ref().is_some_and(|proxy| proxy.uri().scheme_str() == Some("https"));
        let timeout = Some(self.timeout);
        let config = Agent::config_builder()
            .proxy(proxy)
            .tls_config(if needs_tls { tls_config()? } else { TlsConfig::default() })
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(&self.user_agent)
            .accept_encoding("gzip, deflate, br, zstd")
            .input_buffer_size(BUFFER)
            .output_buffer_size(BUFFER)
            .max_idle_connections(IDLE_CONNECTIONS)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        Ok(Agent::with_parts(config.build(), DefaultConnector::new(), resolver))
    }
}

/// Trusts the system's root certificates, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`.
fn tls_config() -> Result<TlsConfig, Error> {
    let roots = rustls_native_certs::load_native_certs().certs;
    if roots.is_empty() {
        return Err(Error::Failed(
            "no root certificates were found; install ca-certificates or set SSL_CERT_FILE".into(),
        ));
    }
    let roots = RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned()));
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but adds little to the build and nothing to start-up"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Ok(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider).build())
}

fn translate(error: ureq::Error, timeout: Duration) -> Error {
    match error {
        ureq::Error::Io(error) => error.into(),
        ureq::Error::Timeout(_) => Error::TimeLimit(timeout),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => Error::BadUrl(error.to_string()),
        other => Error::Failed(other.to_string()),
    }
}

#[derive(Debug)]
struct GuardedResolver {
    guard: Arc<Guard>,
    /// ureq asks before each request, even on an open connection.
    remembered: Mutex<HashMap<String, (Instant, Vec<IpAddr>)>>,
}

impl GuardedResolver {
    fn look_up(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<Vec<IpAddr>, ureq::Error> {
        let host = uri.host().unwrap_or_default();
        if let Ok(address) = host.trim_matches(['[', ']']).parse() {
            return Ok(vec![address]);
        }
        let remembered = || lock(&self.remembered);
        if let Some((_, addresses)) = remembered().get(host).filter(|(since, _)| since.elapsed() < NAME_LIFETIME) {
            return Ok(addresses.clone());
        }
        let found = DefaultResolver::default().resolve(uri, config, timeout)?;
        let addresses: Vec<_> = found.iter().map(SocketAddr::ip).collect();
        let mut remembered = remembered();
        if remembered.len() >= REMEMBERED_NAMES {
            remembered.clear();
        }
        remembered.insert(host.to_owned(), (Instant::now(), addresses.clone()));
        Ok(addresses)
    }
}

impl Resolver for GuardedResolver {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = self.look_up(uri, config, timeout)?;
        // By identity, so that a link to the proxy's own address is checked like any other.
        let port = match config.proxy().filter(|proxy| std::ptr::eq(proxy.uri(), uri)) {
            Some(proxy) => proxy.port(),
            None => {
                let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
                let verdict = self.guard.check(uri.host().unwrap_or_default(), port, addresses.iter().copied());
                verdict.map(|()| port).map_err(|refusal| ureq::Error::Io(refusal.into()))?
            }
        };
        let mut resolved = self.empty();
        addresses.into_iter().for_each(|address| resolved.push(SocketAddr::new(address, port)));
        Ok(resolved)
    }
}

/// Ends a body that comes too slowly. Only the time spent waiting for the server counts.
struct Timed {
    body: BodyReader<'static>,
    timeout: Duration,
    standing: Standing,
    waited: Duration,
    bytes: u64,
}

impl Read for Timed {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let earned = if self.standing == Standing::Named { self.bytes as f64 / SLOWEST_RATE } else { 0.0 };
        if self.waited.as_secs_f64() > self.timeout.as_secs_f64() + earned {
            return Err(Error::TimeLimit(self.timeout).into());
        }
        let started = Instant::now();
        let count = self.body.read(out).map_err(|error| translate(error.into(), self.timeout))?;
        self.waited += started.elapsed();
        self.bytes += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_name_is_checked_by_the_addresses_that_it_has() {
        let resolver = GuardedResolver { guard: Arc::default(), remembered: Mutex::default() };
        for (name, address) in [("inner.example", "10.0.0.1"), ("outer.example", "11.0.0.1")] {
            resolver.remembered.lock().unwrap().insert(name.into(), (Instant::now(), vec![address.parse().unwrap()]));
        }
        let config = Agent::config_builder().proxy(proxy::configure("inner.example:3128", true).ok()).build();
        let resolve =
            |uri: &Uri| resolver.resolve(uri, &config, NextTimeout::default()).map(|found| found[0].to_string());
        assert_eq!(resolve(&Uri::from_static("https://outer.example/")).unwrap(), "11.0.0.1:443");
        let proxy = config.proxy().unwrap();
        assert!(proxy.resolve_target() && proxy.force_tunnel());
        assert_eq!(resolve(proxy.uri()).unwrap(), "10.0.0.1:3128");
        for link in [proxy.uri().clone(), Uri::from_static("http://inner.example/")] {
            assert!(matches!(translate(resolve(&link).unwrap_err(), Duration::ZERO), Error::Refused(_)));
        }
    }

    /// A message may come in any number of pieces.
    fn read_until(mut socket: impl Read, is_whole: fn(&[u8]) -> bool) -> Vec<u8> {
        let (mut heard, mut byte) = (Vec::new(), [0]);
        while !is_whole(&heard) && socket.read_exact(&mut byte).is_ok() {
            heard.extend(byte);
        }
        heard
    }

    /// What a proxy on loopback hears of a request for a name of loopback, which it then turns down.
    fn heard_by_proxy(scheme: &str, is_allowed: bool) -> (Error, Vec<u8>, u16) {
        let [proxy, target] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let (address, port) = (proxy.local_addr().unwrap(), target.local_addr().unwrap().port());
        let allowed = is_allowed.then(|| "inner.invalid".parse().unwrap());
        let guard = Arc::new(Guard::new(allowed.into_iter().collect()));
        let remembered = HashMap::from([("inner.invalid".into(), (Instant::now(), vec![address.ip()]))]);
        let resolver = GuardedResolver { guard: guard.clone(), remembered: remembered.into() };
        let pinned = proxy::configure(&format!("{scheme}://{address}"), true).unwrap();
        let agent = Transport::new(guard, &Options::default()).new_agent(Some(pinned), false, resolver).unwrap();
        let listener = std::thread::spawn(move || {
            let mut socket = proxy.accept().unwrap().0;
            let mut heard = read_until(&socket, |heard| heard.len() == 3);
            if heard.first() == Some(&5) {
                socket.write_all(&[5, 0]).unwrap();
                heard = read_until(&socket, |heard| heard.len() == 10);
            } else {
                heard.extend(read_until(&socket, |heard| heard.ends_with(b"\r\n\r\n")));
            }
            let _ = socket.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
            heard
        });
        let error = agent.get(format!("http://inner.invalid:{port}/")).call().unwrap_err();
        // Ends the wait of a proxy that nobody has called.
        drop(std::net::TcpStream::connect(address));
        (translate(error, Duration::ZERO), listener.join().unwrap(), port)
    }

    #[test]
    fn a_proxy_is_given_the_address_that_was_checked_or_nothing() {
        let (_, heard, port) = heard_by_proxy("http", true);
        assert!(heard.starts_with(format!("CONNECT 127.0.0.1:{port} ").as_bytes()), "{}", heard.escape_ascii());
        let (_, heard, port) = heard_by_proxy("socks5h", true);
        assert_eq!(heard, [&[5, 1, 0, 1, 127, 0, 0, 1][..], &port.to_be_bytes()].concat());
        for scheme in ["http", "socks4a", "socks5h"] {
            let (error, heard, _) = heard_by_proxy(scheme, false);
            assert!(matches!(error, Error::Refused(_)) && heard.is_empty(), "{scheme}: {error}");
        }
    }
}
