//! How many rows the next step takes.

use std::cell::Cell;

use ferro_device::Stream;

use crate::error::Result;

/// How many more rows a consumer wants before it may stop. It is a hint: either side may go beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demand(usize);

impl Demand {
    pub const ALL: Self = Self(usize::MAX);

    pub fn of(rows: usize) -> Self {
        Self(rows.max(1))
    }

    pub fn rows(self) -> usize {
        self.0
    }
}

/// What a run of like steps has learnt.
pub struct Pace {
    done: Cell<usize>,
    /// Falls when steps keep running out of memory, and creeps back.
    most_rows: Cell<usize>,
    was_refused: Cell<bool>,
    /// The largest buffer that a step is known to need, however few its rows.
    fixed_bytes: Cell<usize>,
}

impl Default for Pace {
    fn default() -> Self {
        let (done, was_refused, fixed_bytes) = Default::default();
        Self { done, most_rows: Cell::new(usize::MAX), was_refused, fixed_bytes }
    }
}

impl Pace {
    /// A demand that is slow to be met, as below a filter, grows with the work that has been done. So
    /// the steps are few, and together take at most a few times the rows that were needed.
    pub fn widen(&self, demand: Demand) -> Demand {
        Demand(demand.0.max(self.done.get().saturating_mul(3)))
    }

    pub fn count(&self, rows: usize) {
        self.done.update(|done| done.saturating_add(rows));
    }

    /// Has `step` work on some number of rows up to `rows`, which it is told. That is halved until the
    /// step's buffers fit, so a step that fails must have changed nothing.
    pub fn fit<T>(
        &self,
        stream: &Stream,
        rows: usize,
        mut step: impl FnMut(usize) -> Result<T>,
    ) -> Result<T> {
        let offered = rows.min(self.most_rows.get());
        let mut rows = offered;
        let outcome = loop {
            if offered <= 1 {
                break step(rows)?;
            }
            let largest = self.fixed_bytes.get() + 2 * stream.device().batch_bytes();
            match stream.attempt_within(largest, || step(rows))? {
                Ok(outcome) => break outcome,
                Err(_) if rows > 1 => rows /= 2,
                // Only one row tells. A heap that doubles is refused at the same size for any number.
                Err(bytes) if bytes > largest => {
                    self.fixed_bytes.set(bytes);
                    rows = offered;
                }
                Err(_) => break step(rows)?,
            }
        };
        // One refusal may be another task's doing, or one odd batch's.
        if self.was_refused.replace(rows < offered) && rows < offered {
            self.most_rows.set(rows);
        } else {
            self.most_rows.update(|most| most.saturating_add(most / 8 + 1));
        }
        Ok(outcome)
    }
}

#[cfg(test)]
mod tests {
    use ferro_device::{Device, Options, testing};

    use super::*;

    /// The rows that a step is given, if it asks for the buffers that `sizes` gives.
    fn rows_taken(sizes: impl Fn(usize, usize) -> Vec<usize>) -> usize {
        let stream = testing::stream();
        let batch = stream.device().batch_bytes();
        let step = |rows| {
            for bytes in sizes(rows, batch) {
                stream.alloc::<u8>(bytes)?;
            }
            Ok(rows)
        };
        Pace::default().fit(&stream, 1024, step).unwrap()
    }

    #[test]
    fn a_buffer_of_fixed_size_costs_no_rows() {
        assert_eq!(rows_taken(|rows, batch| vec![3 * batch + rows]), 1024);
    }

    #[test]
    fn nor_does_it_if_the_pool_is_in_pieces() {
        let options = Options { device_memory: Some(4 << 20), ..testing::options() };
        let stream = Device::open(&options).unwrap().stream().unwrap();
        let mut pieces: Vec<_> = (0..32).map(|_| stream.alloc::<u8>(128 << 10).unwrap()).collect();
        pieces.sort_by_key(|piece| piece.ptr::<u8>());
        let _every_second: Vec<_> = pieces.into_iter().step_by(2).collect();
        let step = |rows| Ok(stream.alloc::<u8>((256 << 10) + rows).map(|_| rows)?);
        assert_eq!(Pace::default().fit(&stream, 8, step).unwrap(), 8);
    }

    #[test]
    fn a_heap_that_doubles_does_not_pass_for_fixed() {
        let doubling = |rows: usize, batch| (0..=rows.ilog2()).map(|n| (batch / 8) << n).collect();
        assert_eq!(rows_taken(doubling), 16);
    }
}
