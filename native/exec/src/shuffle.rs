//! Map outputs that stay on the device.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use ferro_column::{Batch, Stored};
use ferro_device::Stream;
use parking_lot::Mutex;

use crate::{Error, Result};

/// Neighbouring partitions of one map task's output.
pub struct BlockRun {
    pub map: i64,
    pub partitions: Range<usize>,
}

/// One batch of a map task's output, in the order of its partitions.
pub struct Chunk {
    pub rows: Stored,
    /// Where each partition starts, and where the last ends.
    pub offsets: Vec<usize>,
}

/// Some rows of a chunk.
pub struct Slice {
    chunk: Arc<Chunk>,
    pub rows: Range<usize>,
}

impl Slice {
    pub fn load(&self, stream: &Stream) -> Result<Batch> {
        Ok(self.chunk.rows.load(stream)?.slice(self.rows.clone()))
    }
}

type MapOutputs = HashMap<i64, Vec<Arc<Chunk>>>;

#[derive(Default)]
pub struct ShuffleStore(Mutex<HashMap<i32, MapOutputs>>);

impl ShuffleStore {
    pub fn insert(&self, shuffle: i32, map: i64, chunks: Vec<Chunk>) {
        let chunks = chunks.into_iter().map(Arc::new).collect();
        self.0.lock().entry(shuffle).or_default().insert(map, chunks);
    }

    pub fn remove(&self, shuffle: i32) {
        let outputs = self.0.lock().remove(&shuffle);
        drop(outputs);
    }

    /// The rows of a run, in the order they were written. No slice is empty.
    pub fn slices(&self, shuffle: i32, run: &BlockRun) -> Result<Vec<Slice>> {
        let BlockRun { map, partitions } = run;
        let missing = || {
            Error::Request(format!(
                "shuffle {shuffle} has no partitions {partitions:?} of map {map} here"
            ))
        };
        let shuffles = self.0.lock();
        let mut slices = Vec::new();
        for chunk in shuffles.get(&shuffle).and_then(|maps| maps.get(map)).ok_or_else(missing)? {
            let offset =
                |partition: usize| chunk.offsets.get(partition).copied().ok_or_else(missing);
            let rows = offset(partitions.start)?..offset(partitions.end)?;
            if !rows.is_empty() {
                slices.push(Slice { chunk: Arc::clone(chunk), rows });
            }
        }
        Ok(slices)
    }
}
