//! A long partition, as stored chunks.

use std::ops::Range;

use ferro_column::{Batch, Column, Indices, Slice};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, SortKey};

pub struct Partition {
    pub types: Vec<DataType>,
    pub order_by: Vec<SortKey>,
    pub chunks: Vec<Slice>,
    /// The position of each chunk, and the partition's size.
    pub starts: Vec<usize>,
    /// The last row of each chunk.
    pub last_rows: Slice,
}

/// The chunk whose results are being computed.
pub struct Current {
    pub rows: Batch,
    pub start: usize,
}

impl Partition {
    pub fn size(&self) -> usize {
        self.starts[self.chunks.len()]
    }

    pub fn extent(&self, chunk: usize) -> Range<usize> {
        self.starts[chunk]..self.starts[chunk + 1]
    }
}

/// The columns of one row, so many times over.
pub fn repeat(stream: &Stream, row: &Batch, times: usize) -> Result<Vec<Column>> {
    // SAFETY: every index is 0, and `gather` checks that there is one row.
    let repeated = unsafe { Indices::new(stream.filled::<i32>(times, 0)?, 1) };
    Ok(row.gather(stream, &repeated)?.into_columns())
}

/// Stores a few rows from each of many batches as one, without having those batches in memory.
pub fn gather_small(stream: &Stream, types: &[DataType], parts: &[Slice]) -> Result<Slice> {
    let mut copies = Vec::new();
    for part in parts {
        let rows = part.load(stream)?;
        copies.push(Batch::concat(stream, &[rows.slice(0..0), rows])?);
    }
    copies.push(Batch::empty(stream, types)?);
    Slice::store(stream, &Batch::concat(stream, &copies)?)
}
