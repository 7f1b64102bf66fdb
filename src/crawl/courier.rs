//! The requests of a crawl: a robots.txt, or one step towards a document.

use std::io::{self, Read};
use std::time::Duration;

use url::Url;

use super::census::Trait;
use super::fate::{self, Fate};
use super::schedule::Rules;
use super::task::{Role, Task};
use super::visit::{HELD_IN_MEMORY, Visit};
use crate::input::Download;
use crate::web::{Accept, Error, Fetcher, REDIRECT_LIMIT, ROBOTS_LIMIT, Request, Robots, Step, public_form};

/// The rules at `url`, by section 2.3.1 of RFC 9309.
pub(super) fn fetch_rules(fetcher: &Fetcher, url: Url, pause: Duration) -> Rules {
    let mut bytes = Vec::new();
    let outcome = fetcher
        .get(Request { pause, ..Request::linked(url, Accept::Text) })
        .and_then(Download::new)
        .and_then(|download| Ok(download.take(ROBOTS_LIMIT as u64).read_to_end(&mut bytes)?));
    match outcome {
        Ok(_) => {
            let product = fetcher.options().user_agent.split(['/', ' ']).next().unwrap_or_default();
            Ok(Robots::parse(&bytes, &[product, "soupline", "scutter"]))
        }
        Err(Error::Status { status: 300..=428 | 430..=499, .. } | Error::Redirects) => Ok(Robots::default()),
        Err(Error::NotMapped(_) | Error::NotCached) => Ok(Robots::default()),
        Err(error @ Error::Refused(_)) => Err(error.into()),
        Err(error) => Err(Fate::new(&fate::UNREACHABLE, format_args!("its robots.txt could not be read: {error}"))),
    }
}

pub(super) enum Fetched {
    Body(Download),
    Moved(u16, Url),
    Failed(Error),
}

impl Fetched {
    pub fn fetch(fetcher: &Fetcher, task: &Task, pause: Duration) -> Self {
        let accept = if task.role == Role::Site { Accept::Page } else { Accept::Rdf };
        let outcome = fetcher.step(&Request { pause, ..Request::linked(task.url.clone(), accept) });
        let fetched = outcome.and_then(|step| match step {
            Step::Arrived(response) => Download::new(response)?.spool(HELD_IN_MEMORY).map(Self::Body),
            Step::Moved { status, to } => Ok(Self::Moved(status, to)),
        });
        fetched.unwrap_or_else(Self::Failed)
    }

    /// A host that keeps asking for a pause is left alone for the rest of the run.
    pub fn new_rules(&self) -> Option<Rules> {
        let Self::Failed(
            error @ (Error::Status { status: 429, .. } | Error::Status { status: 503, retry_after: Some(_) }),
        ) = self
        else {
            return None;
        };
        Some(Err(Fate::new(&fate::UNREACHABLE, format_args!("its host is left alone, since {error}"))))
    }
}

/// The visit of a URL that redirects. Its target is a task like any other, under its own host's rules.
pub(super) fn redirect(task: Task, status: u16, to: &Url) -> io::Result<Visit> {
    let via = [&task.via[..], &[task.fingerprint()]].concat();
    let target = Task { via, ..Task::new(public_form(to), task.role, task.depth) };
    if target.via.len() > REDIRECT_LIMIT || target.via.contains(&target.fingerprint()) {
        return Ok(Visit::fruitless(task, Error::Redirects.into()));
    }
    let is_listed = task.role == Role::Listed && task.via.is_empty();
    let mut visit = Visit::fruitless(task, Fate::new(&fate::MOVED, format_args!("{status} to {}", target.url)));
    visit.traits.set(Trait::MovedFeed, is_listed);
    visit.entries.add_link(&target)?;
    Ok(visit)
}
