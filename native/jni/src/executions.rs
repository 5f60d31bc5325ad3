//! The executions that are open. The JVM holds only their numbers, so a stale handle, or one that two
//! threads use at once, is an error and never a dangling pointer.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use ferro_device::Cancellation;
use ferro_exec::{Error, Execution, Result};
use parking_lot::Mutex;

/// An execution, and what turns its errors into Spark's.
pub struct Open {
    pub execution: Execution,
    pub raise: Box<dyn Fn(&Error)>,
}

struct Movable(Open);

// SAFETY: an execution has a stream of its own, so all that shares an `Rc` with it lies within it. One
// thread has it at a time, and `with` lets out nothing that is not `Send`. A stream as a whole may
// change threads.
unsafe impl Send for Movable {}

struct Entry {
    /// `None` while a thread works on it.
    idle: Option<Movable>,
    cancellation: Cancellation,
}

static OPEN: Mutex<BTreeMap<i64, Entry>> = Mutex::new(BTreeMap::new());

/// `make` gets all that the execution shares from `Send` values.
pub fn open(cancellation: Cancellation, make: impl FnOnce() -> Result<Open> + Send) -> Result<i64> {
    static NEXT_HANDLE: AtomicI64 = AtomicI64::new(1);
    let entry = Entry { idle: Some(Movable(make()?)), cancellation };
    let handle = NEXT_HANDLE.fetch_add(1, Relaxed);
    OPEN.lock().insert(handle, entry);
    Ok(handle)
}

/// Works on an execution. If that fails as Spark would, Spark's own error is left pending.
pub fn with<T: Send>(
    handle: i64,
    work: impl FnOnce(&mut Execution) -> Result<T> + Send,
) -> Result<T> {
    let unusable = |state| Error::Request(format!("execution {handle} is {state}"));
    let idle = OPEN.lock().get_mut(&handle).ok_or_else(|| unusable("closed"))?.idle.take();
    let Movable(mut open) = idle.ok_or_else(|| unusable("running already"))?;
    let outcome = work(&mut open.execution).inspect_err(|error| (open.raise)(error));
    // If it has been closed meanwhile it is freed here, after the lock is let go.
    if let Some(entry) = OPEN.lock().get_mut(&handle) {
        entry.idle = Some(Movable(open));
    }
    outcome
}

pub fn cancel(handle: i64) {
    OPEN.lock().get(&handle).inspect(|entry| entry.cancellation.cancel());
}

/// Gives the execution, unless a thread works on it. That one is stopped, and frees it.
pub fn close(handle: i64) -> Option<Execution> {
    let Entry { idle, cancellation } = OPEN.lock().remove(&handle)?;
    if idle.is_none() {
        cancellation.cancel();
    }
    idle.map(|Movable(open)| open.execution)
}
