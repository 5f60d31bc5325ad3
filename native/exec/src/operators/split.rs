//! What the out-of-core operators share: trying stored rows all at once, and else splitting them.

use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_compute::Partitioner;
use ferro_plan::DataType;

use crate::context::Context;
use crate::contract::Source;
use crate::error::Result;

/// More would make slices too small to spill well. Rows that need more are split again.
const MAX_BUCKETS: usize = 256;

pub fn total_rows(slices: &[Slice]) -> usize {
    slices.iter().map(Slice::rows).sum()
}

/// What it takes to work on rows all at once: the rows, a joined copy, a reordered copy, and indices.
pub fn working_bytes(slices: &[Slice]) -> usize {
    slices.iter().map(|slice| 3 * slice.bytes() + 32 * slice.rows()).sum()
}

/// Runs `work` on all the rows as one batch. `None` means that they are too many, and more than one.
pub fn try_whole<T>(
    context: &Context,
    types: &[DataType],
    slices: &[Slice],
    work: impl FnOnce(&Batch) -> Result<T>,
) -> Result<Option<T>> {
    let (stream, bytes) = (&context.stream, working_bytes(slices));
    if total_rows(slices) <= 1 || bytes <= stream.device().batch_bytes() {
        return whole(context, types, slices, work).map(Some);
    }
    stream.attempt(bytes, || work(&Slice::concat(stream, types, slices)?))
}

/// The same for rows that cannot be split.
pub fn whole<T>(
    context: &Context,
    types: &[DataType],
    slices: &[Slice],
    work: impl FnOnce(&Batch) -> Result<T>,
) -> Result<T> {
    let _reservation = context.stream.reserve(working_bytes(slices))?;
    work(&Slice::concat(&context.stream, types, slices)?)
}

/// Into how many buckets to split rows, so that each is likely to take at most `step_bytes`.
pub fn bucket_count(slices: &[Slice], step_bytes: usize) -> usize {
    (2 * working_bytes(slices)).div_ceil(step_bytes.max(1)).clamp(2, MAX_BUCKETS)
}

/// Deals a source's rows into the partitioner's buckets. Within one, they keep their order.
pub fn into_buckets(
    context: &Rc<Context>,
    mut source: Source,
    partitioner: &Partitioner,
    keys: impl Fn(&Batch) -> Result<Batch>,
) -> Result<Vec<Vec<Slice>>> {
    let mut buckets = vec![Vec::new(); partitioner.partitions()];
    let stream = &context.stream;
    let split = |rows: &Batch| {
        let partitioned = partitioner.split(stream, rows, &keys(rows)?, 0)?;
        Ok(((Slice::store(stream, &partitioned.batch)?, partitioned), rows.rows()))
    };
    while let Some((stored, partitioned)) = source.work_in_bulk(split)? {
        for (bucket, rows) in buckets.iter_mut().zip(partitioned.ranges()) {
            bucket.extend((!rows.is_empty()).then(|| stored.slice(rows)));
        }
    }
    Ok(buckets)
}
