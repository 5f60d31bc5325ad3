//! Splitting a batch among a shuffle's partitions.

use std::ops::Range;

use ferro_column::{Batch, Column, Indices, Table};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, SortKey};

use crate::kernels::{
    ChecksumArgs, HashPartitionArgs, HashedPartitionArgs, MeasureTextArgs, RangePartitionArgs,
    RoundRobinArgs,
};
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
    RoundRobin { first: usize },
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
    /// Each of the original rows' partition, unless there is only one.
    pub ids: Option<Column>,
}

impl Partitioned {
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// For each partition, the size of its strings, each rounded up to whole words as in Spark's
    /// rows. Strings that share their bytes count for each row. Waits, if there are any.
    pub fn text_bytes(&self, stream: &Stream) -> Result<Vec<usize>> {
        let (strings, partitions) = (self.batch.strings(), self.offsets.len() - 1);
        if strings.columns().is_empty() {
            return Ok(vec![0; partitions]);
        }
        let (table, offsets) = (strings.table(stream)?, stream.upload(&self.offsets)?);
        let bytes = stream.filled::<i64>(partitions, 0)?;
        // SAFETY: the offsets rise from 0 to the table's rows, and each partition has a total.
        unsafe {
            stream.launch(MeasureTextArgs {
                strings: table.view(),
                rows: strings.rows() as i32,
                offsets: offsets.ptr(),
                partitions: partitions as i32,
                bytes: bytes.ptr_mut(),
            })?;
        }
        stream.download(&bytes)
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
        Self { partitions, rule: Rule::RoundRobin { first } }
    }

    pub fn partitions(&self) -> usize {
        self.partitions
    }

    /// `keys` has a row for each of the batch's, which come after `rows_before` others.
    pub fn split(
        &self,
        stream: &Stream,
        batch: &Batch,
        keys: &Batch,
        rows_before: usize,
    ) -> Result<Partitioned> {
        if self.partitions == 1 {
            return Ok(Partitioned {
                batch: batch.clone(),
                offsets: vec![0, batch.rows()],
                ids: None,
            });
        }
        let ids = self.assign(stream, keys, rows_before)?;
        let members = Members::new(stream, &ids)?;
        let batch = batch.gather(stream, &members.order)?;
        let offsets = stream.download::<u32>(&members.offsets)?.into_iter().map(|at| at as usize);
        let ids = Some(Column::new(DataType::Int32, ids.buffer().clone(), None));
        Ok(Partitioned { batch, offsets: offsets.collect(), ids })
    }

    fn assign(&self, stream: &Stream, keys: &Batch, rows_before: usize) -> Result<Indices> {
        let buffer = stream.alloc::<i32>(keys.rows())?;
        let (rows, partitions, ids) =
            (keys.rows() as i32, self.partitions as i32, buffer.ptr_mut());
        // SAFETY: each kernel writes, for each row, an id below `partitions`. Bounds and keys have
        // the same types, with a direction for each.
        unsafe {
            match &self.rule {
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
                Rule::RoundRobin { first } => {
                    let first = ((first + rows_before) % self.partitions) as i32;
                    stream.launch(RoundRobinArgs { rows, first, partitions, ids })?;
                }
            }
            Ok(Indices::new(buffer, self.partitions))
        }
    }
}

/// The wrapping sum of the rows' hashes, which depends on neither their order nor their batches. Waits.
pub fn checksum(stream: &Stream, rows: &Batch) -> Result<u64> {
    let (table, sum) = (rows.table(stream)?, stream.filled::<u64>(1, 0)?);
    let args = ChecksumArgs { table: table.view(), rows: rows.rows() as i32, sum: sum.ptr_mut() };
    // SAFETY: the table has these rows.
    unsafe { stream.launch(args)? };
    stream.read(&sum, 0)
}
