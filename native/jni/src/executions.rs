//! The executions that are open on this thread. The JVM holds only their numbers, so a stale or
//! misplaced handle is an error and never a dangling pointer.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use ferro_device::Stream;
use ferro_exec::{Error, Execution, Host};
use ferro_plan::Plan;

use crate::boundary::Result;
use crate::host::JavaHost;
use crate::start;

struct Open {
    execution: RefCell<Execution>,
    host: JavaHost,
    stream: Stream,
}

thread_local! {
    static OPEN: RefCell<HashMap<i64, Rc<Open>>> = RefCell::default();
}

pub fn open(plan: Plan, host: JavaHost, task: i64) -> Result<i64> {
    static NEXT_HANDLE: AtomicI64 = AtomicI64::new(1);
    let engine = start::engine()?;
    // A task's executions share a stream, so that they can hand batches to each other.
    let shared = OPEN.with_borrow(|open| {
        let mut streams = open.values().map(|open| &open.stream);
        streams.find(|stream| Arc::ptr_eq(stream.device(), &engine.device)).cloned()
    });
    let stream = shared.unwrap_or_else(|| {
        let (stream, host) = (engine.device.stream(), host.clone());
        stream.assign(format!("task {task}"), move || host.check_interrupt().is_err());
        stream
    });
    let execution =
        RefCell::new(Execution::open(engine, stream.clone(), Rc::new(host.clone()), plan)?);
    let handle = NEXT_HANDLE.fetch_add(1, Relaxed);
    OPEN.with_borrow_mut(|open| open.insert(handle, Rc::new(Open { execution, host, stream })));
    Ok(handle)
}

/// Works on an execution. If that fails as Spark would, Spark's own error is left pending.
pub fn with<T>(
    handle: i64,
    work: impl FnOnce(&mut Execution) -> ferro_exec::Result<T>,
) -> ferro_exec::Result<T> {
    let unusable = |state| Error::Request(format!("execution {handle} is {state}"));
    let open = OPEN.with_borrow(|open| open.get(&handle).cloned());
    let open = open.ok_or_else(|| unusable("closed, or belongs to another thread"))?;
    let mut execution = open.execution.try_borrow_mut().map_err(|_| unusable("running already"))?;
    work(&mut execution).inspect_err(|error| open.host.raise(error))
}

pub fn close(handle: i64) {
    let closed = OPEN.with_borrow_mut(|open| open.remove(&handle));
    drop(closed);
}
