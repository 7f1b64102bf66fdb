//! Runs a job on every page, on several threads, with output and notes in the order of the input.
//!
//! One thread splits the input into pages and queues them. Each worker takes a batch, writes into a
//! lane of its own, and hands the result over in turn. A large page is streamed to its worker, which
//! writes straight through once its turn has come. So memory grows with the workers only.

mod lane;
mod queue;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;

pub use self::lane::Lane;
use self::lane::{AnyOutlet, Outlet};
use self::queue::{Item, Queue};
use super::{PageReader, Pages, RawPage, ReadOptions};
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

        let queue = Arc::new(Queue::new(jobs));
        let (feed, fork) = (queue.clone(), report.fork());
        // Not scoped: if the output fails, nobody should wait for a read that may never return.
        let splitter = thread::spawn(move || feed.fill(self, fork));
        let work = |report: Report| {
            give_way();
            let outcome = Worker::new(&outlet, make_job).drain(&queue, report);
            outcome.inspect_err(|_| queue.abort()).map_err(|error| outlet.fail(error)).ok()
        };
        let forks: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| report.fork()).map(|fork| scope.spawn(|| work(fork))).collect();
            workers
                .into_iter()
                .filter_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
                .collect()
        });
        forks.into_iter().for_each(|fork| report.absorb(fork));
        outlet.take_result()?;
        report.absorb(splitter.join().map_err(|_| io::Error::other("internal error while reading the input"))?);
        Ok(())
    }
}

/// Lets the splitter go first where it shares a core with this thread, since all workers wait for it.
fn give_way() {
    // Only on Linux is this for one thread. Without it the run is merely slower.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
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
        self.lane.start_page();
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

    fn drain(mut self, queue: &Queue, report: Report) -> io::Result<Report> {
        let mut report = self.lane.divert(report);
        while let Some((turn, items)) = queue.take() {
            self.lane.start_batch(turn);
            for item in items {
                match item {
                    Item::Note(note) => self.lane.record(note),
                    Item::Page(origin, hints, mut bytes) => {
                        report.origin = origin;
                        self.run(RawPage { hints, body: bytes.body() }, &mut report)?;
                    }
                }
            }
            self.lane.hand_over()?;
        }
        Ok(report)
    }
}
