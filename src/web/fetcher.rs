//! From a URL to a document: mappings, the guard, the cache, retries and redirects, in that order.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::{Duration, SystemTime};

use percent_encoding::percent_decode_str;
use url::Url;

use super::cache::Slot;
use super::guard::Guard;
use super::message::{Field, Reply};
use super::transport::Transport;
use super::{Error, HostPattern, Mapping, Request, Response, Standing, Step, public_form};
use crate::sync::lock;

/// The most redirects that one fetch follows.
pub(crate) const REDIRECT_LIMIT: usize = 10;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A server that asks for a longer pause is not tried again.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LINKED_SIZE_LIMIT: u64 = 16 << 20;
const NAMED_SIZE_LIMIT: u64 = 1 << 30;
/// A named document may grow past its limit by this many times its declared length.
const EXPANSION: u64 = 100;
/// An unwanted body of up to this size is read, so that its connection can be used again.
const DRAINED: u64 = 16 << 10;
/// Far more than can be between being fetched and being read.
const RECENT_DOCUMENTS: usize = 4096;

static INSTALLED: OnceLock<Fetcher> = OnceLock::new();

/// On whose behalf a fetcher works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// The user of this machine, who vouches for the URLs and files that they name.
    #[default]
    User,
    /// Strangers. A named URL counts as a link, and no local file is read, mapped or not.
    Service,
}

/// The settings of a [`Fetcher`].
#[derive(Clone, Debug)]
pub struct Options {
    /// On whose behalf it works.
    pub policy: Policy,
    /// The value of `User-Agent`.
    pub user_agent: String,
    /// Hosts that any link may reach, whatever their address.
    pub allowed: Vec<HostPattern>,
    /// The folder of the cache.
    pub cache: Option<PathBuf>,
    /// Send no request.
    pub offline: bool,
    /// Pay no heed to the proxy variables.
    pub ignores_proxies: bool,
    /// URLs that are read from local files.
    pub mappings: Vec<Mapping>,
    /// How long a server may take to connect, to answer, and to send a linked document.
    pub timeout: Duration,
    /// How often a passing failure is tried again.
    pub retries: u32,
    /// The longest body. By default, 16 MiB if linked; if named, 1 GiB and 100 times its declared length.
    pub size_limit: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            policy: Policy::User,
            user_agent: user_agent("library"),
            allowed: Vec::new(),
            cache: None,
            offline: false,
            ignores_proxies: false,
            mappings: Vec::new(),
            timeout: Duration::from_secs(30),
            retries: 3,
            size_limit: None,
        }
    }
}

/// `soupline/VERSION (TOOL)`.
pub(crate) fn user_agent(tool: &str) -> String {
    format!("soupline/{} ({tool})", env!("CARGO_PKG_VERSION"))
}

/// Makes one request in place of [`Fetcher::step`].
type Route = dyn Fn(&Fetcher, &Request) -> Result<Step, Error> + Send + Sync;

/// Fetches documents. Clones share their connections and the hosts that the user named.
#[derive(Clone)]
pub struct Fetcher(Arc<Shared>);

struct Shared {
    options: Options,
    guard: Arc<Guard>,
    transport: OnceLock<Transport>,
    route: OnceLock<Box<Route>>,
    /// The final URLs of the documents that were asked for by name, percent-decoded as addresses may be mended.
    /// When the first set is full, it replaces the second.
    named_documents: Mutex<[HashSet<Vec<u8>>; 2]>,
}

impl std::fmt::Debug for Fetcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Fetcher").field(&self.0.options).finish()
    }
}

impl Fetcher {
    /// A fetcher that has touched nothing yet.
    pub fn new(mut options: Options) -> Self {
        if options.policy == Policy::Service {
            options.mappings.clear();
        }
        let guard = Arc::new(Guard::new(options.allowed.clone()));
        let (transport, route, named_documents) = Default::default();
        Self(Arc::new(Shared { options, guard, transport, route, named_documents }))
    }

    /// Makes this the process's [own](Self::installed) fetcher, unless it has one.
    pub fn install(self) {
        INSTALLED.get_or_init(|| self);
    }

