//! One step of a crawl towards a document.

use std::io;
use std::time::Duration;

use url::Url;

use super::census::Trait;
use super::fate::{self, Fate};
use super::manners::Rules;
use super::task::{Role, Task};
use super::visit::{HELD_IN_MEMORY, Visit};
use crate::input::Download;
use crate::web::{Accept, Error, Fetcher, REDIRECT_LIMIT, Request, Step, public_form};

pub(super) enum Fetched {
    Body(Download),
    Moved(u16, Url),
    Failed(Error),
}

impl Fetched {
    /// Errors are those of temporary files.
    pub fn fetch(fetcher: &Fetcher, task: &Task, pause: Duration) -> io::Result<Self> {
        let accept = if task.role == Role::Site { Accept::Page } else { Accept::Rdf };
        let download = match fetcher.step(&Request { pause, ..Request::linked(task.url.clone(), accept) }) {
            Ok(Step::Arrived(response)) => Download::new(response),
            Ok(Step::Moved { status, to }) => return Ok(Self::Moved(status, to)),
            Err(error) => Err(error),
        };
        let spooled = download.map_or_else(|error| Ok(Err(error)), |download| download.spool(HELD_IN_MEMORY))?;
        Ok(spooled.map_or_else(Self::Failed, Self::Body))
    }

    /// A host that keeps asking for a pause is left alone for the rest of the run.
    pub fn new_rules(&self) -> Option<Rules> {
        let Self::Failed(
            error @ (Error::Status { status: 429, .. } | Error::Status { status: 503, retry_after: Some(_) }),
        ) = self
        else {
            return None;
        };
        Some(Err(Fate::new(&fate::UNREACHABLE, format_args!("its host is left alone, since {error}"))).into())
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
