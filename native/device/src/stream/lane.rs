//! What a stream shares with its buffers: the queue, and the memory that its work may still touch.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::device::Device;
use crate::driver::Queue;
use crate::error::Result;
use crate::memory::{Holder, Span, StreamArena};

const POISON: u8 = 0xa5;

/// What a stream has done since it was opened.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub launches: usize,
    pub syncs: usize,
    /// Bytes between host and device.
    pub copied: usize,
    pub spilled: usize,
    /// Bytes in this stream's buffers now, and at most since the peak was reset.
    pub held: usize,
    pub peak: usize,
}

pub struct Lane {
    pub device: Arc<Device>,
    pub arena: Arc<StreamArena>,
    pub holder: Arc<Holder>,
    pub counters: Cell<Counters>,
    /// What submitted work may still read. Dropped at the next sync.
    in_flight: RefCell<Vec<Arc<dyn Any>>>,
}

impl Lane {
    pub fn open(device: &Arc<Device>) -> Result<Self> {
        let arena = device.allocator.new_arena(device.driver.queue()?);
        let (holder, (counters, in_flight)) = (device.holders.register(), Default::default());
        Ok(Self { device: Arc::clone(device), arena, holder, counters, in_flight })
    }

    pub fn queue(&self) -> &Queue {
        &self.arena.queue
    }

    pub fn sync(&self) -> Result<()> {
        self.count(|counters| counters.syncs += 1);
        self.queue().synchronize()?;
        self.in_flight.take();
        Ok(())
    }

    pub fn keep_until_done(&self, value: Arc<impl Any>) {
        // The plain host device has no work in flight, and may go long without a sync.
        if !matches!(self.queue(), Queue::Immediate) {
            self.in_flight.borrow_mut().push(value);
        }
    }

    pub fn free(&self, span: Span) {
        self.poison(span);
        self.device.allocator.free_on(&self.arena, span);
    }

    /// In tests, spoils a span that is this stream's until its work so far has run.
    pub fn poison(&self, span: Span) {
        if let Queue::Deferred(_) = self.queue() {
            // SAFETY: the span is not handed on before the work so far has run.
            let _ = unsafe { self.queue().fill(span.address as *mut u8, POISON, span.bytes) };
        }
    }

    pub fn count(&self, change: impl FnOnce(&mut Counters)) {
        let mut counters = self.counters.get();
        change(&mut counters);
        self.counters.set(counters);
    }

    pub fn count_held(&self, change: isize) {
        self.count(|counters| {
            counters.held = counters.held.saturating_add_signed(change);
            counters.peak = counters.peak.max(counters.held);
            self.holder.bytes.store(counters.held, Relaxed);
        });
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // If this fails the context is lost, and with it all work that could touch the memory.
        let _ = self.queue().synchronize();
        self.device.allocator.close(&self.arena);
    }
}
