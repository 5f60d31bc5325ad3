//! What the JVM keeps by number, beyond any execution: cached batches, and parcels for Python.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use ferro_column::{Batch, Slice};
use ferro_device::{PinnedBuffer, Stream};
use parking_lot::Mutex;

use crate::error::{Error, Result};

/// No two values of a process get the same number, even if the engine is started again.
static NEXT_ID: AtomicI64 = AtomicI64::new(1);

pub struct Kept<T>(Mutex<HashMap<i64, Arc<T>>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Kept<T> {
    pub fn insert(&self, value: T) -> i64 {
        let id = NEXT_ID.fetch_add(1, Relaxed);
        self.0.lock().insert(id, Arc::new(value));
        id
    }

    pub fn get(&self, id: i64) -> Result<Arc<T>> {
        let value = self.0.lock().get(&id).cloned();
        value.ok_or_else(|| Error::Request(format!("batch {id} has been freed")))
    }

    pub fn remove(&self, id: i64) {
        let value = self.0.lock().remove(&id);
        drop(value);
    }
}

/// A batch whose columns spill, and come back, each on its own.
pub struct CachedBatch {
    rows: usize,
    bytes: usize,
    columns: Vec<Slice>,
}

impl CachedBatch {
    pub fn new(stream: &Stream, batch: &Batch) -> Result<Self> {
        let columns =
            (0..batch.columns().len()).map(|at| Slice::store(stream, &batch.project([at])));
        let columns = columns.collect::<Result<_, _>>()?;
        Ok(Self { rows: batch.rows(), bytes: batch.bytes() + batch.text_bytes(stream)?, columns })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// With each string in full, even if it shares its text.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Some rows of some columns. Those that are on the device are not copied.
    pub fn load(&self, stream: &Stream, columns: &[usize], rows: Range<usize>) -> Result<Batch> {
        let picked = self.pick(columns, rows.clone())?;
        let mut loaded = Vec::new();
        for column in picked {
            loaded.extend(column.load(stream)?.into_columns());
        }
        Ok(Batch::new(rows.len(), loaded))
    }

    /// As many rows from `first` on as `more` has, with its columns appended. They are not copied.
    pub fn beside(&self, stream: &Stream, first: usize, more: &Batch) -> Result<Self> {
        let all: Vec<_> = (0..self.width()).collect();
        let (own, more) = (self.pick(&all, first..first + more.rows())?, Self::new(stream, more)?);
        let bytes = self.bytes / self.rows * more.rows + more.bytes;
        Ok(Self { rows: more.rows, bytes, columns: [own, more.columns].concat() })
    }

    /// Packs as many rows from `first` on as suit one copy to the host.
    pub fn pack(&self, stream: &Stream, columns: &[usize], first: usize) -> Result<PinnedBuffer> {
        let most = stream.device().transfer_bytes();
        let bytes: usize = self.pick(columns, first..self.rows)?.iter().map(Slice::bytes).sum();
        let rows = (self.rows - first).div_ceil(bytes.div_ceil(most).max(1));
        let batch = self.load(stream, columns, first..first + rows)?;
        Ok(batch.slice(0..batch.rows_within(stream, most)?).pack(stream)?)
    }

    fn pick(&self, columns: &[usize], rows: Range<usize>) -> Result<Vec<Slice>> {
        if rows.is_empty() || rows.end > self.rows || columns.iter().any(|&at| at >= self.width()) {
            let message = format!("a cached batch has no rows {rows:?} of columns {columns:?}");
            return Err(Error::Request(message));
        }
        Ok(columns.iter().map(|&at| self.columns[at].slice(rows.clone())).collect())
    }
}
