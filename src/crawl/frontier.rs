//! The URLs that wait, on disk, a level for each depth.

use std::io;

use super::seen::Seen;
use super::task::{Task, host_of};
use crate::spill::{Duplicates, Sorted, Sorter};

/// For each of the sorters, of which four may be alive.
const MEMORY: usize = 2 << 20;

pub(super) struct Frontier {
    seen: Seen,
    /// The tasks that are known before the crawl runs, by depth.
    early: Option<Sorter>,
    backlog: Option<Sorted>,
    /// The depth of `level`.
    depth: u32,
    /// What is left of the current level, with the hosts taking turns.
    level: Option<Sorted>,
    /// The links that the current level has given.
    links: Option<Sorter>,
}

fn sorter() -> Sorter {
    Sorter::new(MEMORY, Duplicates::Drop)
}

/// A number in front of a task, by which it sorts.
fn push_numbered(sorter: &mut Sorter, number: u32, line: &[u8]) -> io::Result<()> {
    sorter.push_parts(&[&number.to_be_bytes(), line])
}

fn split_numbered(record: &[u8]) -> (u32, &[u8]) {
    let (number, line) = record.split_first_chunk().expect("the record was made by push_numbered");
    (u32::from_be_bytes(*number), line)
}

fn task_of(line: &[u8]) -> io::Result<Task> {
    Task::from_line(line).ok_or_else(|| io::Error::other("the frontier is damaged"))
}

impl Frontier {
    pub fn new() -> Self {
        Self { seen: Seen::new(), early: Some(sorter()), backlog: None, depth: 0, level: None, links: None }
    }

    /// Whether the crawl has begun, after which only tasks for the next level can be added.
    pub fn has_begun(&self) -> bool {
        self.early.is_none()
    }

    pub fn push(&mut self, task: &Task) -> io::Result<()> {
        match &mut self.early {
            Some(early) => push_numbered(early, task.depth, task.to_line().as_bytes()),
            None => self.links.get_or_insert_with(sorter).push(task.to_line().as_bytes()),
        }
    }

    /// Takes a URL out of all later levels. Returns whether it was new.
    pub fn claim(&mut self, task: &Task) -> io::Result<bool> {
        self.seen.insert(task.fingerprint())
    }

    /// The next task of the current level.
    pub fn next(&mut self) -> io::Result<Option<Task>> {
        let Some(level) = &mut self.level else { return Ok(None) };
        let task = level.next()?.map(|record| task_of(split_numbered(record).1)).transpose()?;
        self.level.take_if(|_| task.is_none());
        Ok(task)
    }

    /// Goes on to the next level, once the current one is done. Returns whether there is one.
    pub fn advance(&mut self) -> io::Result<bool> {
        if let Some(early) = self.early.take() {
            self.backlog.insert(early.finish()?).next()?;
        }
        let waiting = |backlog: &Option<Sorted>| backlog.as_ref()?.current().map(|record| split_numbered(record).0);
        self.depth = match (&self.links, waiting(&self.backlog)) {
            (Some(_), _) => self.depth.saturating_add(1),
            (None, Some(depth)) => depth,
            (None, None) => return Ok(false),
        };
        let mut links = self.links.take().unwrap_or_else(sorter);
        while waiting(&self.backlog).is_some_and(|depth| depth <= self.depth)
            && let Some(backlog) = &mut self.backlog
        {
            links.push(split_numbered(backlog.current().unwrap_or_default()).1)?;
            backlog.next()?;
        }

        let (mut links, mut level) = (links.finish()?, sorter());
        let (mut host, mut turn) = (String::new(), 0u32);
        while let Some(line) = links.next()? {
            let task = task_of(line)?;
            if self.claim(&task)? {
                turn = if host == host_of(&task.url) { turn.saturating_add(1) } else { 0 };
                host_of(&task.url).clone_into(&mut host);
                push_numbered(&mut level, turn, line)?;
            }
        }
        self.level = Some(level.finish()?);
        Ok(true)
    }
}
