//! Rows of stored batches: the unit in which shuffles and out-of-core operators deal.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ferro_device::{Result, Stream};
use ferro_plan::DataType;

use crate::{Batch, Stored};

/// Some rows of a stored batch. Clones share it.
#[derive(Clone)]
pub struct Slice {
    stored: Arc<Stored>,
    rows: Range<usize>,
}

impl From<Stored> for Slice {
    fn from(stored: Stored) -> Self {
        Self { rows: 0..stored.rows(), stored: Arc::new(stored) }
    }
}

impl Slice {
    pub fn store(stream: &Stream, batch: &Batch) -> Result<Self> {
        Ok(Stored::new(stream, batch)?.into())
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// These rows' share of the memory that the batch takes.
    pub fn bytes(&self) -> usize {
        let share = self.stored.footprint() as u128 * self.rows() as u128;
        (share / self.stored.rows().max(1) as u128) as usize
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows());
        let rows = self.rows.start + rows.start..self.rows.start + rows.end;
        Self { stored: Arc::clone(&self.stored), rows }
    }

    /// As [`Stored::retire`], for the whole batch.
    pub fn retire(&self) {
        self.stored.retire();
    }

    pub fn load(&self, stream: &Stream) -> Result<Batch> {
        self.stored.load_rows(stream, self.rows.clone())
    }

    /// Loads slices of these types as one batch.
    pub fn concat(stream: &Stream, types: &[DataType], slices: &[Slice]) -> Result<Batch> {
        if slices.is_empty() {
            return Batch::empty(stream, types);
        }
        let loaded = slices.iter().map(|slice| slice.load(stream));
        Batch::concat(stream, &loaded.collect::<Result<Vec<_>>>()?)
    }

    /// Takes about so many rows, or bytes, from the front of a queue.
    pub fn take_first(
        queue: &mut VecDeque<Slice>,
        mut rows: usize,
        mut bytes: usize,
    ) -> Vec<Slice> {
        let mut taken = Vec::new();
        while rows > 0
            && bytes > 0
            && let Some(mut slice) = queue.pop_front()
        {
            let fitting = rows.min(1 + 2 * bytes * slice.rows() / slice.bytes().max(1));
            if slice.rows() > fitting + fitting / 2 {
                queue.push_front(slice.slice(fitting..slice.rows()));
                slice = slice.slice(0..fitting);
            }
            (rows, bytes) =
                (rows.saturating_sub(slice.rows()), bytes.saturating_sub(slice.bytes()));
            taken.push(slice);
        }
        taken
    }

    /// Rows `wanted` of slices that lie end to end.
    pub fn range_of(slices: &[Slice], wanted: Range<usize>) -> Vec<Slice> {
        let mut start = 0;
        let part = |slice: &Slice| {
            let (first, end) = (start, start + slice.rows());
            start = end;
            let both = wanted.start.max(first)..wanted.end.min(end);
            (!both.is_empty()).then(|| slice.slice(both.start - first..both.end - first))
        };
        slices.iter().filter_map(part).collect()
    }
}
