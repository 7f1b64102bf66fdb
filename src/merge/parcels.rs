//! The last merge and its output, on several threads.
//!
//! Each thread prints the parcels that it has filled. Handing them to another core can take as long as the merge.

use std::io;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use super::printer::Printer;
use crate::spill::{Ordered, Ranges};
use crate::sync::lock;

const PARCEL: usize = 512 << 10;

/// Prints all of `records`. With more than one job, one thread merges while another prints.
pub(super) fn print_all(
    printer: &Mutex<Printer<'_>>,
    jobs: usize,
    records: &mut (impl Ordered + Send),
) -> io::Result<()> {
    let has_more = records.advance()?.is_some();
    let rest = Mutex::new(has_more.then_some(records));
    // Says whether any records are left. After an error, none are.
    let print_parcel = |parcel: &mut Vec<u8>| {
        let mut left = lock(&rest);
        let Some(records) = left.take() else { return Ok(false) };
        let has_more = match records.record().len() {
            ..=PARCEL => fill(parcel, records)?,
            _ => lock(printer).print(records.record()).and_then(|()| records.advance())?.is_some(),
        };
        *left = has_more.then_some(records);
        // The printer is taken before the records are let go, which keeps the order.
        let mut printer = lock(printer);
        drop(left);
        let outcome = printer.print(parcel);
        parcel.clear();
        drop(printer);
        outcome.map(|()| has_more).inspect_err(|_| *lock(&rest) = None)
    };
    // A small graph is done before a thread could start.
    let threads = if print_parcel(&mut Vec::new())? { jobs.min(2) } else { 1 };
    on_threads(threads, || {
        let mut parcel = Vec::new();
        while print_parcel(&mut parcel)? {}
        Ok(())
    })
}

/// Takes the records that fit, from the current one on. Says whether any are left.
fn fill(parcel: &mut Vec<u8>, records: &mut impl Ordered) -> io::Result<bool> {
    while parcel.len() + records.record().len() <= PARCEL {
        parcel.extend_from_slice(records.record());
        if records.advance()?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Prints all of `ranges`. Each thread merges the next one that is free, and prints it in its turn.
pub(super) fn print_ranges(printer: &Mutex<Printer<'_>>, jobs: usize, ranges: &Ranges) -> io::Result<()> {
    let (next, turns) = (AtomicUsize::new(0), Turns { current: Mutex::new(Some(0)), has_moved: Condvar::new() });
    on_threads(jobs.min(ranges.threads), || {
        let (mut cursor, mut parcel) = (ranges.cursor()?, Vec::with_capacity(ranges.size));
        while let range = next.fetch_add(1, Ordering::Relaxed)
            && range < ranges.count()
            && lock(&turns.current).is_some()
        {
            let mut turn = Turn { turns: &turns, range, is_done: false };
            let print = |records: &[u8]| if turn.wait() { lock(printer).print(records) } else { Ok(()) };
            cursor.read(range, |record| {
                if parcel.len() + record.len() <= ranges.size {
                    parcel.extend_from_slice(record);
                    return Ok(());
                }
                print(&parcel).map(|()| parcel.clear()).and_then(|()| print(record))
            })?;
            print(&parcel)?;
            parcel.clear();
            turn.is_done = true;
        }
        Ok(())
    })
}

struct Turns {
    /// The range that may be printed; none once a thread has failed.
    current: Mutex<Option<usize>>,
    has_moved: Condvar,
}

/// Passes the turn on when it is dropped, or stops all threads if it is not done.
struct Turn<'t> {
    turns: &'t Turns,
    range: usize,
    is_done: bool,
}

impl Turn<'_> {
    /// Says whether the turn has come, which it does unless another thread fails.
    fn wait(&self) -> bool {
        let is_early = |current: &mut Option<usize>| current.is_some_and(|current| current < self.range);
        let current = self.turns.has_moved.wait_while(lock(&self.turns.current), is_early);
        current.unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut current = lock(&self.turns.current);
        *current = current.filter(|_| self.is_done).map(|current| current + 1);
        drop(current);
        self.turns.has_moved.notify_all();
    }
}

/// Does `work` on so many threads, of which this is one.
fn on_threads(count: usize, work: impl Fn() -> io::Result<()> + Sync) -> io::Result<()> {
    thread::scope(|scope| {
        let others: Vec<_> = (1..count).map(|_| scope.spawn(&work)).collect();
        let outcomes = others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        outcomes.fold(work(), Result::and)
    })
}
