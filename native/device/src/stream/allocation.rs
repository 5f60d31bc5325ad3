//! Getting memory, and what a stream does when a pool is full: take back idle memory, spill, wait, and give up.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::buffer::Buffer;
use super::handle::{Attempt, Stream};
use crate::error::{Error, Result};
use crate::memory::{Block, PinnedBuffer, SharedBuffer, Span};

/// How long a task waits for others to free memory before it fails...
const PATIENCE: Duration = Duration::from_secs(60);
/// ...or, if it can split its input, before it does that.
const PATIENCE_IN_ATTEMPT: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(2);
/// Making room empties every arena, so it frees this share of the pool beyond what is asked for.
const HEADROOM_SHARE: usize = 32;

impl Stream {
    /// Room for `count` values, with arbitrary contents. If the pool is full this spills stored
    /// data, then waits for other tasks.
    pub fn alloc<T>(&self, count: usize) -> Result<Buffer> {
        let bytes = count.saturating_mul(size_of::<T>());
        let span = self.allocate(bytes)?;
        self.0.lane.poison(span);
        let block = Arc::new(Block::new(&self.device().allocator, span));
        Ok(Buffer::new(&self.0.lane, block, span.address, bytes))
    }

    /// Room for `count` values, with every byte set to `byte`.
    pub fn filled<T>(&self, count: usize, byte: u8) -> Result<Buffer> {
        let buffer = self.alloc::<T>(count)?;
        // SAFETY: the range is exactly the new buffer.
        unsafe { self.queue().fill(buffer.ptr_mut(), byte, buffer.len())? };
        Ok(buffer)
    }

    /// This stream must already be ordered after the work that wrote the bytes.
    pub(crate) fn adopt(&self, shared: &SharedBuffer) -> Buffer {
        Buffer::new(&self.0.lane, Arc::clone(&shared.block), shared.address, shared.len)
    }

    fn allocate(&self, bytes: usize) -> Result<Span> {
        let device = self.device();
        let allocate = || device.allocator.allocate(&self.0.lane.arena, bytes);
        let injected = device.faults.fails_allocation();
        let should_split = |attempt: Attempt| injected || bytes > attempt.largest_buffer;
        if bytes > device.allocator.limit() || self.0.attempt.get().is_some_and(should_split) {
            return Err(self.out_of_memory("device", bytes));
        }
        if injected {
            self.make_room(device.step_bytes())?;
        } else if let Some(span) = allocate()? {
            return Ok(span);
        }
        self.wait_for_memory("device", bytes, || {
            device.allocator.reclaim()?;
            loop {
                let wanted = bytes + device.allocator.capacity() / HEADROOM_SHARE;
                match allocate()? {
                    None if self.make_room(wanted)? => self.check_cancelled()?,
                    // Even in an attempt, since some buffers do not shrink with the rows.
                    None => return device.allocator.borrow(bytes),
                    span => return Ok(span),
                }
            }
        })
    }

    /// Pinned host memory. If the pool is full this waits for other tasks.
    pub fn pinned(&self, bytes: usize) -> Result<PinnedBuffer> {
        let device = self.device();
        if bytes > device.pinned.limit {
            return Err(self.out_of_memory("host", bytes));
        }
        match device.try_pinned(bytes)? {
            Some(buffer) => Ok(buffer),
            None => self.wait_for_memory("host", bytes, || {
                device.spill.vacate_host(bytes)?;
                device.try_pinned(bytes)
            }),
        }
    }

    /// Drops or else spills about `bytes` of the data that is not in use, and says whether there was any.
    fn make_room(&self, bytes: usize) -> Result<bool> {
        if self.device().cache.evict(bytes) {
            return Ok(true);
        }
        let room = self.device().spill.make_room(self.queue(), bytes)?;
        self.0.lane.count(|counters| {
            counters.copied += room.copied;
            counters.spilled += room.copied;
        });
        Ok(room.freed > 0)
    }

    fn wait_for_memory<T>(
        &self,
        memory: &'static str,
        bytes: usize,
        try_again: impl Fn() -> Result<Option<T>>,
    ) -> Result<T> {
        let patience = if self.0.attempt.get().is_some() { PATIENCE_IN_ATTEMPT } else { PATIENCE };
        let start = Instant::now();
        while start.elapsed() < patience {
            self.sync()?;
            if let Some(value) = try_again()? {
                return Ok(value);
            }
            thread::sleep(PAUSE);
        }
        Err(self.out_of_memory(memory, bytes))
    }

    fn out_of_memory(&self, memory: &'static str, bytes: usize) -> Error {
        self.0.attempt.update(|attempt| attempt.map(|it| Attempt { refused: Some(bytes), ..it }));
        let device = self.device();
        let report = format!("{}. {}", device.usage(), device.holders.describe());
        Error::OutOfMemory { memory, bytes, report }
    }
}
