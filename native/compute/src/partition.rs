//! Splitting a batch among a shuffle's partitions.

use std::ops::Range;

use ferro_column::{Batch, Indices, Table};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, SortKey};

use crate::kernels::{HashPartitionArgs, HashedPartitionArgs, RangePartitionArgs, RoundRobinArgs};
use crate::sort::{Members, directions, key_table};

const SPARK_SEED: i32 = 42;

pub struct Partitioner {
    partitions: usize,
    rule: Rule,
}

enum Rule {
    Hash { seed: i32 },
    Hashed,
    Range { order: Vec<SortKey>, bounds: Table, directions: Buffer, ties_apart: bool },
    RoundRobin { next: usize },
}

impl Rule {
    fn range(stream: &Stream, bounds: &Batch, order: &[SortKey], ties_apart: bool) -> Result<Self> {
        let (bounds, directions) = (key_table(stream, bounds, order)?, directions(stream, order)?);
        Ok(Self::Range { order: order.to_vec(), bounds, directions, ties_apart })
    }
}

/// Rows in the order of their partitions. Within one, they keep their order.
pub struct Partitioned {
    pub batch: Batch,
    /// Where each partition starts, and where the last ends.
    pub offsets: Vec<usize>,
}

impl Partitioned {
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1])
    }
}

impl Partitioner {
    pub fn hash(partitions: usize) -> Self {
        Self::rehash(partitions, 0)
    }

    /// The one key is the row's hash.
    pub fn hashed(partitions: usize) -> Self {
        Self { partitions, rule: Rule::Hashed }
    }

    /// Spreads rows that a shuffle, or an earlier round, has brought together by their hash.
    pub fn rehash(partitions: usize, round: usize) -> Self {
        Self { partitions, rule: Rule::Hash { seed: SPARK_SEED + round as i32 } }
    }

    /// `bounds` has the keys' columns, is sorted by `order` and has fewer rows than partitions.
    pub fn range(
        stream: &Stream,
        partitions: usize,
        bounds: &Batch,
        order: &[SortKey],
    ) -> Result<Self> {
        assert!(bounds.rows() < partitions);
        Ok(Self { partitions, rule: Rule::range(stream, bounds, order, false)? })
    }

    /// Like [`Self::range`], but each odd partition has just the keys that equal one bound.
    pub fn around(stream: &Stream, bounds: &Batch, order: &[SortKey]) -> Result<Self> {
        Ok(Self {
            partitions: 2 * bounds.rows() + 1,
            rule: Rule::range(stream, bounds, order, true)?,
        })
    }

    pub fn round_robin(partitions: usize, first: usize) -> Self {
        Self { partitions, rule: Rule::RoundRobin { next: first % partitions } }
    }

    pub fn partitions(&self) -> usize {
        self.partitions
    }

    /// `keys` has a row for each of the batch's.
    pub fn split(&mut self, stream: &Stream, batch: &Batch, keys: &Batch) -> Result<Partitioned> {
        if self.partitions == 1 {
            return Ok(Partitioned { batch: batch.clone(), offsets: vec![0, batch.rows()] });
        }
        let members = Members::new(stream, &self.assign(stream, keys)?)?;
        let batch = batch.gather(stream, &members.order)?;
        let offsets = stream.download::<u32>(&members.offsets)?;
        Ok(Partitioned { batch, offsets: offsets.into_iter().map(|at| at as usize).collect() })
    }

    fn assign(&mut self, stream: &Stream, keys: &Batch) -> Result<Indices> {
        let buffer = stream.alloc::<i32>(keys.rows())?;
        let (rows, partitions, ids) =
            (keys.rows() as i32, self.partitions as i32, buffer.ptr_mut());
        // SAFETY: each kernel writes, for each row, an id below `partitions`. Bounds and keys have
        // the same types, with a direction for each.
        unsafe {
            match &mut self.rule {
                Rule::Hash { seed } => {
                    let keys = keys.table(stream)?;
                    stream.launch(HashPartitionArgs {
                        seed: *seed,
                        keys: keys.view(),
                        rows,
                        partitions,
                        ids,
                    })?;
                }
                Rule::Hashed => {
                    assert_eq!(keys.types(), [DataType::Int32]);
                    let hashes = keys.column(0).values().ptr();
                    stream.launch(HashedPartitionArgs { hashes, rows, partitions, ids })?;
                }
                Rule::Range { order, bounds, directions, ties_apart } => {
                    let keys = key_table(stream, keys, order)?;
                    assert_eq!(keys.batch().types(), bounds.batch().types());
                    stream.launch(RangePartitionArgs {
                        ties_apart: *ties_apart,
                        keys: keys.view(),
                        rows,
                        bounds: bounds.view(),
                        bound_count: bounds.batch().rows() as i32,
                        directions: directions.ptr(),
                        ids,
                    })?;
                }
                Rule::RoundRobin { next } => {
                    stream.launch(RoundRobinArgs { rows, first: *next as i32, partitions, ids })?;
                    *next = (*next + keys.rows()) % self.partitions;
                }
            }
            Ok(Indices::new(buffer, self.partitions))
        }
    }
}
