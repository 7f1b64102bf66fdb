//! Runs brief tasks one after another, on a thread for each core.
//!
//! With a thread for each task, they would push each other out of the processor's cache, and each thread
//! would keep a heap of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::available_parallelism;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::sync::lock;

/// A task that has waited this long is behind some that were not brief after all.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// It must not panic.
type Task = Box<dyn FnOnce() + Send>;

pub(super) struct Crew(Mutex<State>);

struct State {
    /// Tasks and their numbers, which rise.
    queue: VecDeque<(u64, Task)>,
    count: u64,
    idle_cores: usize,
}

impl Crew {
    pub fn new() -> Self {
        let idle_cores = available_parallelism().map_or(1, usize::from);
        Self(State { queue: VecDeque::new(), count: 0, idle_cores }.into())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Queues `task`, and gives it a thread of its own if it waits too long. Returns some time after its start.
    pub async fn start(self: Arc<Self>, task: Task) {
        let number = self.push(task);
        sleep(LONGEST_WAIT).await;
        let queue = &mut self.state().queue;
        let index = queue.binary_search_by_key(&number, |(number, _)| *number).ok();
        if let Some((_, task)) = index.and_then(|index| queue.remove(index)) {
            spawn_blocking(task);
        }
    }

    fn push(self: &Arc<Self>, task: Task) -> u64 {
        let state = &mut *self.state();
        state.count += 1;
        state.queue.push_back((state.count, task));
        if state.idle_cores > 0 {
            state.idle_cores -= 1;
            let crew = self.clone();
            spawn_blocking(move || std::iter::from_fn(|| crew.take_or_rest()).for_each(|task| task()));
        }
        state.count
    }

    fn take_or_rest(&self) -> Option<Task> {
        let mut state = self.state();
        let next = state.queue.pop_front();
        state.idle_cores += usize::from(next.is_none());
        next.map(|(_, task)| task)
    }
}
