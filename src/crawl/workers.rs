//! The threads of a crawl. Many wait for servers, and a few of them at a time parse.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Options;
use super::courier::{self, Fetched};
use super::fate::{self, Fate};
use super::ledger::Ledger;
use super::manners::Manners;
use super::reading::Reader;
use super::schedule::{Errand, Schedule};
use super::task::{Role, Task};
use super::visit::Visit;
use crate::input::Download;
use crate::report::Report;
use crate::sync::lock;
use crate::web::{Fetcher, is_web_url};

pub(super) fn run(ledger: &mut Ledger<'_>, options: &Options, fetcher: &Fetcher, manners: &Manners) -> io::Result<()> {
    let reports: Vec<_> = (0..options.connections.max(1)).map(|_| ledger.report.fork()).collect();
    let desk = Desk { ledger, options, schedule: Schedule::new(options.delay), under_way: 0, is_over: false };
    let readers = (0..options.jobs.max(1)).map(|_| Reader::new(&options.selection)).collect();
    let crew = Crew {
        options,
        fetcher,
        manners,
        desk: Mutex::new(desk),
        has_news: Condvar::new(),
        readers: Mutex::new(readers),
        has_reader: Condvar::new(),
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let crew = &crew;
        let start = |mut report| scope.spawn(move || (crew.work(&mut report), report));
        let workers: Vec<_> = reports.into_iter().map(start).collect();
        workers.into_iter().map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    });
    let mut desk = crew.desk();
    outcomes.into_iter().try_for_each(|(outcome, report)| outcome.map(|()| desk.ledger.report.absorb(report)))
}

/// What the workers share.
struct Desk<'a, 's> {
    ledger: &'a mut Ledger<'s>,
    options: &'a Options,
    schedule: Schedule,
    /// The errands that were taken and are not yet in the ledger.
    under_way: usize,
    is_over: bool,
}

impl Desk<'_, '_> {
    /// Fills the schedule, and goes on to the next level when this one is done.
    fn refill(&mut self) -> io::Result<()> {
        while !self.is_over {
            for (task, fate) in std::mem::take(&mut self.schedule.declined) {
                self.ledger.enter(Visit::fruitless(task, fate))?;
            }
            match self.schedule.has_room().then(|| self.ledger.frontier.next()).transpose()?.flatten() {
                Some(task) => self.admit(task),
                None if self.schedule.is_empty() && self.under_way == 0 => {
                    self.is_over = !self.ledger.frontier.advance()?;
                }
                None => break,
            }
        }
        Ok(())
    }

    fn admit(&mut self, task: Task) {
        let fate = if !is_web_url(&task.url) {
            Fate::new(&fate::REFUSED, "only http and https links are followed")
        } else if !self.ledger.scope.holds(&task.url) && (task.role != Role::Start || !task.via.is_empty()) {
            Fate::new(&fate::NOT_ALLOWED, "it is outside --allow")
        } else if task.depth > self.options.depth {
            Fate::new(&fate::DEPTH_LIMIT, format_args!("it is past --depth {}", self.options.depth))
        } else if self.ledger.requested >= self.options.max_pages && task.via.is_empty() {
            self.page_limit()
        } else {
            return self.schedule.add(task);
        };
        self.schedule.declined.push((task, fate));
    }

    fn page_limit(&self) -> Fate {
        Fate::new(&fate::PAGE_LIMIT, format_args!("it is past --max-pages {}", self.options.max_pages))
    }

    fn take(&mut self) -> Option<(Errand, Duration)> {
        let (errand, pause) = self.schedule.take()?;
        self.under_way += 1;
        if matches!(&errand, Errand::Visit(task) if task.via.is_empty()) {
            self.ledger.requested += 1;
            if self.ledger.requested == self.options.max_pages {
                self.schedule.decline_new(&self.page_limit());
            }
        }
        Some((errand, pause))
    }
}

struct Crew<'a, 's> {
    options: &'a Options,
    fetcher: &'a Fetcher,
    manners: &'a Manners,
    desk: Mutex<Desk<'a, 's>>,
    has_news: Condvar,
    readers: Mutex<Vec<Reader>>,
    has_reader: Condvar,
}

/// Ends the crawl when one worker stops, however it does.
struct Dismissal<'c, 'a, 's>(&'c Crew<'a, 's>);

impl Drop for Dismissal<'_, '_, '_> {
    fn drop(&mut self) {
        self.0.desk().is_over = true;
        self.0.has_news.notify_all();
    }
}

impl<'a, 's> Crew<'a, 's> {
    fn desk(&self) -> MutexGuard<'_, Desk<'a, 's>> {
        lock(&self.desk)
    }

    fn work(&self, report: &mut Report) -> io::Result<()> {
        let _dismissal = Dismissal(self);
        while let Some((errand, pause)) = self.next_errand()? {
            match errand {
                Errand::Robots(url) => {
                    let rules = self.manners.rules(self.fetcher, &url);
                    let mut desk = self.desk();
                    desk.schedule.release(&url, self.fetcher.uses_network(&url), Some(rules));
                    desk.under_way -= 1;
                }
                Errand::Visit(task) => {
                    let visit = self.visit(task, pause, report)?;
                    let mut desk = self.desk();
                    if let Some(target) = desk.ledger.enter(visit)? {
                        desk.admit(target);
                    }
                    desk.under_way -= 1;
                }
            }
        }
        Ok(())
    }

    fn next_errand(&self) -> io::Result<Option<(Errand, Duration)>> {
        let mut desk = self.desk();
        loop {
            desk.refill()?;
            if desk.is_over {
                return Ok(None);
            }
            if let Some(errand) = desk.take() {
                // Somebody has to watch for the next one.
                if desk.schedule.next_due().is_some() {
                    self.has_news.notify_one();
                }
                return Ok(Some(errand));
            }
            let wait =
                desk.schedule.next_due().map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
            desk = self.has_news.wait_timeout(desk, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn visit(&self, task: Task, pause: Duration, report: &mut Report) -> io::Result<Visit> {
        let fetched =
            self.manners.in_turn(self.fetcher, &task.url, pause, || Fetched::fetch(self.fetcher, &task, pause))?;
        self.desk().schedule.release(&task.url, self.fetcher.uses_network(&task.url), fetched.new_rules());
        self.has_news.notify_one();
        match fetched {
            Fetched::Body(download) => self.read(task, download, report),
            Fetched::Moved(status, to) => courier::redirect(task, status, &to),
            Fetched::Failed(error) => Ok(Visit::fruitless(task, error.into())),
        }
    }

    fn read(&self, task: Task, download: Download, report: &mut Report) -> io::Result<Visit> {
        let readers = || lock(&self.readers);
        let free = self.has_reader.wait_while(readers(), |readers| readers.is_empty());
        let mut reader = free.unwrap_or_else(PoisonError::into_inner).pop().expect("a reader was waited for");
        let read = || match download.into_document() {
            Ok(document) => {
                report.meter().add(document.bytes.len());
                reader.read(task.clone(), &document, report)
            }
            Err(error) => Ok(Visit::fruitless(task.clone(), error.into())),
        };
        let outcome = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| {
            reader = Reader::new(&self.options.selection);
            let message = "this document was lost to a bug in Soupline; please report it";
            Ok(Visit::fruitless(task, Fate::new(&fate::INTERNAL_ERROR, message)))
        });
        readers().push(reader);
        self.has_reader.notify_one();
        outcome
    }
}
