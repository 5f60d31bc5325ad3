//! The threads that all tasks of the process share.

use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, Weak};
use std::time::Duration;
use std::{mem, thread};

use ferro_device::{Cancellation, Error, Result, Stream};
use parking_lot::{Condvar, Mutex};

/// One for each core, so that a stage with a single task still reads, and evaluates heavy rows, at
/// full speed.
pub static WORKERS: Threads =
    Threads::new("ferro-worker", || thread::available_parallelism().map_or(1, NonZero::get));
/// These only wait, for stores that are slow to answer.
pub static FETCHERS: Threads = Threads::new("ferro-fetcher", || 64);

/// How often a waiting task looks whether it was cancelled.
const POLL: Duration = Duration::from_millis(50);

pub struct Threads {
    name: &'static str,
    count: fn() -> usize,
    start: Once,
    queue: Mutex<VecDeque<Weak<dyn Run>>>,
    queued: Condvar,
}

/// The result of a job. Dropping it and its clones cancels the job, unless that has begun.
pub struct Pending<T>(Arc<Job<T>>);

struct Job<T> {
    state: Mutex<State<T>>,
    done: Condvar,
}

enum State<T> {
    Queued(Box<dyn FnOnce() -> T + Send>),
    Running,
    Done(thread::Result<Option<T>>),
}

trait Run: Send + Sync {
    /// Does the job, unless another thread got to it first.
    fn run(&self);
}

impl Threads {
    const fn new(name: &'static str, count: fn() -> usize) -> Self {
        let queue = Mutex::new(VecDeque::new());
        Self { name, count, start: Once::new(), queue, queued: Condvar::new() }
    }

    pub fn spawn<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Pending<T> {
        self.start.call_once(|| {
            for _ in 0..(self.count)() {
                // Even with no thread, waiting gets every job done.
                let _ = thread::Builder::new().name(self.name.into()).spawn(|| self.serve());
            }
        });
        let pending = Pending::deferred(work);
        self.queue.lock().push_back(Arc::downgrade(&pending.0) as Weak<dyn Run>);
        self.queued.notify_one();
        pending
    }

    fn serve(&self) {
        loop {
            let mut queue = self.queue.lock();
            self.queued.wait_while(&mut queue, |queue| queue.is_empty());
            let job = queue.pop_front();
            drop(queue);
            if let Some(job) = job.and_then(|job| job.upgrade()) {
                job.run();
            }
        }
    }
}

impl<T: Send> Pending<T> {
    /// A job that is not begun until someone waits for it.
    pub fn deferred(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let state = Mutex::new(State::Queued(Box::new(work)));
        Self(Arc::new(Job { state, done: Condvar::new() }))
    }

    /// For a task, which gives up if it is cancelled.
    pub fn wait(self, stream: &Stream) -> Result<T> {
        self.finish(stream.cancellation(), Option::take).flatten().ok_or(Error::Cancelled)
    }

    /// Lets one of the clones take its share of the result. It may be waiting on the task's own
    /// thread, and so has to give up too.
    pub fn share<R>(
        &self,
        killed: Option<&Cancellation>,
        take: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        self.finish(killed, |result| take(result.as_mut().expect("clones only take shares")))
    }

    /// Does the job on this thread if no other has begun it. A job's panic continues here.
    fn finish<R>(
        &self,
        killed: Option<&Cancellation>,
        take: impl FnOnce(&mut Option<T>) -> R,
    ) -> Option<R> {
        while !killed.is_some_and(Cancellation::is_cancelled) {
            self.0.run();
            let mut state = self.0.state.lock();
            self.0.done.wait_while_for(&mut state, |state| matches!(state, State::Running), POLL);
            match &mut *state {
                State::Done(Ok(result)) => return Some(take(result)),
                State::Done(Err(cause)) => {
                    panic::resume_unwind(mem::replace(cause, Box::new("a job panicked")))
                }
                State::Queued(_) | State::Running => {}
            }
        }
        None
    }
}

impl<T> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Send> Run for Job<T> {
    fn run(&self) {
        let mut state = self.state.lock();
        match mem::replace(&mut *state, State::Running) {
            State::Queued(work) => {
                drop(state);
                let result = panic::catch_unwind(AssertUnwindSafe(work));
                *self.state.lock() = State::Done(result.map(Some));
                self.done.notify_all();
            }
            other => *state = other,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use ferro_device::testing;

    use super::*;

    #[test]
    fn a_job_that_waits_for_a_stalled_one_gives_up_when_cancelled() {
        let killed = Cancellation::new(testing::stream().device()).unwrap();
        let ((began, has_begun), (_stall, stalled)) = (mpsc::channel(), mpsc::channel::<()>());
        let fetch = FETCHERS.spawn(move || began.send(()).map(|()| stalled.recv()));
        has_begun.recv().unwrap();
        let flag = killed.clone();
        let job = thread::spawn(move || fetch.share(Some(&flag), |_| ()));
        killed.cancel();
        assert!(job.join().unwrap().is_none());
    }
}
