//! Which request comes next: one for a host that is free, and for its robots.txt first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::time::{Duration, Instant};

use url::Url;

use super::fate::{self, Fate};
use super::manners::{RULES_LIFETIME, Rules};
use super::task::{Task, host_of};
use crate::web::Robots;

/// How many tasks wait in memory.
const WINDOW: usize = 4096;
/// When the hosts take more memory, the idle ones and all rules are forgotten.
const HOST_MEMORY: usize = 8 << 20;
const HOST_SIZE: usize = 2 << 10;

pub(super) enum Errand {
    /// Get the rules of the site that this URL is on.
    Robots(Url),
    Visit(Task),
}

struct Host {
    /// Tasks that robots.txt allows.
    cleared: VecDeque<Task>,
    /// Tasks that wait for a robots.txt.
    unchecked: Vec<Task>,
    /// For `http` and `https`.
    rules: [Option<(Rules, Instant)>; 2],
    delay: Duration,
    free_at: Instant,
    /// Whether it is in the queue or has an errand under way.
    is_engaged: bool,
}

impl Host {
    fn rules_for(&self, url: &Url) -> Option<&Result<Robots, Fate>> {
        let (rules, since) = self.rules[usize::from(url.scheme() == "https")].as_ref()?;
        (since.elapsed() < RULES_LIFETIME).then_some(&**rules)
    }
}

pub(super) struct Schedule {
    hosts: HashMap<String, Host>,
    /// The hosts that have work and no errand under way, by when they are free.
    queue: BinaryHeap<Reverse<(Instant, String)>>,
    /// Tasks that will not be requested, for the caller to take.
    pub declined: Vec<(Task, Fate)>,
    delay: Duration,
    waiting: usize,
    /// What was added to `hosts` since they were last tidied.
    growth: usize,
}

impl Schedule {
    pub fn new(delay: Duration) -> Self {
        Self { hosts: HashMap::new(), queue: BinaryHeap::new(), declined: Vec::new(), delay, waiting: 0, growth: 0 }
    }

    pub fn has_room(&self) -> bool {
        self.waiting + self.declined.len() < WINDOW
    }

    pub fn is_empty(&self) -> bool {
        self.waiting == 0
    }

    pub fn add(&mut self, task: Task) {
        let name = host_of(&task.url).to_owned();
        let host = self.hosts.entry(name.clone()).or_insert_with(|| {
            self.growth += HOST_SIZE;
            let (cleared, unchecked, rules) = Default::default();
            Host { cleared, unchecked, rules, delay: self.delay, free_at: Instant::now(), is_engaged: false }
        });
        match host.rules_for(&task.url) {
            None => host.unchecked.push(task),
            Some(Ok(robots)) if robots.allows(&task.url) => host.cleared.push_back(task),
            Some(Ok(_)) => return self.declined.push((task, Fate::new(&fate::DISALLOWED, "robots.txt forbids it"))),
            Some(Err(fate)) => return self.declined.push((task, fate.clone())),
        }
        self.waiting += 1;
        if !std::mem::replace(&mut host.is_engaged, true) {
            self.queue.push(Reverse((host.free_at, name)));
        }
        self.tidy();
    }

    /// When the next errand is due.
    pub fn next_due(&self) -> Option<Instant> {
        self.queue.peek().map(|Reverse((due, _))| *due)
    }

    /// An errand that is due, and the pause that its host needs. [`Self::release`] must follow.
    pub fn take(&mut self) -> Option<(Errand, Duration)> {
        self.next_due().filter(|due| *due <= Instant::now())?;
        let host = self.hosts.get_mut(&self.queue.pop()?.0.1)?;
        let errand = match host.cleared.pop_front() {
            Some(task) => Errand::Visit(task),
            None => Errand::Robots(host.unchecked.first()?.url.clone()),
        };
        self.waiting -= usize::from(matches!(errand, Errand::Visit(_)));
        Some((errand, host.delay))
    }

    /// Ends the errand for `url`. New rules are applied to all that waits for its host.
    pub fn release(&mut self, url: &Url, has_troubled: bool, rules: Option<Rules>) {
        let name = host_of(url);
        let Some(host) = self.hosts.get_mut(name) else { return };
        let mut again = Vec::new();
        if let Some(rules) = rules {
            if let Ok(robots) = &*rules {
                host.delay = host.delay.max(robots.delay.unwrap_or_default());
                self.growth += robots.size();
            }
            host.rules[usize::from(url.scheme() == "https")] = Some((rules, Instant::now()));
            again.extend(host.cleared.drain(..).chain(host.unchecked.drain(..)));
        }
        host.free_at = Instant::now() + if has_troubled { host.delay } else { Duration::ZERO };
        host.is_engaged = !host.cleared.is_empty() || !host.unchecked.is_empty();
        if host.is_engaged {
            self.queue.push(Reverse((host.free_at, name.to_owned())));
        }
        // Tidying in between would forget the rules that these tasks waited for.
        let growth = std::mem::take(&mut self.growth);
        self.waiting -= again.len();
        again.into_iter().for_each(|task| self.add(task));
        self.growth += growth;
        self.tidy();
    }

    /// Declines all that waits, except for the targets of redirects.
    pub fn decline_new(&mut self, fate: &Fate) {
        for host in self.hosts.values_mut() {
            let (new, redirected): (Vec<_>, _) = host.cleared.drain(..).partition(|task| task.via.is_empty());
            host.cleared = redirected.into();
            for task in new.into_iter().chain(host.unchecked.extract_if(.., |task| task.via.is_empty())) {
                self.declined.push((task, fate.clone()));
                self.waiting -= 1;
            }
        }
        self.queue.retain(|Reverse((_, name))| {
            self.hosts.get_mut(name).is_some_and(|host| {
                host.is_engaged = !host.cleared.is_empty() || !host.unchecked.is_empty();
                host.is_engaged
            })
        });
    }

    fn tidy(&mut self) {
        if self.growth > HOST_MEMORY {
            let now = Instant::now();
            self.hosts.retain(|_, host| host.is_engaged || host.free_at > now);
            self.hosts.values_mut().flat_map(|host| &mut host.rules).for_each(|rules| {
                rules.take_if(|(rules, _)| matches!(&**rules, Ok(robots) if robots.size() > HOST_SIZE));
            });
            self.growth = 0;
        }
    }
}
