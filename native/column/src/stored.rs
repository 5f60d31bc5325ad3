//! The only form in which an operator keeps rows from one batch to the next.

use std::collections::HashMap;
use std::ops::Range;

use ferro_device::{Buffer, Result, Spillable, Stream};
use ferro_plan::DataType;

use crate::kernels::{MoveViewsArgs, MovedHeap};
use crate::strings::Contiguous;
use crate::{Batch, Column};

/// A column's heaps are not worth measuring below this share of a batch's bytes, plus
/// [`HEAP_BYTES_PER_ROW`] a row.
const SMALL_HEAP_SHARE: usize = 128;
const HEAP_BYTES_PER_ROW: usize = 128;
const TYPICAL_TEXT_BYTES: usize = 16;

/// A batch that can be spilled, and that any thread can load.
pub struct Stored {
    rows: usize,
    bytes: usize,
    columns: Vec<StoredColumn>,
    buffers: Spillable,
}

/// A column, with positions in the list of stored buffers for its own.
struct StoredColumn {
    data_type: DataType,
    values: usize,
    valid: Option<usize>,
    heaps: Vec<usize>,
}

impl Stored {
    pub fn new(stream: &Stream, batch: &Batch) -> Result<Self> {
        let (mut buffers, mut positions) = (Vec::new(), HashMap::new());
        // Columns may share a buffer. One with no width is a heap.
        let mut position = |buffer: &Buffer, width: usize| {
            *positions.entry((buffer.ptr::<u8>(), buffer.len(), width)).or_insert_with(|| {
                buffers.push(buffer.clone());
                buffers.len() - 1
            })
        };
        let (mut columns, mut bytes) = (Vec::new(), batch.bytes());
        for column in batch.columns() {
            let (column, text_bytes) = without_waste(stream, column)?;
            bytes += text_bytes;
            columns.push(StoredColumn {
                data_type: column.data_type(),
                values: position(column.values(), column.data_type().width()),
                valid: column.valid().map(|valid| position(valid, 1)),
                heaps: column.heaps().iter().map(|heap| position(heap, 0)).collect(),
            });
        }
        let buffers = Spillable::new(stream, &buffers)?;
        Ok(Self { rows: batch.rows(), bytes, columns, buffers })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The size of the rows. That of their text is a guess, unless it may be large.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// As [`Spillable::retire`].
    pub fn retire(&self) {
        self.buffers.retire();
    }

    pub fn load(&self, stream: &Stream) -> Result<Batch> {
        let buffers = self.buffers.load(stream, |old, new| self.move_views(stream, old, new))?;
        Ok(Batch::new(self.rows, self.columns.iter().map(|column| column.of(&buffers)).collect()))
    }

    /// The memory that it takes, heaps included.
    pub fn footprint(&self) -> usize {
        self.buffers.bytes()
    }

    /// Some of the rows, which do not keep the text of the others on the device.
    pub fn load_rows(&self, stream: &Stream, rows: Range<usize>) -> Result<Batch> {
        if rows.len() == self.rows {
            return self.load(stream);
        }
        let mut parts: Vec<_> = self.buffers.lengths().iter().map(|&len| 0..len).collect();
        for column in &self.columns {
            let width = column.data_type.width();
            parts[column.values] = rows.start * width..rows.end * width;
            if let Some(at) = column.valid {
                parts[at] = rows.clone();
            }
        }
        let mend = |old: &[usize], new: &[Buffer]| self.move_views(stream, old, new);
        let buffers = self.buffers.load_parts(stream, &parts, mend)?;
        let column = |column: &StoredColumn| Ok(without_waste(stream, &column.of(&buffers))?.0);
        Ok(Batch::new(rows.len(), self.columns.iter().map(column).collect::<Result<_>>()?))
    }

    fn move_views(&self, stream: &Stream, old: &[usize], new: &[Buffer]) -> Result<()> {
        for (index, column) in self.columns.iter().enumerate() {
            let mended = self.columns[..index].iter().any(|other| other.values == column.values);
            if column.heaps.is_empty() || mended {
                continue;
            }
            let moved = |&at: &usize| MovedHeap {
                from: old[at],
                to: new[at].ptr::<u8>() as usize,
                bytes: new[at].len(),
            };
            let heaps = stream.upload(&column.heaps.iter().map(moved).collect::<Vec<_>>())?;
            let strings = column.of(new);
            // SAFETY: the views were just restored, so nothing else reads them yet.
            unsafe {
                stream.launch(MoveViewsArgs {
                    strings: strings.out(),
                    rows: strings.rows() as i64,
                    heaps: heaps.ptr(),
                    heap_count: column.heaps.len() as i32,
                })?;
            }
        }
        Ok(())
    }
}

impl StoredColumn {
    fn of(&self, buffers: &[Buffer]) -> Column {
        let valid = self.valid.map(|at| buffers[at].clone());
        Column::new(self.data_type, buffers[self.values].clone(), valid)
            .with_heaps(self.heaps.iter().map(|&at| &buffers[at]))
    }
}

/// A few rows that survived a filter or a join would otherwise keep their source's heaps alive.
/// Also gives the size of the text.
fn without_waste(stream: &Stream, column: &Column) -> Result<(Column, usize)> {
    let held: usize = column.heaps().iter().map(Buffer::len).sum();
    let small = stream.device().batch_bytes() / SMALL_HEAP_SHARE;
    if held <= small + HEAP_BYTES_PER_ROW * column.rows() {
        return Ok((column.clone(), held.min(TYPICAL_TEXT_BYTES * column.rows())));
    }
    let text = Contiguous::measure(stream, column)?;
    Ok((if text.bytes < held / 2 { text.compact(stream)? } else { column.clone() }, text.bytes))
}
