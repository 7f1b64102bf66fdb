//! Reads a data set, on other threads unless it is small, and lends its events in the order of the input.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::batch::{Direct, Outbox};
use super::matcher::Matcher;
use super::reading::{Reading, Role};
use super::{Dataset, Event, Inputs, Location, Watch};
use crate::query::flow::Flow;
use crate::query::store::Budget;
use crate::query::store::record::Fields;
use crate::query::{Options, Query};
use crate::report::Report;

/// So many events are announced at a time.
const LOOK_AHEAD: usize = 32;

pub(crate) struct Feed<'a> {
    matcher: Arc<Matcher>,
    dataset: &'a Dataset,
    options: &'a Options,
    pending: Vec<(Role, Box<dyn Inputs>)>,
    /// Whether blank nodes are relabelled, to keep them apart from others.
    relabels: bool,
    may_stop_early: bool,
    is_small: bool,
}

impl<'a> Feed<'a> {
    /// Fails if the opener refuses a part of the data set.
    pub(crate) fn open(query: &'a Query, dataset: &'a Dataset, options: &'a Options, watch: Watch) -> io::Result<Self> {
        let (mut pending, mut iris, mut on_the_web) = (Vec::new(), Vec::new(), 0);
        let mut needs_inputs = query.from.is_none() && (!query.program.leaves.is_empty() || options.per_graph);
        for iri in query.graphs() {
            if !iris.contains(&iri) {
                iris.push(iri);
                match dataset.opener.open(Location::Graph(iri.as_str()))? {
                    Some(inputs) => pending.push((Role::Graph(iri.to_string()), inputs)),
                    None => {
                        needs_inputs |= !(dataset.are_inputs_implied && iri.as_str().starts_with("file:"));
                        on_the_web += usize::from(iri.as_str().starts_with("http"));
                    }
                }
            }
        }
        let inputs = if needs_inputs || !dataset.are_inputs_implied { &dataset.inputs[..] } else { &[] };
        for (role, arguments) in [(Role::Own, inputs), (Role::Address, &dataset.named)] {
            if !arguments.is_empty() {
                pending.extend(dataset.opener.open(Location::Arguments(arguments))?.map(|inputs| (role, inputs)));
            }
        }
        let are_several = pending.len() + on_the_web > 1 || pending.iter().any(|(_, inputs)| inputs.are_several());
        Ok(Self {
            matcher: Matcher::new(&query.program.leaves, query.from.as_ref(), watch).into(),
            dataset,
            options,
            pending,
            relabels: are_several || query.program.makes_blank_nodes,
            may_stop_early: query.program.may_stop_early && !options.per_graph,
            is_small: query.reads_little(dataset),
        })
    }

    /// Reads all input, unless `take` stops it. This works once.
    pub(crate) fn read(
        &mut self,
        budget: &Budget,
        report: &mut Report,
        take: &mut impl FnMut(Event<'_>) -> Flow,
    ) -> Flow {
        let (pending, mut for_pages) = (std::mem::take(&mut self.pending), budget.share());
        let Self { matcher, dataset, options, relabels, .. } = &*self;
        let is_empty = pending.is_empty() && matcher.chosen.is_none();
        let read = |out: &mut dyn Write, outbox: Option<&Outbox<'_>>| {
            let scopes = relabels.then_some(0);
            Reading { matcher, dataset, options, out, outbox, scopes, single: None }.all(pending, report)
        };
        let mut lend = |batch: &[u8]| {
            let (mut rest, mut events, mut prints) = (Fields(batch), Vec::new(), Vec::new());
            while !rest.0.is_empty() {
                events.extend((0..LOOK_AHEAD).map_while(|_| Event::take(&mut rest)));
                prints.clear();
                prints.extend(events.iter().filter_map(Event::print));
                take(Event::Coming(&prints))?;
                for event in events.drain(..) {
                    match event {
                        Event::Pages => for_pages.set(options.memory / 2),
                        event => take(event)?,
                    }
                }
            }
            Flow::Ok(())
        };
        if self.is_small || is_empty {
            let mut direct = Direct { lend: &mut lend, cancel: &options.cancel, outcome: Ok(()) };
            let read = read(&mut direct, None);
            return direct.outcome.and_then(|()| Ok(read?));
        }

        let is_closed = AtomicBool::new(false);
        let (outbox, inbox, confirm) = Outbox::new(self.may_stop_early, &is_closed, &options.cancel);
        thread::scope(|scope| {
            let reader = scope.spawn(move || read(&mut &outbox, Some(&outbox)));
            let taken = inbox.into_iter().try_for_each(|batch| {
                lend(&batch)?;
                // Nobody may be listening.
                let _ = confirm.try_send(());
                Flow::Ok(())
            });
            is_closed.store(true, Relaxed);
            drop(confirm);
            let read = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            taken.and_then(|()| Ok(read?))
        })
    }

    /// Says why the result is empty, if a predicate that never occurred may be why.
    pub(crate) fn explain_empty_result(&self, report: &mut Report) {
        self.matcher.hints.report(report);
    }
}
