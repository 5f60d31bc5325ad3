//! What a stream does when a pool is full: take back idle memory, spill, wait, and give up.

use std::thread;
use std::time::{Duration, Instant};

use crate::admission::Attempt;
use crate::free_list::Span;
use crate::{Error, PinnedBuffer, Result, Stream};

/// How long a task waits for others to free memory before it fails...
const PATIENCE: Duration = Duration::from_secs(60);
/// ...or, if it can split its input, before it does that.
const PATIENCE_IN_ATTEMPT: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(2);
/// Making room stops the whole device, so it frees this share of the pool beyond what is asked for.
const HEADROOM_SHARE: usize = 32;

impl Stream {
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Span> {
        let device = self.device();
        let allocate = || device.allocator.allocate(&self.0.arena, bytes);
        let injected = device.faults.fails_allocation();
        let should_split = |attempt: Attempt| injected || bytes > attempt.largest_buffer;
        if bytes > device.allocator.limit() || self.0.attempt.get().is_some_and(should_split) {
            return Err(self.out_of_memory("device", bytes));
        }
        if injected {
            device.spill.make_room(self, device.step_bytes())?;
        } else if let Some(span) = allocate()? {
            return Ok(span);
        }
        self.wait_for_memory("device", bytes, || {
            device.allocator.reclaim(&device.queues)?;
            loop {
                let wanted = bytes + device.allocator.capacity() / HEADROOM_SHARE;
                match allocate()? {
                    None if device.spill.make_room(self, wanted)? => self.check_cancelled()?,
                    None if self.0.attempt.get().is_none() => {
                        return device.allocator.borrow(bytes);
                    }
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
                device.spill.vacate_host(self, bytes)?;
                device.try_pinned(bytes)
            }),
        }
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
            self.check_cancelled()?;
            thread::sleep(PAUSE);
        }
        Err(self.out_of_memory(memory, bytes))
    }

    fn out_of_memory(&self, memory: &'static str, bytes: usize) -> Error {
        self.0.attempt.update(|attempt| attempt.map(|it| Attempt { gave_up: true, ..it }));
        let device = self.device();
        let report = format!("{}. {}", device.usage(), device.holders.describe());
        Error::OutOfMemory { memory, bytes, report }
    }
}
