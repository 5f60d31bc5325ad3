//! Admission by reserved bytes, in place of a setting for the number of concurrent tasks.
//!
//! An operator reserves memory for one *step*, during which it never asks its input for rows. So a
//! task that holds a reservation waits for no other, and every wait here ends.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::{Error, Result, Stream};

/// How often a waiting task looks whether it was cancelled.
const POLL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Admission {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    reserved: usize,
    /// Tickets of the tasks that wait. They go in turn, so small steps cannot starve a large one.
    waiting: VecDeque<u64>,
    next_ticket: u64,
}

impl State {
    fn fits(&self, bytes: usize, capacity: usize) -> bool {
        self.reserved == 0 || self.reserved + bytes <= capacity
    }
}

impl Admission {
    pub fn reserved(&self) -> usize {
        self.state.lock().reserved
    }

    fn wait_in_line(&self, stream: &Stream, bytes: usize) -> Result<()> {
        let mut state = self.state.lock();
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        state.waiting.push_back(ticket);
        let outcome = loop {
            let capacity = stream.device().reservable_bytes();
            if state.waiting.front() == Some(&ticket) && state.fits(bytes, capacity) {
                state.reserved += bytes;
                break Ok(());
            }
            self.changed.wait_for(&mut state, POLL);
            if let Err(cancelled) = stream.check_cancelled() {
                break Err(cancelled);
            }
        };
        state.waiting.retain(|&other| other != ticket);
        self.changed.notify_all();
        outcome
    }
}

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
        let mut state = admission.state.lock();
        let capacity = self.device().reservable_bytes();
        if held.get() > 0 || (state.waiting.is_empty() && state.fits(bytes, capacity)) {
            state.reserved += bytes;
        } else {
            drop(state);
            // Lets go of the shared blocks that this stream has finished with.
            self.sync()?;
            admission.wait_in_line(self, bytes)?;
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
        self.attempt_within(self.device().step_bytes(), step)
    }

    /// The same for work on one batch, which needs no reservation but must stay near a batch's size.
    pub fn attempt_streaming<T, E>(
        &self,
        step: impl FnOnce() -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        self.attempt_within(2 * self.device().batch_bytes(), step)
    }

    fn attempt_within<T, E>(
        &self,
        largest_buffer: usize,
        step: impl FnOnce() -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        let outer = self.0.attempt.replace(Some(Attempt { largest_buffer, gave_up: false }));
        let outcome = step();
        match (self.0.attempt.replace(outer), outcome) {
            (Some(Attempt { gave_up: true, .. }), Err(_)) => Ok(None),
            (_, outcome) => outcome.map(Some),
        }
    }
}

/// How a call of [`Stream::attempt`] is going.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub largest_buffer: usize,
    pub gave_up: bool,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let admission = &self.stream.device().admission;
        admission.state.lock().reserved -= self.bytes;
        self.stream.0.reservations.update(|held| held - 1);
        admission.changed.notify_all();
    }
}
