//! Steps: work that reserves memory first, and that may be asked to make do with fewer rows.

use super::handle::{Attempt, Stream};
use crate::error::{Error, Result};

/// A claim on device memory for the length of a step.
#[must_use]
pub struct Reservation {
    stream: Stream,
    bytes: usize,
}

impl Stream {
    /// Waits until `bytes` fit beside other tasks' reservations. A stream that holds one already
    /// does not wait, nor does a task that would be alone.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let (admission, held) = (&self.device().admission, &self.0.reservations);
        let capacity = self.device().reservable_bytes();
        if held.get() > 0 {
            admission.add(bytes);
        } else if !admission.try_reserve(bytes, capacity) {
            // Lets go of the shared blocks that this stream has finished with.
            self.sync()?;
            if !admission.wait_in_line(bytes, capacity, || self.check_cancelled().is_err()) {
                return Err(Error::Cancelled);
            }
        }
        held.set(held.get() + 1);
        Ok(Reservation { stream: self.clone(), bytes })
    }

    /// Runs a step that the caller could also do in parts. Gives `None`, which asks for that, if
    /// `bytes` are more than one step may take or if memory runs out on the way.
    pub fn attempt<T, E>(
        &self,
        bytes: usize,
        step: impl FnOnce() -> Result<T, E>,
    ) -> Result<Option<T>, E>
    where
        E: From<Error>,
    {
        if bytes > self.device().step_bytes() {
            return Ok(None);
        }
        let _reservation = self.reserve(bytes)?;
        Ok(self.attempt_within(self.device().step_bytes(), step)?.ok())
    }

    /// Runs a step that needs no reservation. If memory runs out, or the step asks for a buffer above
    /// the given size, the inner error is the number of bytes that it was refused.
    pub fn attempt_within<T, E>(
        &self,
        largest_buffer: usize,
        step: impl FnOnce() -> Result<T, E>,
    ) -> Result<Result<T, usize>, E> {
        let outer = self.0.attempt.replace(Some(Attempt { largest_buffer, refused: None }));
        let outcome = step();
        match (self.0.attempt.replace(outer), outcome) {
            (Some(Attempt { refused: Some(bytes), .. }), Err(_)) => Ok(Err(bytes)),
            (_, outcome) => outcome.map(Ok),
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.stream.0.reservations.update(|held| held - 1);
        self.stream.device().admission.release(self.bytes);
    }
}
