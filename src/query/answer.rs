//! One run of a query: gets the input to the plan, and the solutions to the output.

use std::cell::RefCell;
use std::io::{self, Write};

use super::data::{Dataset, Event, Feed, Watch};
use super::engine::{Engine, Matches, Session, TakeMatch};
use super::flow::{Flow, Stop};
use super::plan::{Program, Reading};
use super::results::Results;
use super::store::{Distinct, Table};
use super::{Options, Query};
use crate::report::{Class, Kind, Position, Report};

static UNKNOWN_FUNCTION: Kind = Kind::new(Class::Hint, "unknown-function");

static SCATTERED_GRAPH: Kind = Kind::new(Class::Hint, "scattered-graph");

/// So many graph names are remembered, to notice input that is not grouped by graph.
const REMEMBERED_GRAPHS: usize = 1 << 16;
/// With `per_graph`, input is taken to have no graphs if it opens with so many triples outside any.
const GRAPHLESS_LIMIT: usize = 100_000;

pub(super) fn answer(
    query: &Query,
    dataset: &Dataset,
    options: &Options,
    out: &mut dyn Write,
    report: &mut Report,
) -> io::Result<()> {
    let program = &query.program;
    let session = Session::new(options.memory, options.term_limit(), options.cancel.clone());
    let watch = match program.reading {
        _ if options.per_graph => Watch::Graphs,
        Reading::Until(_) => Watch::Progress,
        Reading::Stream | Reading::Whole => Watch::Nothing,
    };
    let mut results = Results::new(program, &session, options, out, report.fork())?;
    let mut feed = Feed::open(query, dataset, options, watch)?;
    let mut run = Run { program, session: &session, feed: &mut feed, report };
    let outcome = match program.reading {
        _ if options.per_graph => run.per_graph(&mut results),
        Reading::Stream => run.streaming(&mut results),
        Reading::Until(enough) => run.loading(Some(enough), &mut results),
        Reading::Whole => run.loading(None, &mut results),
    };
    if let Err(Stop::Failed(error)) = outcome {
        return Err(error);
    }

    report.set_source(&"".into());
    if results.is_empty() {
        feed.explain_empty_result(report);
    }
    if let Some(function) = program.unknown_functions.first() {
        report.note(
            &UNKNOWN_FUNCTION,
            Position::Unknown,
            format_args!("the function {function} is not known, so each call of it is an error"),
        );
    }
    results.finish(report)
}

struct Run<'r, 'f, 'b> {
    program: &'r Program,
    session: &'b Session,
    feed: &'r mut Feed<'f>,
    report: &'r mut Report,
}

