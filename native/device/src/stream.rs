//! A task thread's view of a device.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::abi::Kernel;
use crate::admission::Attempt;
use crate::allocator::StreamArena;
use crate::driver::runtime::{CopyArgs, FillArgs};
use crate::driver::{self, Queue};
use crate::free_list::Span;
use crate::holders::Holder;
use crate::{Buffer, Device, Error, PinnedBuffer, Result};

/// Small uploads share a pinned buffer of this size.
const STAGING_BYTES: usize = 64 << 10;
const POISON: u8 = 0xa5;

/// Orders one thread's kernels and copies, and allocates their memory. On a GPU this is the
/// thread's default stream, so it cannot be sent to another thread. Clones are the same stream.
#[derive(Clone)]
pub struct Stream(pub(crate) Rc<State>);

pub struct State {
    device: Arc<Device>,
    pub queue: Queue,
    pub arena: StreamArena,
    holder: Arc<Holder>,
    /// What submitted work may still read. Dropped at the next sync.
    in_flight: RefCell<Vec<Arc<dyn Any>>>,
    /// A pinned buffer, and how much of it copies in flight are reading.
    staging: RefCell<Option<(PinnedBuffer, usize)>>,
    pub reservations: Cell<usize>,
    pub attempt: Cell<Option<Attempt>>,
    is_cancelled: RefCell<Option<Box<dyn Fn() -> bool>>>,
    counters: Cell<Counters>,
}

/// What a stream has done since it was opened.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub launches: usize,
    pub syncs: usize,
    /// Bytes between host and device.
    pub copied: usize,
    pub spilled: usize,
    /// Bytes in this stream's buffers now, and at most since [`Stream::reset_peak`].
    pub held: usize,
    pub peak: usize,
}

impl Stream {
    pub(crate) fn open(device: Arc<Device>) -> Self {
        let (queue, arena) = (device.queues.open(), device.allocator.new_arena());
        let holder = device.holders.register();
        let (in_flight, staging, reservations, attempt, is_cancelled, counters) =
            Default::default();
        Self(Rc::new(State {
            device,
            queue,
            arena,
            holder,
            in_flight,
            staging,
            reservations,
            attempt,
            is_cancelled,
            counters,
        }))
    }

    /// Says whose stream this is. A wait for memory ends if `is_cancelled` says so.
    pub fn assign(&self, task: String, is_cancelled: impl Fn() -> bool + 'static) {
        *self.0.holder.task.lock() = task;
        self.0.is_cancelled.replace(Some(Box::new(is_cancelled)));
    }

    /// Does an operator's work under its name, which out-of-memory errors and profilers show.
    pub fn named<T>(&self, name: &Arc<str>, work: impl FnOnce() -> T) -> T {
        let driver = self.device().queues.driver;
        let outer = self.0.holder.operator.lock().replace(Arc::clone(name));
        driver.begin_range(name);
        let result = work();
        driver.end_range();
        *self.0.holder.operator.lock() = outer;
        result
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        let is_cancelled = self.0.is_cancelled.borrow().as_ref().is_some_and(|ask| ask());
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.0.device
    }

    /// Launches a kernel after this stream's earlier work, without waiting for it.
    ///
    /// # Safety
    /// `args` must meet the contract in the launcher's header. Each pointer must lie in a [`Buffer`]
    /// of this stream that is alive during this call and large enough for the kernel.
    pub unsafe fn launch<K: Kernel>(&self, args: K) -> Result<()> {
        self.count(|counters| counters.launches += 1);
        if self.device().faults.loses_device() {
            return Err(driver::injected_loss(K::NAME));
        }
        // SAFETY: the caller vouches for `args`; buffers are not reused before their work has run.
        unsafe { self.0.queue.submit(args) }
    }

    /// Waits for this stream's work.
    pub fn sync(&self) -> Result<()> {
        self.count(|counters| counters.syncs += 1);
        self.0.queue.synchronize()?;
        self.0.in_flight.take();
        if let Some((_, used)) = &mut *self.0.staging.borrow_mut() {
            *used = 0;
        }
        Ok(())
    }

    /// Room for `count` values, with arbitrary contents. If the pool is full this spills stored
    /// data, then waits for other tasks.
    pub fn alloc<T>(&self, count: usize) -> Result<Buffer> {
        let bytes = count.saturating_mul(size_of::<T>());
        let span = self.allocate(bytes)?;
        self.poison(span);
        Ok(Buffer::allocated(self, span, bytes))
    }

    /// Room for `count` values, with every byte set to `byte`.
    pub fn filled<T>(&self, count: usize, byte: u8) -> Result<Buffer> {
        let buffer = self.alloc::<T>(count)?;
        if !buffer.is_empty() {
            // SAFETY: the range is exactly the new buffer.
            unsafe { self.launch(FillArgs { to: buffer.ptr_mut(), byte, bytes: buffer.len() })? };
        }
        Ok(buffer)
    }

