//! Sorting rows by their keys, and by small integer ids.

use ferro_column::{Batch, Indices, Table, scratch};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::SortKey;

use crate::kernels::{Direction, MembersView, SortByIdArgs, SortItem, SortRowsArgs};

/// What CUB needs for its histograms and merge partitions, beside copies of the data.
const SORT_OVERHEAD_BYTES: usize = 256 << 10;

/// Sorts stably, and keeps the first `limit` rows if that is given.
pub fn sort(
    stream: &Stream,
    batch: &Batch,
    keys: &[SortKey],
    limit: Option<usize>,
) -> Result<Batch> {
    let rows = batch.rows();
    let kept = 0..limit.unwrap_or(rows).min(rows);
    if keys.is_empty() || rows <= 1 {
        return Ok(batch.slice(kept));
    }
    let (table, directions) = (key_table(stream, batch, keys)?, directions(stream, keys)?);
    let (items, order) = (stream.alloc::<SortItem>(rows)?, stream.alloc::<i32>(rows)?);
    let (scratch, memory) = scratch(stream, items.len() + rows + SORT_OVERHEAD_BYTES)?;
    // SAFETY: there is a direction for each key and room for each row; `order` becomes a permutation.
    let order = unsafe {
        stream.launch(SortRowsArgs {
            keys: table.view(),
            directions: directions.ptr(),
            rows: rows as i32,
            items: items.ptr_mut(),
            order: order.ptr_mut(),
            scratch,
        })?;
        Indices::new(order, rows)
    };
    drop((items, memory));
    batch.gather(stream, &order.slice(kept))
}

pub fn key_table(stream: &Stream, batch: &Batch, keys: &[SortKey]) -> Result<Table> {
    batch.project(keys.iter().map(|key| key.column)).table(stream)
}

pub fn direction(key: &SortKey) -> Direction {
    Direction { descending: key.descending, nulls_first: key.nulls_first }
}

pub fn directions(stream: &Stream, keys: &[SortKey]) -> Result<Buffer> {
    stream.upload(&keys.iter().map(direction).collect::<Vec<_>>())
}

/// The rows that have each id.
#[derive(Clone)]
pub struct Members {
    /// Every row, by id and then by position.
    pub order: Indices,
    /// For each id and one more, the `i32` position in `order` where its rows start.
    pub offsets: Buffer,
}

impl Members {
    /// `ids` has no nulls.
    pub fn new(stream: &Stream, ids: &Indices) -> Result<Self> {
        let (rows, id_count) = (ids.len(), ids.source_rows());
        let (order, offsets) = (stream.alloc::<i32>(rows)?, stream.alloc::<i32>(id_count + 1)?);
        let spare = stream.alloc::<i32>(2 * rows)?;
        let (scratch, _memory) = scratch(stream, spare.len() + rows + SORT_OVERHEAD_BYTES)?;
        // SAFETY: the ids are below `id_count`, the sizes are as the header says, and `order`
        // becomes a permutation.
        unsafe {
            stream.launch(SortByIdArgs {
                ids: ids.ptr(),
                rows: rows as i32,
                id_count: id_count as i32,
                order: order.ptr_mut(),
                offsets: offsets.ptr_mut(),
                spare: spare.ptr_mut(),
                scratch,
            })?;
            Ok(Self { order: Indices::new(order, rows), offsets })
        }
    }

    pub fn view(&self) -> MembersView {
        MembersView { order: self.order.ptr(), offsets: self.offsets.ptr() }
    }
}