    /// The fetcher that was installed, or else one with the default options.
    pub fn installed() -> &'static Self {
        INSTALLED.get_or_init(|| Self::new(Options::default()))
    }

    /// Its settings.
    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    /// Notes that the user named `url`, so that links may reach its host and port.
    pub(crate) fn name(&self, url: &Url) {
        if self.0.options.policy == Policy::User {
            self.0.guard.name(url);
        }
    }

    /// Whether a recent request by name has ended at this address.
    pub(crate) fn is_named_document(&self, address: &str) -> bool {
        let key: Vec<_> = percent_decode_str(address).collect();
        self.named_documents().iter().any(|documents| documents.contains(&key))
    }

    fn remember_named(&self, url: &Url) {
        let [recent, older] = &mut *self.named_documents();
        if recent.len() >= RECENT_DOCUMENTS {
            *older = std::mem::take(recent);
        }
        recent.insert(percent_decode_str(url.as_str()).collect());
    }

    fn named_documents(&self) -> MutexGuard<'_, [HashSet<Vec<u8>>; 2]> {
        lock(&self.0.named_documents)
    }

    /// Whether fetching `url` troubles a server.
    pub(crate) fn uses_network(&self, url: &Url) -> bool {
        !self.0.options.offline && Mapping::find(&self.0.options.mappings, url).is_none()
    }

    /// Has `route` make each request of [`Self::get`], unless another does already.
    pub(crate) fn route_through(&self, route: Box<Route>) {
        self.0.route.get_or_init(|| route);
    }

    /// Fetches a document, following redirects.
    pub(crate) fn get(&self, request: Request) -> Result<Response, Error> {
        self.follow(request, self.0.route.get().map_or(&Self::step, |route| route))
    }

    /// Like [`Self::get`], for a route's own use.
    pub(crate) fn get_unrouted(&self, request: Request) -> Result<Response, Error> {
        self.follow(request, &Self::step)
    }

    fn follow(&self, mut request: Request, step: &Route) -> Result<Response, Error> {
        if request.standing == Standing::Named {
            self.name(&request.url);
        }
        for redirects in 0..=REDIRECT_LIMIT {
            if redirects > 0 && self.uses_network(&request.url) {
                thread::sleep(request.pause);
            }
            match step(self, &request)? {
                Step::Arrived(response) => {
                    if request.standing == Standing::Named {
                        self.remember_named(&response.url);
                    }
                    return Ok(response);
                }
                Step::Moved { to, .. } => request.url = to,
            }
        }
        Err(Error::Redirects)
    }

    /// Makes one request, again if need be. Only hosts that were [named](Self::name) may be private.
    pub(crate) fn step(&self, request: &Request) -> Result<Step, Error> {
        let options = &self.0.options;
        let standing = if options.policy == Policy::User { request.standing } else { Standing::Linked };
        let request = &Request { standing, ..request.clone() };
        let mut tries = 0;
        loop {
            let outcome = self.reply(request).and_then(|reply| self.interpret(request, reply));
            let pause = match &outcome {
                Err(error) if !error.is_passing() || tries == options.retries => return outcome,
                Err(Error::Status { retry_after: Some(pause), .. }) if *pause > LONGEST_PAUSE => return outcome,
                Err(Error::Status { retry_after: Some(pause), .. }) => *pause,
                Err(_) => FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(tries)).min(LONGEST_PAUSE),
                Ok(_) => return outcome,
            };
            thread::sleep(pause.max(request.pause));
            tries += 1;
        }
    }

    fn reply(&self, request: &Request) -> Result<Reply, Error> {
        let Shared { options, guard, transport, .. } = &*self.0;
        if let Some((mapping, rest)) = Mapping::find(&options.mappings, &request.url) {
            return mapping.serve(rest);
        }
        guard.check_url(&request.url)?;
        let slot = options.cache.as_deref().map(|cache| Slot::new(cache, request));
        let copy = slot.as_ref().and_then(Slot::load);
        if options.offline {
            return copy.map(|copy| copy.reply).ok_or(Error::NotCached);
        }
        let transport = transport.get_or_init(|| Transport::new(guard.clone(), options));
        let reply = transport.send(request, &copy.as_ref().map(|copy| copy.conditions()).unwrap_or_default())?;
        match (reply.status, copy, slot) {
            (304, Some(copy), _) => Ok(copy.reply),
            (200..=204 | 300..=303 | 307 | 308 | 404 | 410, _, Some(slot)) => slot.store(reply),
            _ => Ok(reply),
        }
    }

    fn interpret(&self, request: &Request, mut reply: Reply) -> Result<Step, Error> {
        let field = |field| reply.fields.get(field).to_owned();
        if matches!(reply.status, 200..=204) {
            let size_limit = self.0.options.size_limit.unwrap_or(match request.standing {
                Standing::Named => reply.length.unwrap_or(0).saturating_mul(EXPANSION).saturating_add(NAMED_SIZE_LIMIT),
                Standing::Linked => LINKED_SIZE_LIMIT,
            });
            if reply.length.is_some_and(|length| length > size_limit) {
                return Err(Error::SizeLimit(size_limit));
            }
            return Ok(Step::Arrived(Response {
                url: public_form(&request.url),
                content_type: field(Field::ContentType),
                content_encoding: field(Field::ContentEncoding),
                link: field(Field::Link),
                size_limit,
                body: reply.body,
            }));
        }
        let (location, retry_after) = (field(Field::Location), retry_after(&field(Field::RetryAfter)));
        if reply.length.is_some_and(|length| length <= DRAINED) {
            // A failure costs only the connection.
            let _ = io::copy(&mut reply.body.by_ref().take(DRAINED + 1), &mut io::sink());
        }
        if !matches!(reply.status, 300..=303 | 307 | 308) || location.is_empty() {
            return Err(Error::Status { status: reply.status, retry_after });
        }
        let to = request.url.join(&location).map_err(|error| Error::BadUrl(format!("{location}: {error}")))?;
        // Whoever names http://host means https://host too, if that is where it sends them.
        let is_upgrade =
            (request.url.scheme(), request.url.port(), to.scheme(), to.port()) == ("http", None, "https", None);
        if is_upgrade && to.host() == request.url.host() && self.0.guard.trusts(to.host_str().unwrap_or_default(), 80) {
            self.name(&to);
        }
        Ok(Step::Moved { status: reply.status, to })
    }
}

/// `Retry-After` holds seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    value.trim().parse().map(Duration::from_secs).ok().or_else(|| httpdate::parse_http_date(value).ok().map(until))
}