    /// Copies values to the device through pinned memory, without waiting.
    pub fn upload<T: Copy>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.alloc::<T>(values.len())?;
        let staged = self.stage(buffer.len())?;
        // SAFETY: `staged` has room for the values, and is not reused before the next sync.
        unsafe {
            ptr::copy_nonoverlapping(values.as_ptr().cast(), staged, buffer.len());
            self.copy(buffer.ptr_mut(), staged, buffer.len())?;
        }
        Ok(buffer)
    }

    /// Copies a range of `from` over all of `to`, without waiting. The stream keeps `from` until its
    /// next sync.
    pub fn upload_into(
        &self,
        to: &Buffer,
        from: &Arc<PinnedBuffer>,
        range: Range<usize>,
    ) -> Result<()> {
        let bytes = &from[range];
        assert_eq!(bytes.len(), to.len());
        self.keep_until_done(Arc::clone(from));
        // SAFETY: both ranges have this length, and nobody can write to a shared pinned buffer.
        unsafe { self.copy(to.ptr_mut(), bytes.as_ptr(), bytes.len()) }
    }

    /// Copies all of `from` to a new buffer, without waiting.
    pub fn upload_pinned(&self, from: PinnedBuffer) -> Result<Buffer> {
        let buffer = self.alloc::<u8>(from.len())?;
        self.upload_into(&buffer, &Arc::new(from), 0..buffer.len())?;
        Ok(buffer)
    }

    /// Copies a buffer to the host, and waits.
    pub fn download_pinned(&self, from: &Buffer) -> Result<PinnedBuffer> {
        let to = self.pinned(from.len())?;
        // SAFETY: both ranges have this length, and `to` is not read before the sync.
        unsafe { self.copy(to.address(), from.ptr(), from.len())? };
        self.sync()?;
        Ok(to)
    }

    /// Copies a buffer's values to the host, and waits.
    pub fn download<T: Pod>(&self, from: &Buffer) -> Result<Vec<T>> {
        Ok(bytemuck::cast_slice(&self.download_pinned(from)?).to_vec())
    }

    /// One value of a buffer. Waits.
    pub fn read<T: Pod>(&self, from: &Buffer, index: usize) -> Result<T> {
        let value = from.slice(index * size_of::<T>()..(index + 1) * size_of::<T>());
        let staged = self.stage(value.len())?;
        // SAFETY: `staged` has room for the value, and lies in the current staging buffer, which
        // the sync keeps. It is read before this thread can stage anything else.
        unsafe {
            self.copy(staged, value.ptr(), value.len())?;
            self.sync()?;
            Ok(staged.cast::<T>().read_unaligned())
        }
    }

    pub fn counters(&self) -> Counters {
        self.0.counters.get()
    }

    /// Starts measuring the peak again from `floor` or the bytes now held, whichever is more.
    pub fn reset_peak(&self, floor: usize) {
        self.count(|counters| counters.peak = counters.held.max(floor));
    }

    /// # Safety
    /// Both ranges must be device or pinned memory that stays valid until the copy has run.
    pub(crate) unsafe fn copy(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.count(|counters| counters.copied += bytes);
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.0.queue.submit(CopyArgs { to: to.cast(), from: from.cast(), bytes }) }
    }

    pub(crate) fn keep_until_done(&self, value: Arc<impl Any>) {
        // The plain host device has no work in flight, and may go long without a sync.
        if self.device().is_gpu() || self.0.queue.is_deferred() {
            self.0.in_flight.borrow_mut().push(value);
        }
    }

    pub(crate) fn free(&self, span: Span) {
        self.poison(span);
        self.device().allocator.free_on(&self.0.queue, &self.0.arena, span);
    }

    pub(crate) fn count(&self, change: impl FnOnce(&mut Counters)) {
        let mut counters = self.counters();
        change(&mut counters);
        self.0.counters.set(counters);
    }

    pub(crate) fn count_held(&self, change: isize) {
        self.count(|counters| {
            counters.held = counters.held.saturating_add_signed(change);
            counters.peak = counters.peak.max(counters.held);
            self.0.holder.bytes.store(counters.held, Relaxed);
        });
    }

    /// Pinned room for `bytes`, valid until the next sync.
    fn stage(&self, bytes: usize) -> Result<*mut u8> {
        if let Some((buffer, used)) = &mut *self.0.staging.borrow_mut()
            && *used + bytes <= buffer.len()
        {
            let start = buffer.address().wrapping_add(*used);
            *used += bytes.next_multiple_of(16);
            return Ok(start);
        }
        let fresh = self.pinned(bytes.max(STAGING_BYTES))?;
        let start = fresh.address();
        if let Some((full, _)) = self.0.staging.replace(Some((fresh, bytes.next_multiple_of(16)))) {
            self.keep_until_done(Arc::new(full));
        }
        Ok(start)
    }

    fn poison(&self, span: Span) {
        if self.0.queue.is_deferred() {
            let args = FillArgs { to: span.address as *mut _, byte: POISON, bytes: span.bytes };
            // SAFETY: the span is this stream's until its work so far has run.
            let _ = unsafe { self.0.queue.submit(args) };
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // If this fails the context is lost, and with it all work that could touch the memory.
        let _ = self.queue.synchronize();
        let spans = self.arena.lock().drain();
        spans.into_iter().for_each(|span| self.device.allocator.free_idle(span));
    }
}