impl<'b> Run<'_, '_, 'b> {
    fn streaming(&mut self, results: &mut Results<'_>) -> Flow {
        let (session, input) = (self.session, RefCell::new((&mut *self.feed, &mut *self.report)));
        let read = |take: &mut TakeMatch<'_>| {
            let ((feed, report), mut new) = (&mut *input.borrow_mut(), NewMatches::new(session));
            feed.read(&session.budget, report, &mut |event| match event {
                Event::Match(leaf, print, record) if new.admit(leaf, print, record)? => take(leaf, record),
                Event::Coming(prints) => {
                    new.distinct.expect(prints);
                    Ok(())
                }
                _ => Ok(()),
            })?;
            new.finish(session, take)
        };
        results.write(&Engine::new(self.program, session, Matches::Stream(&read)), &[])
    }

    /// Fills the tables, and stops once they give `enough` solutions.
    ///
    /// That is tried after ever more triples, so that all trials together cost about one more run, and so
    /// that the result does not depend on how the input arrives.
    fn loading(&mut self, enough: Option<usize>, results: &mut Results<'_>) -> Flow {
        let (program, session) = (self.program, self.session);
        let mut store = Store::new(program, session);
        let (mut passed, mut next_trial, mut has_grown) = (0, 1, false);
        let outcome = self.feed.read(&session.budget, self.report, &mut |event| {
            match (event, enough) {
                (Event::Match(leaf, print, record), _) => has_grown |= store.add(leaf, print, record)?,
                (Event::Coming(prints), _) => store.new.distinct.expect(prints),
                (Event::Passed(count), Some(enough)) => {
                    passed += count;
                    let is_due = passed >= next_trial;
                    while passed >= next_trial {
                        next_trial += if next_trial < 1 << 12 { next_trial / 8 + 1 } else { 2 * next_trial };
                    }
                    if is_due && std::mem::take(&mut has_grown) && store.count_solutions(program)? >= enough {
                        return Err(Stop::Enough);
                    }
                }
                _ => {}
            }
            Ok(())
        });
        let has_stopped = Stop::was_enough(outcome)?;
        let tables = if has_stopped { store.tables } else { store.finish()? };
        results.write(&Engine::new(program, session, Matches::Tables(&tables)), &[])
    }

    fn per_graph(&mut self, results: &mut Results<'_>) -> Flow {
        let (program, session) = (self.program, self.session);
        let (mut store, mut graph) = (Store::new(program, session), None::<Vec<u8>>);
        let (mut has_graphs, mut graphless) = (false, 0);
        let (mut names, mut is_scattered) = (foldhash::HashSet::default(), false);
        let mut answer = |store: Store<'b>, graph: &[u8]| {
            results.write(&Engine::new(program, session, Matches::Tables(&store.finish()?)), graph)
        };
        self.feed.read(&session.budget, self.report, &mut |event| {
            match event {
                Event::Match(leaf, print, record) => drop(store.add(leaf, print, record)?),
                Event::Graph(name) if graph.as_deref() != Some(name) => {
                    has_graphs |= !name.is_empty();
                    is_scattered |= names.len() < REMEMBERED_GRAPHS && !names.insert(xxhash_rust::xxh3::xxh3_64(name));
                    if let Some(previous) = graph.replace(name.to_vec()) {
                        answer(std::mem::replace(&mut store, Store::new(program, session)), &previous)?;
                    }
                }
                Event::Passed(count) if !has_graphs => graphless += count,
                _ => {}
            }
            if graphless > GRAPHLESS_LIMIT { Err(no_graphs()) } else { Ok(()) }
        })?;
        if is_scattered {
            let message = "a graph came in several runs, and each was answered alone; \
                for sorted quads, use GRAPH ?g { … } instead of --per-graph";
            self.report.note(&SCATTERED_GRAPH, Position::Unknown, message);
        }
        match graph {
            Some(_) if !has_graphs => Err(no_graphs()),
            Some(graph) => answer(store, &graph),
            None => Ok(()),
        }
    }
}

fn no_graphs() -> Stop {
    let message =
        "--per-graph needs pages, N-Quads or TriG, but this input has no graphs; extractors write them with --to nq";
    io::Error::new(io::ErrorKind::InvalidInput, message).into()
}

/// Lets each match of each leaf through once.
struct NewMatches<'b> {
    distinct: Distinct<'b>,
}

impl<'b> NewMatches<'b> {
    fn new(session: &'b Session) -> Self {
        Self { distinct: Distinct::new(&session.budget) }
    }

    #[inline]
    fn admit(&mut self, leaf: usize, print: u128, record: &[u8]) -> io::Result<bool> {
        self.distinct.admit_parts(print, &[&(leaf as u32).to_le_bytes(), record])
    }

    fn finish(self, session: &Session, take: &mut TakeMatch<'_>) -> Flow {
        self.distinct.finish(&mut |record| {
            session.tick()?;
            let (leaf, record) = record.split_first_chunk().expect("a match opens with its leaf");
            take(u32::from_le_bytes(*leaf) as usize, record)
        })
    }
}

/// A table for each leaf.
struct Store<'b> {
    session: &'b Session,
    new: NewMatches<'b>,
    tables: Vec<Table<'b>>,
}

impl<'b> Store<'b> {
    fn new(program: &Program, session: &'b Session) -> Self {
        let tables = program.leaves.iter().map(|_| Table::new(&session.budget)).collect();
        Self { session, new: NewMatches::new(session), tables }
    }

    /// Says whether a table grew.
    #[inline]
    fn add(&mut self, leaf: usize, print: u128, record: &[u8]) -> io::Result<bool> {
        let is_new = self.new.admit(leaf, print, record)?;
        if is_new {
            self.tables[leaf].push(record)?;
        }
        Ok(is_new)
    }

    fn count_solutions(&mut self, program: &Program) -> Result<usize, Stop> {
        let mut count = 0;
        Engine::new(program, self.session, Matches::Tables(&self.tables)).solve(&mut |_| {
            count += 1;
            Ok(())
        })?;
        self.tables.iter_mut().for_each(Table::drop_indexes);
        Ok(count)
    }

    fn finish(mut self) -> Result<Vec<Table<'b>>, Stop> {
        self.new.finish(self.session, &mut |leaf, record| Ok(self.tables[leaf].push(record)?))?;
        Ok(self.tables)
    }
}
