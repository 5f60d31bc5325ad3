//! Map outputs that stay on the device.

use std::collections::HashMap;
use std::ops::Range;

use ferro_column::compact::compact;
use ferro_column::packed::Packed;
use ferro_column::{Batch, Slice};
use ferro_device::Stream;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Neighbouring partitions of one map task's output.
#[derive(Clone, Serialize, Deserialize)]
pub struct BlockRun {
    pub map: i64,
    pub partitions: Range<usize>,
}

/// One batch of a map task's output, in the order of its partitions.
pub struct Chunk {
    pub rows: Slice,
    /// Where each partition starts, and where the last ends.
    pub offsets: Vec<usize>,
}

type MapOutputs = HashMap<i64, Vec<Chunk>>;

#[derive(Default)]
pub struct ShuffleStore(Mutex<HashMap<i32, MapOutputs>>);

impl ShuffleStore {
    pub fn insert(&self, shuffle: i32, map: i64, chunks: Vec<Chunk>) {
        self.0.lock().entry(shuffle).or_default().insert(map, chunks);
    }

    pub fn remove(&self, shuffle: i32) {
        let outputs = self.0.lock().remove(&shuffle);
        drop(outputs);
    }

    /// Has a shuffle that is unlikely to be read again spilled before anything else.
    pub fn retire(&self, shuffle: i32) {
        let shuffles = self.0.lock();
        let chunks = shuffles.get(&shuffle).into_iter().flat_map(HashMap::values).flatten();
        chunks.for_each(|chunk| chunk.rows.retire());
    }

    /// Hands `send` the compact batches of one of so many equal shares of each partition of a run.
    pub fn pack(
        &self,
        stream: &Stream,
        (shuffle, run): (i32, BlockRun),
        (share, shares): (usize, usize),
        mut send: impl FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let share_of = |partition: usize| {
            let run = BlockRun { map: run.map, partitions: partition..partition + 1 };
            let all = self.slices(shuffle, &[run])?;
            let rows: usize = all.iter().map(Slice::rows).sum();
            Ok(Slice::range_of(&all, rows * share / shares..rows * (share + 1) / shares))
        };
        let slices = match shares {
            1 => self.slices(shuffle, &[run])?,
            _ => run.partitions.clone().map(share_of).collect::<Result<Vec<_>>>()?.concat(),
        };
        for slice in slices {
            let mut rest = slice.load(stream)?;
            while rest.rows() > 0 {
                let (mut batch, rows) = compact_first(stream, &rest)?;
                send(&mut batch)?;
                rest = rest.slice(rows..rest.rows());
            }
        }
        Ok(())
    }

    /// The rows of each run, in the order they were written. No slice is empty.
    pub fn slices(&self, shuffle: i32, runs: &[BlockRun]) -> Result<Vec<Slice>> {
        let shuffles = self.0.lock();
        let mut slices = Vec::new();
        for BlockRun { map, partitions } in runs {
            let cause = || "its executor no longer has it".into();
            let lost =
                || Error::LostMapOutput { neighbour: None, shuffle, map: *map, cause: cause() };
            for chunk in shuffles.get(&shuffle).and_then(|maps| maps.get(map)).ok_or_else(lost)? {
                let offset =
                    |partition: usize| chunk.offsets.get(partition).copied().ok_or_else(lost);
                let rows = offset(partitions.start)?..offset(partitions.end)?;
                if !rows.is_empty() {
                    slices.push(chunk.rows.slice(rows));
                }
            }
        }
        Ok(slices)
    }
}

/// As many of the first rows as go in one copy, and how many those are.
fn compact_first(stream: &Stream, rows: &Batch) -> Result<(Vec<u8>, usize)> {
    let count = rows.rows_within(stream, stream.device().transfer_bytes())?;
    let packed = rows.slice(0..count).pack(stream)?;
    Ok((compact(&Packed::parse(&packed, &rows.types())?), count))
}
