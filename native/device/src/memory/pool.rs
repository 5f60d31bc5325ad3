//! A pool of device or pinned memory that all threads share. It grows in large steps, up to a limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;

use super::free_list::{FreeList, Span};
use crate::driver::{Driver, Event, Memory};
use crate::error::Result;

/// Every span starts at a multiple of this.
pub const ALIGNMENT: usize = 256;

/// A pool leaves a tenth of the GPU free, and may borrow about that much.
const LOAN_SHARE: usize = 10;

pub struct Pool {
    driver: Driver,
    memory: Memory,
    pub limit: usize,
    step: usize,
    /// Bytes that the driver has given, or is giving, to this pool.
    reserved: AtomicUsize,
    /// Whether the driver refused the last request, as other processes hold the rest of the GPU.
    is_crowded_out: AtomicBool,
    used: AtomicUsize,
    free: Mutex<FreeList>,
    /// Spans that came straight from the driver, and go back to it.
    loans: Mutex<Vec<Span>>,
    /// Freed spans that a stream may touch until their event.
    cooling: Mutex<Vec<(Arc<Event>, Vec<Span>)>>,
}

impl Pool {
    pub fn new(driver: Driver, memory: Memory, limit: usize, step: usize) -> Self {
        let limit = limit / ALIGNMENT * ALIGNMENT;
        let (reserved, is_crowded_out, used, free, loans, cooling) = Default::default();
        Self { driver, memory, limit, step, reserved, is_crowded_out, used, free, loans, cooling }
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// The part of the limit that the pool has not yet asked the driver for.
    pub fn unclaimed(&self) -> usize {
        self.limit.saturating_sub(self.reserved.load(Relaxed))
    }

    /// Whether fragmentation now costs more than locks and events do.
    pub fn is_tight(&self) -> bool {
        self.used() > self.limit / 2
    }

    /// The bytes that the pool can count on.
    pub fn capacity(&self) -> usize {
        if self.is_crowded_out.load(Relaxed) { self.reserved.load(Relaxed) } else { self.limit }
    }

    /// `bytes` is a multiple of [`ALIGNMENT`]. Gives `None` if the pool is full.
    pub fn take(&self, bytes: usize) -> Result<Option<Span>> {
        if self.is_tight() {
            self.collect_cooled()?;
        }
        loop {
            if let Some(span) = self.free.lock().take(bytes) {
                self.used.fetch_add(bytes, Relaxed);
                return Ok(Some(span));
            }
            if self.collect_cooled()? || self.grow(bytes)? {
                continue;
            }
            // Idle regions that are each too small may make room for one that is not.
            if bytes > self.limit || !self.release_idle_regions() {
                return Ok(None);
            }
        }
    }

    /// The last resort when enough bytes are free but lie in pieces: a span from outside the pool.
    /// What is in use stays within the limit.
    pub fn borrow(&self, bytes: usize) -> Result<Option<Span>> {
        let mut loans = self.loans.lock();
        let lent: usize = loans.iter().map(|loan| loan.bytes).sum();
        if self.used() + bytes > self.limit || (lent > 0 && lent + bytes > self.limit / LOAN_SHARE)
        {
            return Ok(None);
        }
        let span = self.allocate(bytes)?;
        loans.extend(span);
        self.used.fetch_add(span.map_or(0, |span| span.bytes), Relaxed);
        Ok(span)
    }

    /// Takes back spans that no stream will touch again.
    pub fn give(&self, spans: impl IntoIterator<Item = Span>) {
        let (mut free, mut loans) = (self.free.lock(), self.loans.lock());
        for span in spans {
            if loans.extract_if(.., |loan| *loan == span).count() > 0 {
                // SAFETY: the span came from `allocate`, and is not in use.
                unsafe { self.driver.release(self.memory, span.address, span.bytes) };
            } else {
                free.give(span);
            }
            self.used.fetch_sub(span.bytes, Relaxed);
        }
    }

    /// Takes back spans, for use once `event` is reached.
    pub fn give_after(&self, event: Event, spans: Vec<Span>) {
        self.cooling.lock().push((Arc::new(event), spans));
    }

    /// Takes back the spans whose events were reached, and says whether there were any.
    pub fn collect_cooled(&self) -> Result<bool> {
        let mut cooling = self.cooling.lock();
        let before = cooling.len();
        for i in (0..before).rev() {
            if cooling[i].0.is_reached()? {
                self.give(cooling.swap_remove(i).1);
            }
        }
        Ok(cooling.len() < before)
    }

    /// The same, after waiting for those events until a deadline.
    pub fn await_cooled(&self, deadline: Instant) -> Result<()> {
        let events: Vec<_> = self.cooling.lock().iter().map(|it| Arc::clone(&it.0)).collect();
        events.iter().try_for_each(|event| event.wait_until(deadline))?;
        self.collect_cooled().map(drop)
    }

    /// Adds a region of at least `bytes`, if the limit and the driver allow.
    pub fn grow(&self, bytes: usize) -> Result<bool> {
        let mut size = 0;
        let claimed = self.reserved.fetch_update(Relaxed, Relaxed, |reserved| {
            size = self.step.max(bytes).min(self.limit - reserved);
            (size >= bytes).then_some(reserved + size)
        });
        if claimed.is_err() {
            return Ok(false);
        }
        // Another process may have taken part of the GPU, so ask for less before giving up.
        loop {
            let region = self.allocate(size);
            self.is_crowded_out.store(matches!(region, Ok(None)), Relaxed);
            if let Ok(Some(region)) = region {
                self.free.lock().add_region(region);
                return Ok(true);
            }
            if region.is_err() || size == bytes {
                self.reserved.fetch_sub(size, Relaxed);
                return region.map(|_| false);
            }
            let smaller = (size / 2).next_multiple_of(ALIGNMENT).max(bytes);
            self.reserved.fetch_sub(size - smaller, Relaxed);
            size = smaller;
        }
    }

    /// Asks the driver for memory. Gives `None` if it has too little.
    fn allocate(&self, bytes: usize) -> Result<Option<Span>> {
        Ok(self.driver.allocate(self.memory, bytes)?.map(|address| Span { address, bytes }))
    }

    fn release_idle_regions(&self) -> bool {
        let idle = self.free.lock().take_idle_regions();
        for &region in &idle {
            // SAFETY: the region came from `allocate`, and no part of it is in use.
            unsafe { self.driver.release(self.memory, region.address, region.bytes) };
            self.reserved.fetch_sub(region.bytes, Relaxed);
        }
        !idle.is_empty()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Each stream holds the device and waits for its work as it closes, so every event is past.
        let _ = self.collect_cooled();
        self.release_idle_regions();
    }
}
