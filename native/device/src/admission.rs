//! Admission by reserved bytes, in place of a setting for the number of concurrent tasks.

use parking_lot::{Condvar, Mutex};

use crate::Stream;

pub struct Admission {
    capacity: usize,
    reserved: Mutex<usize>,
    released: Condvar,
}

impl Admission {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, reserved: Mutex::new(0), released: Condvar::new() }
    }

    pub fn reserved(&self) -> usize {
        *self.reserved.lock()
    }
}

/// A claim on device memory that an operator holds while it works on data that it had stored.
#[must_use]
pub struct Reservation {
    stream: Stream,
    bytes: usize,
}

impl Stream {
    /// Waits until `bytes` fit beside other tasks' reservations. A stream that holds one already
    /// does not wait, so no two tasks wait for each other; nor does a task that would be alone.
    pub fn reserve(&self, bytes: usize) -> Reservation {
        let admission = &self.device().admission;
        let held = &self.0.reservations;
        let mut reserved = admission.reserved.lock();
        while held.get() == 0 && *reserved > 0 && *reserved + bytes > admission.capacity {
            admission.released.wait(&mut reserved);
        }
        *reserved += bytes;
        held.set(held.get() + 1);
        Reservation { stream: self.clone(), bytes }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let admission = &self.stream.device().admission;
        *admission.reserved.lock() -= self.bytes;
        self.stream.0.reservations.update(|held| held - 1);
        admission.released.notify_all();
    }
}
