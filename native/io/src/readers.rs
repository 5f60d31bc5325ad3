//! The reader threads, which all tasks of the process share. There is one for each core, so that a
//! stage with a single task still reads at full speed.

use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, Weak};
use std::{mem, thread};

use parking_lot::{Condvar, Mutex};

static QUEUE: Mutex<VecDeque<Weak<dyn Run>>> = Mutex::new(VecDeque::new());
static QUEUED: Condvar = Condvar::new();

/// The result of a job. Dropping it cancels the job, unless that has begun.
pub struct Pending<T>(Arc<Job<T>>);

struct Job<T> {
    state: Mutex<State<T>>,
    done: Condvar,
}

enum State<T> {
    Queued(Box<dyn FnOnce() -> T + Send>),
    Running,
    Done(thread::Result<T>),
}

trait Run: Send + Sync {
    /// Does the job, unless another thread got to it first.
    fn run(&self);
}

pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
    static START: Once = Once::new();
    START.call_once(|| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            // Even with no reader thread, `wait` gets every job done.
            let _ = thread::Builder::new().name("ferro-reader".to_owned()).spawn(serve);
        }
    });
    let pending = defer(work);
    QUEUE.lock().push_back(Arc::downgrade(&pending.0) as Weak<dyn Run>);
    QUEUED.notify_one();
    pending
}

/// A job that is not begun until someone waits for it.
pub fn defer<T>(work: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
    let state = Mutex::new(State::Queued(Box::new(work)));
    Pending(Arc::new(Job { state, done: Condvar::new() }))
}

fn serve() {
    loop {
        let mut queue = QUEUE.lock();
        QUEUED.wait_while(&mut queue, |queue| queue.is_empty());
        let job = queue.pop_front();
        drop(queue);
        if let Some(job) = job.and_then(|job| job.upgrade()) {
            job.run();
        }
    }
}

impl<T> Pending<T>
where
    T: Send,
{
    /// Does the job on this thread if no reader has begun it. A job's panic continues here.
    pub fn wait(self) -> T {
        self.0.run();
        let mut state = self.0.state.lock();
        loop {
            if let State::Done(result) = mem::replace(&mut *state, State::Running) {
                return result.unwrap_or_else(|cause| panic::resume_unwind(cause));
            }
            self.0.done.wait(&mut state);
        }
    }
}

impl<T: Send> Run for Job<T> {
    fn run(&self) {
        let mut state = self.state.lock();
        match mem::replace(&mut *state, State::Running) {
            State::Queued(work) => {
                drop(state);
                let result = panic::catch_unwind(AssertUnwindSafe(work));
                *self.state.lock() = State::Done(result);
                self.done.notify_one();
            }
            other => *state = other,
        }
    }
}
