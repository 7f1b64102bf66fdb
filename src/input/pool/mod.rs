//! Runs a job on every page, on several threads, with output and notes in the order of the input.
//!
//! The calling thread splits the input into pages and queues them. While the other workers have enough
//! to do, it takes pages itself, which spares them a copy. Each worker writes into a lane of its own,
//! and hands the result over in turn. A large page is streamed, and written straight through once
//! its turn has come. So memory grows with the workers only.

mod lane;
mod queue;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;

pub use self::lane::Lane;
use self::lane::{AnyOutlet, Outlet};
use self::queue::{Item, Queue};
use super::{Body, PageReader, Pages, RawPage, ReadOptions, allocator};
use crate::report::{Class, Kind, Position, Report};
use crate::tree::Visitor;

static INTERNAL_ERROR: Kind = Kind::new(Class::Loss, "internal-error");

/// What a worker does with each page.
pub trait PageJob {
    /// Handles one page. All output for it must be written on return. An error stops the run.
    fn run(&mut self, page: RawPage<'_>, report: &mut Report) -> io::Result<()>;
}

/// The job of parsing each page for a visitor.
pub struct Parse<V> {
    reader: PageReader,
    visitor: V,
}

impl<V: Visitor> Parse<V> {
    /// Parses with `options` and shows the pages to `visitor`.
    pub fn new(options: ReadOptions, visitor: V) -> Self {
        Self { reader: PageReader::new(options), visitor }
    }
}

impl<V: Visitor> PageJob for Parse<V> {
    fn run(&mut self, page: RawPage<'_>, report: &mut Report) -> io::Result<()> {
        self.reader.read(page, &mut self.visitor, report)
    }
}

/// Makes a worker's job, which writes to the given lane.
pub type MakeJob<'m> = dyn for<'l> Fn(Lane<'l>) -> Box<dyn PageJob + 'l> + Sync + 'm;

impl Pages {
    /// Runs `jobs` workers over the pages. What they write reaches `out` in the order of the input.
    ///
    /// An error from `out` or a job ends the run at once. A panic costs only its page.
    pub fn run(
        mut self,
        jobs: usize,
        out: &mut (dyn Write + Send),
        report: &mut Report,
        make_job: &MakeJob<'_>,
    ) -> io::Result<()> {
        let outlet = Outlet::new(out, report.journal().cloned(), jobs);
        if jobs <= 1 || self.is_single(report) {
            let mut worker = Worker::new(&outlet, make_job);
            return self.for_each(report, &mut |page, report| {
                worker.run(page, report)?;
                worker.lane.hand_over_alone()
            });
        }

        allocator::prepare_for_queue();
        let queue = Arc::new(Queue::new(jobs - 1));
        let settle = |outcome: io::Result<Report>| {
            outcome.map_err(|error| outlet.fail(error)).inspect_err(|()| queue.abort()).ok()
        };
        let forks: Vec<_> = thread::scope(|scope| {
            let work = |fork| settle(Worker::new(&outlet, make_job).serve(&queue, fork));
            let workers: Vec<_> =
                (1..jobs).map(|_| report.fork()).map(|fork| scope.spawn(move || work(fork))).collect();
            let own = settle(Worker::new(&outlet, make_job).split(self, &queue, report));
            let others = workers.into_iter().map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)));
            others.chain([own]).flatten().collect()
        });
        forks.into_iter().for_each(|fork| report.absorb(fork));
        outlet.take_result()
    }
}

struct Worker<'a> {
    lane: Lane<'a>,
    job: Box<dyn PageJob + 'a>,
    make_job: &'a MakeJob<'a>,
}

impl<'a> Worker<'a> {
    fn new(outlet: &'a AnyOutlet<'a>, make_job: &'a MakeJob<'a>) -> Self {
        let lane = Lane::new(outlet);
        Self { job: make_job(lane.clone()), lane, make_job }
    }

    fn run(&mut self, page: RawPage<'_>, report: &mut Report) -> io::Result<()> {
        self.lane.start_page(if let Body::Whole(bytes) = page.body { bytes.len() } else { 0 });
        catch_unwind(AssertUnwindSafe(|| self.job.run(page, report))).unwrap_or_else(|_| {
            self.job = (self.make_job)(self.lane.clone());
            self.lane.drop_page();
            report.note(
                &INTERNAL_ERROR,
                Position::Unknown,
                "this page was lost to a bug in Soupline; please report it",
            );
            Ok(())
        })
    }

    /// Shares `pages` out, and then serves like the other workers. Returns its counts.
    fn split(mut self, pages: Pages, queue: &Arc<Queue>, parent: &Report) -> io::Result<Report> {
        let (mut between_pages, mut own) = (queue.divert(parent.fork()), self.lane.divert(parent.fork()));
        let completion = queue.completion();
        pages.for_each(&mut between_pages, &mut |page, report| {
            let Some(turn) = queue.claim(&page.body)? else { return queue.push_page(page, report) };
            self.lane.start_batch(turn..turn + 1);
            own.origin.follow(&report.origin);
            self.run(page, &mut own)?;
            self.lane.hand_over()
        })?;
        drop(completion);
        own.absorb(between_pages);
        own.absorb(self.serve(queue, parent.fork())?);
        Ok(own)
    }

    /// Works through the queue. Returns its counts.
    fn serve(mut self, queue: &Queue, report: Report) -> io::Result<Report> {
        let mut report = self.lane.divert(report);
        while let Some((turns, mut items)) = queue.take() {
            self.lane.start_batch(turns);
            for item in &mut items {
                match item {
                    Item::Note(note) => self.lane.record(note.clone()),
                    Item::Page(origin, hints, bytes) => {
                        report.origin.follow(origin);
                        self.run(RawPage { hints: hints.clone(), body: bytes.body() }, &mut report)?;
                    }
                }
            }
            self.lane.hand_over()?;
            queue.release(items);
        }
        Ok(report)
    }
}
