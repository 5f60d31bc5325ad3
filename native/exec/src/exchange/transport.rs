//! The forms in which a map task's output leaves it.

use std::ops::Range;

use ferro_column::compact::compact;
use ferro_column::packed::Packed;
use ferro_column::{Batch, Slice};
use ferro_compute::Partitioned;
use ferro_device::Stream;
use ferro_io::{Pending, WORKERS};

use crate::error::Result;
use crate::stores::Chunk;

/// One batch of a map task's output.
pub trait Transport: Sized {
    /// How many of the first rows can go at once. At least one.
    fn fitting_rows(stream: &Stream, rows: &Batch) -> Result<usize>;

    fn new(stream: &Stream, partitioned: &Partitioned) -> Result<Self>;
}

/// It stays on the device.
impl Transport for Chunk {
    fn fitting_rows(_: &Stream, rows: &Batch) -> Result<usize> {
        Ok(rows.rows())
    }

    fn new(stream: &Stream, Partitioned { batch, offsets, .. }: &Partitioned) -> Result<Self> {
        Ok(Self { rows: Slice::store(stream, batch)?, offsets: offsets.clone() })
    }
}

/// Each partition's compact rows, if it has any.
pub type Partitions = Vec<Option<Vec<u8>>>;

/// For Spark's shuffle files. A worker makes them while the task goes on.
pub struct PackedPartitions(pub Pending<Result<Partitions>>);

impl Transport for PackedPartitions {
    fn fitting_rows(stream: &Stream, rows: &Batch) -> Result<usize> {
        Ok(rows.rows_within(stream, stream.device().transfer_bytes())?)
    }

    fn new(stream: &Stream, partitioned: &Partitioned) -> Result<Self> {
        let (bytes, types) = (partitioned.batch.pack(stream)?, partitioned.batch.types());
        let parts: Vec<_> = partitioned.ranges().collect();
        Ok(Self(WORKERS.spawn(move || {
            let packed = Packed::parse(&bytes, &types)?;
            let part =
                |rows: Range<usize>| (!rows.is_empty()).then(|| compact(&packed.slice(rows)));
            Ok(parts.into_iter().map(part).collect())
        })))
    }
}
