//! A value that the first task to ask for it makes, while the others wait.

use std::time::Duration;

use ferro_device::Stream;
use parking_lot::{Condvar, Mutex};

use crate::error::Result;

/// How often a task that waits looks whether it has been killed.
const PAUSE: Duration = Duration::from_millis(20);

/// No lock is held while the value is made, which may call the JVM and wait for memory.
pub struct Once<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

enum State<T> {
    Missing,
    Coming,
    Made(T),
}

/// Lets another task try if this one fails.
struct Turn<'a, T>(&'a Once<T>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self { state: Mutex::new(State::Missing), changed: Condvar::new() }
    }
}

impl<T: Clone> Once<T> {
    pub fn get_or_make(&self, stream: &Stream, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut state = self.state.lock();
        loop {
            match &*state {
                State::Made(value) => return Ok(value.clone()),
                State::Coming => self.changed.wait_for(&mut state, PAUSE),
                State::Missing => break,
            };
            stream.check_cancelled()?;
        }
        *state = State::Coming;
        drop(state);

        let _turn = Turn(self);
        let value = make()?;
        *self.state.lock() = State::Made(value.clone());
        Ok(value)
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        if matches!(*state, State::Coming) {
            *state = State::Missing;
        }
        self.0.changed.notify_all();
    }
}
