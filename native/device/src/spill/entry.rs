//! The forms of one piece of stored data.
//!
//! Its lock is held only to look at a form or to swap one. Whoever moves the data takes a [`Turn`],
//! and works on references of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::file::SpillFile;
use crate::driver::Event;
use crate::memory::{PinnedBuffer, SharedBuffer};

/// How often a task that waits for another's turn looks whether it was cancelled.
const POLL: Duration = Duration::from_millis(50);

pub struct Entry {
    /// The least goes first.
    pub last_use: AtomicU64,
    state: Mutex<State>,
    turn_ended: Condvar,
}

struct State {
    forms: Forms,
    is_moving: bool,
}

/// At least one is present. Data that comes back keeps its copy, so it leaves again for free.
#[derive(Clone)]
pub struct Forms {
    pub resident: Option<Arc<Resident>>,
    pub spilled: Option<Arc<Spilled>>,
}

pub struct Resident {
    pub buffers: Vec<SharedBuffer>,
    pub written: Event,
}

pub struct Spilled {
    /// Where the buffers were, which is what pointers in the copy refer to.
    pub addresses: Vec<usize>,
    pub copy: Copy,
}

pub enum Copy {
    Host(Vec<Arc<PinnedBuffer>>),
    Disk(SpillFile),
}

pub enum Found<'a> {
    Resident(Arc<Resident>),
    /// With the turn, if one was asked for.
    Spilled(Arc<Spilled>, Option<Turn<'a>>),
}

/// The right to change an entry's forms. They become these when it is dropped.
pub struct Turn<'a> {
    entry: &'a Entry,
    pub forms: Forms,
}

impl Entry {
    pub fn new(resident: Resident, now: u64) -> Self {
        let forms = Forms { resident: Some(Arc::new(resident)), spilled: None };
        let state = Mutex::new(State { forms, is_moving: false });
        Self { last_use: AtomicU64::new(now), state, turn_ended: Condvar::new() }
    }

    /// Gives `None` if a turn is wanted, and another task's has not ended after a short while.
    pub fn find(&self, now: u64, wants_turn: bool) -> Option<Found<'_>> {
        self.last_use.store(now, Relaxed);
        let mut state = self.state.lock();
        let is_blocked =
            |state: &mut State| wants_turn && state.is_moving && state.forms.resident.is_none();
        if self.turn_ended.wait_while_for(&mut state, is_blocked, POLL).timed_out() {
            return None;
        }
        if let Some(resident) = &state.forms.resident {
            return Some(Found::Resident(Arc::clone(resident)));
        }
        let spilled = state.forms.spilled.clone().expect("data is somewhere");
        Some(Found::Spilled(spilled, wants_turn.then(|| self.begin_turn(&mut state))))
    }

    pub fn try_turn(&self) -> Option<Turn<'_>> {
        let mut state = self.state.lock();
        (!state.is_moving).then(|| self.begin_turn(&mut state))
    }

    fn begin_turn(&self, state: &mut State) -> Turn<'_> {
        state.is_moving = true;
        Turn { entry: self, forms: state.forms.clone() }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.entry.state.lock();
        // The old forms are freed after the lock, with this value's fields.
        std::mem::swap(&mut state.forms, &mut self.forms);
        state.is_moving = false;
        self.entry.turn_ended.notify_all();
    }
}
