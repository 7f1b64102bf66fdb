//! What every request of a crawl keeps to: robots.txt, one at a time to a host, and a pause in between.
//!
//! The schedule plans the crawl's own requests so that they need not wait here. Those for a page's
//! stylesheets, profiles and contexts cannot be planned, and wait.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

use url::Url;

use super::fate::{self, Fate};
use super::task::host_of;
use crate::input::Download;
use crate::report::{Class, Kind, Position, Report};
use crate::sync::lock;
use crate::web::{Accept, Error, Fetcher, Memo, ROBOTS_LIMIT, Request, Robots, Step, is_web_url};

static LONG_ROBOTS: Kind = Kind::new(Class::Limit, "robots-size-limit");
static LONG_DELAY: Kind = Kind::new(Class::Limit, "crawl-delay-limit");

const LONGEST_CRAWL_DELAY: Duration = Duration::from_secs(60);
/// Rules are kept this long here, and as long again by the schedule. RFC 9309, section 2.4, allows a day.
pub(super) const RULES_LIFETIME: Duration = Duration::from_secs(12 * 3600);
const RULES_MEMORY: usize = 4 << 20;

/// What a site allows, or why it is left alone.
pub(super) type Rules = Arc<Result<Robots, Fate>>;

/// When a host's last request ended. It is locked while one is under way.
type LastRequest = Arc<Mutex<Option<Instant>>>;

pub(super) struct Manners {
    delay: Duration,
    started: Instant,
    hosts: Mutex<HashMap<String, LastRequest>>,
    rules: Memo<Rules>,
    report: Mutex<Report>,
}

impl Manners {
    /// From now on, all that `fetcher` is asked to [get](Fetcher::get) keeps to these manners.
    pub fn impose(fetcher: &Fetcher, delay: Duration, report: Report) -> Arc<Self> {
        let (rules, report) = (Memo::new(RULES_MEMORY), report.into());
        let manners = Arc::new(Self { delay, started: Instant::now(), hosts: Mutex::default(), rules, report });
        let own = manners.clone();
        fetcher.route_through(Box::new(move |fetcher, request| own.step(fetcher, request)));
        manners
    }

    /// The counts of the notes on robots.txt files.
    pub fn take_report(&self) -> Report {
        std::mem::take(&mut lock(&self.report))
    }

    /// Does `request` once the host of `url` has been left alone for `pause`.
    pub fn in_turn<T>(&self, fetcher: &Fetcher, url: &Url, pause: Duration, request: impl FnOnce() -> T) -> T {
        if !fetcher.uses_network(url) {
            return request();
        }
        let host = self.host(url);
        let mut last = lock(&host);
        sleep(last.map_or(Duration::ZERO, |end| pause.saturating_sub(end.elapsed())));
        let outcome = request();
        *last = Some(Instant::now());
        outcome
    }

    fn host(&self, url: &Url) -> LastRequest {
        let mut hosts = lock(&self.hosts);
        if hosts.len() == hosts.capacity() {
            let is_recent = |end: Instant| end.elapsed() < self.delay.max(LONGEST_CRAWL_DELAY);
            hosts.retain(|_, last| Arc::strong_count(last) > 1 || lock(last).is_some_and(is_recent));
            let count = hosts.len();
            hosts.reserve(count);
        }
        hosts.entry(host_of(url).to_owned()).or_default().clone()
    }

    /// The rules of the site that `url` is on.
    pub fn rules(&self, fetcher: &Fetcher, url: &Url) -> Rules {
        let period = self.started.elapsed().as_secs() / RULES_LIFETIME.as_secs();
        self.rules.get(&format!("{period} {} {}", url.scheme(), host_of(url)), || {
            let rules = self.in_turn(fetcher, url, self.delay, || self.fetch_rules(fetcher, url));
            let size = rules.as_ref().map_or_else(|fate| fate.message.len(), Robots::size);
            (Arc::new(rules), size)
        })
    }

    /// By section 2.3.1 of RFC 9309.
    fn fetch_rules(&self, fetcher: &Fetcher, site: &Url) -> Result<Robots, Fate> {
        let url = site.join("/robots.txt").map_err(|error| Error::BadUrl(error.to_string()))?;
        let (request, mut bytes) = (Request { pause: self.delay, ..Request::linked(url, Accept::Text) }, Vec::new());
        let download = fetcher.get_unrouted(request).and_then(Download::new);
        let outcome = download.and_then(|body| Ok(body.take(ROBOTS_LIMIT as u64 + 1).read_to_end(&mut bytes)?));
        match outcome {
            Ok(_) => {
                let product = fetcher.options().user_agent.split(['/', ' ']).next().unwrap_or_default();
                let mut robots = Robots::parse(&bytes, &[product, "soupline", "scutter"]);
                self.note_limits(site, bytes.len(), robots.delay);
                robots.delay = robots.delay.map(|delay| delay.min(LONGEST_CRAWL_DELAY));
                Ok(robots)
            }
            Err(Error::Status { status: 300..=428 | 430..=499, .. } | Error::Redirects) => Ok(Robots::default()),
            Err(Error::NotMapped(_) | Error::NotCached) => Ok(Robots::default()),
            Err(error @ Error::Refused(_)) => Err(error.into()),
            Err(error) => Err(Fate::new(&fate::UNREACHABLE, format_args!("its robots.txt could not be read: {error}"))),
        }
    }

    fn note_limits(&self, site: &Url, length: usize, delay: Option<Duration>) {
        let mut report = lock(&self.report);
        report.set_source(&format!("{}://{}/robots.txt", site.scheme(), host_of(site)).into());
        if length > ROBOTS_LIMIT {
            let message = format_args!("only the rules in its first {} KiB are obeyed", ROBOTS_LIMIT >> 10);
            report.note(&LONG_ROBOTS, Position::Unknown, message);
        }
        if let Some(delay) = delay.filter(|&delay| delay > self.delay.max(LONGEST_CRAWL_DELAY)) {
            let message = format_args!("its Crawl-delay of {} s is kept only with that --delay", delay.as_secs());
            report.note(&LONG_DELAY, Position::Unknown, message);
        }
    }

    fn step(&self, fetcher: &Fetcher, request: &Request) -> Result<Step, Error> {
        if !fetcher.uses_network(&request.url) || !is_web_url(&request.url) {
            return fetcher.step(request);
        }
        let pause = match &*self.rules(fetcher, &request.url) {
            Ok(robots) if robots.allows(&request.url) => self.delay.max(robots.delay.unwrap_or_default()),
            Ok(_) => return Err(Error::Refused("robots.txt forbids it".into())),
            Err(fate) => return Err(Error::Failed(fate.message.clone())),
        };
        self.in_turn(fetcher, &request.url, pause, || {
            let mut step = fetcher.step(&Request { pause, ..request.clone() })?;
            // The request lasts until its body has come.
            if let Step::Arrived(response) = &mut step {
                let mut bytes = Vec::new();
                response.body.by_ref().take(response.size_limit.saturating_add(1)).read_to_end(&mut bytes)?;
                response.body = Box::new(Cursor::new(bytes));
            }
            Ok(step)
        })
    }
}
