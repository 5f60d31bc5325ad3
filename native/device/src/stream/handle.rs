//! Launching work, waiting for it, and giving up when the task is killed.

use std::cell::{Cell, RefCell};
use std::ptr::null;
use std::rc::Rc;
use std::sync::Arc;

use super::lane::{Counters, Lane};
use crate::abi::Kernel;
use crate::cancellation::Cancellation;
use crate::device::Device;
use crate::driver::{self, Queue};
use crate::error::{Error, Result};
use crate::memory::PinnedBuffer;

/// Orders one task's kernels and copies, and allocates their memory. Clones are the same stream.
///
/// It counts references without atomics, so it is not `Send`. But nothing in it belongs to one
/// thread: a stream may move to another together with all its clones and buffers.
#[derive(Clone)]
pub struct Stream(pub(super) Rc<State>);

pub struct State {
    pub lane: Rc<Lane>,
    /// A pinned buffer, and how much of it copies in flight are reading.
    pub staging: RefCell<Option<(PinnedBuffer, usize)>>,
    pub reservations: Cell<usize>,
    pub attempt: Cell<Option<Attempt>>,
    cancellation: Option<Cancellation>,
}

/// How a step that could be done in parts is going.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub largest_buffer: usize,
    pub refused: Option<usize>,
}

impl Device {
    /// A stream for work that is short, and so need not be cancelled.
    pub fn stream(self: &Arc<Self>) -> Result<Stream> {
        Stream::open(self, None)
    }

    /// `task` names the stream in out-of-memory errors.
    pub fn task_stream(self: &Arc<Self>, task: String, killed: &Cancellation) -> Result<Stream> {
        let stream = Stream::open(self, Some(killed.clone()))?;
        *stream.0.lane.holder.task.lock() = task;
        Ok(stream)
    }
}

impl Stream {
    fn open(device: &Arc<Device>, cancellation: Option<Cancellation>) -> Result<Self> {
        let lane = Rc::new(Lane::open(device)?);
        let (staging, reservations, attempt) = Default::default();
        Ok(Self(Rc::new(State { lane, staging, reservations, attempt, cancellation })))
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.0.lane.device
    }

    pub(crate) fn queue(&self) -> &Queue {
        self.0.lane.queue()
    }

    /// Does an operator's work under its name, which out-of-memory errors and profilers show.
    pub fn named<T>(&self, name: &Arc<str>, work: impl FnOnce() -> T) -> T {
        let operator = &self.0.lane.holder.operator;
        let outer = operator.lock().replace(Arc::clone(name));
        let result = self.queue().named(name, work);
        *operator.lock() = outer;
        result
    }

    /// For the jobs that other threads do for this task.
    pub fn cancellation(&self) -> Option<&Cancellation> {
        self.0.cancellation.as_ref()
    }

    pub fn check_cancelled(&self) -> Result<()> {
        let is_cancelled = self.cancellation().is_some_and(Cancellation::is_cancelled);
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// For a kernel that may run long: a word that becomes nonzero if the task is killed, or null.
    /// Such a kernel leaves its output unfinished, so the next thing to do with it is [`Self::sync`].
    pub fn cancellation_flag(&self) -> *const i32 {
        self.0.cancellation.as_ref().map_or(null(), Cancellation::address)
    }

    /// Launches a kernel after this stream's earlier work, without waiting for it.
    ///
    /// # Safety
    /// `args` must meet the contract in the launcher's header. Each pointer must lie in a buffer of
    /// this stream that is alive during this call and large enough for the kernel.
    pub unsafe fn launch<K: Kernel>(&self, args: K) -> Result<()> {
        self.check_cancelled()?;
        self.0.lane.count(|counters| counters.launches += 1);
        if self.device().faults.loses_device() {
            return Err(driver::injected_loss(K::NAME));
        }
        // SAFETY: the caller vouches for `args`; buffers are not reused before their work has run.
        unsafe { self.queue().launch(args) }
    }

    /// Waits for this stream's work. Fails if the task has been killed, which may have cut it short.
    pub fn sync(&self) -> Result<()> {
        self.0.lane.sync()?;
        if let Some((_, used)) = &mut *self.0.staging.borrow_mut() {
            *used = 0;
        }
        self.check_cancelled()
    }

    pub fn counters(&self) -> Counters {
        self.0.lane.counters.get()
    }

    /// Starts measuring the peak again from `floor` or the bytes now held, whichever is more.
    pub fn reset_peak(&self, floor: usize) {
        self.0.lane.count(|counters| counters.peak = counters.held.max(floor));
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // Buffers may outlive this, and copies and kernels may still be reading these two.
        if let Some((staging, _)) = self.staging.take() {
            self.lane.keep_until_done(Arc::new(staging));
        }
        self.lane.keep_until_done(Arc::new(self.cancellation.take()));
    }
}
