//! Admission by reserved bytes, in place of a setting for the number of concurrent tasks.
//!
//! An operator reserves memory for one *step*, during which it never asks its input for rows. So a
//! task that holds a reservation waits for no other, and every wait here ends.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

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
    /// A task that would be alone always fits.
    fn admit(&mut self, bytes: usize, capacity: usize) -> bool {
        let fits = self.reserved == 0 || self.reserved + bytes <= capacity;
        self.reserved += if fits { bytes } else { 0 };
        fits
    }
}

impl Admission {
    pub fn reserved(&self) -> usize {
        self.state.lock().reserved
    }

    /// Reserves `bytes`, whether or not they fit.
    pub fn add(&self, bytes: usize) {
        self.state.lock().reserved += bytes;
    }

    /// Reserves `bytes` if they fit and nobody waits.
    pub fn try_reserve(&self, bytes: usize, capacity: usize) -> bool {
        let mut state = self.state.lock();
        state.waiting.is_empty() && state.admit(bytes, capacity)
    }

    /// Reserves `bytes` in their turn. Gives false if the task was cancelled first.
    pub fn wait_in_line(
        &self,
        bytes: usize,
        capacity: usize,
        is_cancelled: impl Fn() -> bool,
    ) -> bool {
        let mut state = self.state.lock();
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        state.waiting.push_back(ticket);
        let mut is_admitted = false;
        while !is_admitted && !is_cancelled() {
            is_admitted = state.waiting.front() == Some(&ticket) && state.admit(bytes, capacity);
            if !is_admitted {
                self.changed.wait_for(&mut state, POLL);
            }
        }
        state.waiting.retain(|&other| other != ticket);
        self.changed.notify_all();
        is_admitted
    }

    pub fn release(&self, bytes: usize) {
        self.state.lock().reserved -= bytes;
        self.changed.notify_all();
    }
}
