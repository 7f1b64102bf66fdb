//! Takes each visit into the state, the output, the frontier, the report and the census.

use std::io;
use std::path::Path;

use super::Options;
use super::augment::Augmenter;
use super::census::{Census, Trait};
use super::fate;
use super::frontier::Frontier;
use super::scope::Scope;
use super::state::State;
use super::task::{Role, Task};
use super::visit::{Entry, Visit};
use crate::input::UNREADABLE;
use crate::rdf::Sink;
use crate::report::{Class, Kind, Position, Report};

static CENSUS: Kind = Kind::new(Class::Hint, "census");
static RESUMED: Kind = Kind::new(Class::Hint, "resumed");

pub(super) struct Ledger<'a> {
    pub report: Report,
    pub frontier: Frontier,
    pub scope: Scope,
    /// How many documents were requested, in this run and in those that the state tells of.
    pub requested: u64,
    sink: &'a mut (dyn Sink + Send),
    state: Option<State>,
    census: Census,
    augmenter: Option<Augmenter>,
}

impl<'a> Ledger<'a> {
    pub fn new(options: &Options, sink: &'a mut (dyn Sink + Send), augments: bool, report: Report) -> Self {
        Self {
            report,
            frontier: Frontier::new(),
            scope: Scope::new(options.allowed.clone()),
            requested: 0,
            sink,
            state: None,
            census: Census::default(),
            augmenter: augments.then(Augmenter::new),
        }
    }

    /// Enters all visits of the state again, so that the output of any run that ends is whole.
    pub fn resume(&mut self, folder: &Path) -> io::Result<()> {
        let state = State::open(folder, &mut |visit| {
            self.frontier.claim(&visit.task)?;
            self.requested += u64::from(visit.task.via.is_empty());
            self.enter(visit).map(drop)
        })?;
        self.state = Some(state);
        if self.requested > 0 {
            self.report.set_source(&folder.to_string_lossy().into());
            let message = format_args!("{} URLs were taken from --state and not asked again", self.requested);
            self.report.note(&RESUMED, Position::Unknown, message);
        }
        Ok(())
    }

    /// Returns the target of a redirect if it is new. That belongs to the current level.
    pub fn enter(&mut self, mut visit: Visit) -> io::Result<Option<Task>> {
        if let Some(state) = self.state.as_mut().filter(|_| fate::FINAL.contains(&visit.fate.kind)) {
            state.append(&mut visit)?;
        }
        if let Some(augmenter) = &mut self.augmenter {
            augmenter.take_visit(&visit);
        }
        let Visit { task, fate, traits, mut entries } = visit;
        let (mut target, mut triples, mut scratch) = (None, 0, String::new());
        entries.for_each(|entry| match entry {
            Entry::Quad(line) => {
                triples += 1;
                let augmenter = self.augmenter.as_mut().filter(|_| traits.has(Trait::Blogroll));
                augmenter.map_or(Ok(()), |augmenter| augmenter.take_blogroll_line(&line))?;
                self.sink.quad(&line.quad(&mut scratch))
            }
            Entry::Link(mut link) => {
                // A FOAF file at the start lists friends, not feeds.
                if link.role == Role::Listed && traits.has(Trait::Foaf) {
                    link.role = Role::SeeAlso;
                }
                self.augmenter.as_mut().map_or(Ok(()), |augmenter| augmenter.take_link(&task, &link))?;
                if link.via.is_empty() || !self.frontier.has_begun() {
                    return self.frontier.push(&link);
                }
                target = self.frontier.claim(&link)?.then_some(link);
                Ok(())
            }
        })?;
        self.sink.flush()?;
        self.census.add(traits);
        self.report.count("triples", triples);
        self.report.count("URLs", 1);

        self.report.set_source(&task.name().into());
        self.report.origin.address = task.name();
        self.report.note(fate.kind, Position::Unknown, &fate.message);
        if task.role == Role::Start && ![&fate::FETCHED, &fate::MOVED, &fate::PAGE_LIMIT].contains(&fate.kind) {
            self.report.note(&UNREADABLE, Position::Unknown, fate.message);
        }
        Ok(target)
    }

    pub fn finish(&mut self, augmented: Option<&mut dyn Sink>) -> io::Result<()> {
        self.report.set_source(&"".into());
        self.report.note(&CENSUS, Position::Unknown, &self.census);
        self.augmenter.take().zip(augmented).map_or(Ok(()), |(augmenter, sink)| augmenter.write(sink))
    }
}
