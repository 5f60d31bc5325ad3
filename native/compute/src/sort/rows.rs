//! A radix sort if words can hold all that the keys differ in, and else a merge sort.

use ferro_column::{Batch, Column, Indices, Table, scratch};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, SortKey};

use super::keys::{Packing, SORT_OVERHEAD_BYTES, bits, directions, key_table};
use crate::kernels::{KeyField, KeyWord, MarkUpToArgs, SortByWordArgs, SortItem, SortRowsArgs};

/// Fewer rows are sorted sooner than their keys are measured.
const MANY_ROWS: usize = 8192;
/// A limit below this share of the rows is worth a pass that drops most of them first.
const SMALL_LIMIT_SHARE: usize = 64;

/// Sorts stably, and keeps the first `limit` rows if that is given.
pub fn sort(
    stream: &Stream,
    batch: &Batch,
    keys: &[SortKey],
    limit: Option<usize>,
) -> Result<Batch> {
    let rows = batch.rows();
    let kept = limit.unwrap_or(rows).min(rows);
    if keys.is_empty() || rows <= 1 || kept == 0 {
        return Ok(batch.slice(0..kept));
    }
    let is_top = rows >= MANY_ROWS && kept < rows / SMALL_LIMIT_SHARE;
    let batch = if is_top { &contenders(stream, batch, keys, kept)? } else { batch };
    batch.gather(stream, &sorted_order(stream, batch, keys)?.slice(0..kept))
}

/// The rows of a batch, in the order of a stable sort by at least one key.
pub fn sorted_order(stream: &Stream, batch: &Batch, keys: &[SortKey]) -> Result<Indices> {
    let table = key_table(stream, batch, keys)?;
    let Packing { words, is_exact } = if batch.rows() >= MANY_ROWS {
        Packing::measured(stream, &table, keys)?
    } else {
        Packing::unmeasured(&table, keys)
    };
    if is_exact && batch.rows() >= MANY_ROWS {
        radix_sort(stream, &table, &words)
    } else {
        merge_sort(stream, &table, keys, &words[0])
    }
}

/// The rows that are not after the first `count` of a sample, and so include the first `count` of all.
fn contenders(stream: &Stream, batch: &Batch, keys: &[SortKey], count: usize) -> Result<Batch> {
    let rows = batch.rows();
    let sample = batch.gather(stream, &Indices::every(stream, (rows / count).isqrt(), rows)?)?;
    let bound =
        sample.gather(stream, &sorted_order(stream, &sample, keys)?.slice(count - 1..count))?;
    let (table, bound) = (key_table(stream, batch, keys)?, key_table(stream, &bound, keys)?);
    let (directions, mask) =
        (directions(stream, keys)?, Column::alloc(stream, DataType::Boolean, rows, false)?);
    // SAFETY: both tables have a column for each direction, and there is a flag for each row.
    unsafe {
        stream.launch(MarkUpToArgs {
            keys: table.view(),
            bound: bound.view(),
            directions: directions.ptr(),
            rows: rows as i32,
            flags: mask.values().ptr_mut(),
        })?;
    }
    batch.filter(stream, &mask)
}

/// By each word in turn, from the last.
fn radix_sort(stream: &Stream, table: &Table, words: &[Vec<KeyField>]) -> Result<Indices> {
    let rows = table.batch().rows();
    let (order, spare) = (Indices::every(stream, 1, rows)?, stream.alloc::<i32>(rows)?);
    let (packed, (scratch, _memory)) =
        (stream.alloc::<u64>(2 * rows)?, scratch(stream, rows + SORT_OVERHEAD_BYTES)?);
    for fields in words.iter().rev() {
        let (word, _fields) = word(stream, table, fields)?;
        // SAFETY: the sizes are as the header says, and `order`, which is new, stays a permutation.
        unsafe {
            stream.launch(SortByWordArgs {
                word,
                rows: rows as i32,
                order: order.buffer().ptr_mut(),
                spare_order: spare.ptr_mut(),
                words: packed.ptr_mut(),
                scratch,
            })?;
        }
    }
    Ok(order)
}

fn merge_sort(
    stream: &Stream,
    table: &Table,
    keys: &[SortKey],
    prefix: &[KeyField],
) -> Result<Indices> {
    let (rows, directions) = (table.batch().rows(), directions(stream, keys)?);
    let (items, order) = (stream.alloc::<SortItem>(rows)?, stream.alloc::<i32>(rows)?);
    let (scratch, _memory) = scratch(stream, items.len() + rows + SORT_OVERHEAD_BYTES)?;
    let (prefix, _fields) = word(stream, table, prefix)?;
    // SAFETY: there is a direction for each key and room for each row; `order` becomes a permutation.
    unsafe {
        stream.launch(SortRowsArgs {
            prefix,
            directions: directions.ptr(),
            rows: rows as i32,
            items: items.ptr_mut(),
            order: order.ptr_mut(),
            scratch,
        })?;
        Ok(Indices::new(order, rows))
    }
}

/// With the buffer to keep until the kernel is launched.
fn word(stream: &Stream, table: &Table, fields: &[KeyField]) -> Result<(KeyWord, Buffer)> {
    let (buffer, count) = (stream.upload(fields)?, fields.len() as i32);
    Ok((KeyWord { keys: table.view(), fields: buffer.ptr(), count, bits: bits(fields) }, buffer))
}
