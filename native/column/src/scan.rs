//! Prefix sums and selection.

use ferro_device::abi::Scratch;
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{MarkBlocksArgs, PrefixSumArgs, SelectArgs};
use crate::{Batch, Column, Indices};

/// CUB keeps up to 32 bytes for each tile of a thousand rows or more, and fails if it has too few.
fn scan_scratch_bytes(rows: usize) -> usize {
    4096 + rows / 8
}

/// Working memory for a kernel, and the buffer to keep until the kernel is launched.
pub fn scratch(stream: &Stream, bytes: usize) -> Result<(Scratch, Buffer)> {
    let buffer = stream.alloc::<u8>(bytes)?;
    Ok((Scratch { data: buffer.ptr_mut(), bytes }, buffer))
}

/// Replaces each `i64` of a new buffer by the sum of those before it.
pub fn prefix_sum(stream: &Stream, values: &Buffer) -> Result<()> {
    let count = values.len() / size_of::<i64>();
    let (scratch, _memory) = scratch(stream, scan_scratch_bytes(count))?;
    // SAFETY: `count` is the buffer's own length.
    unsafe {
        stream.launch(PrefixSumArgs { values: values.ptr_mut(), count: count as i32, scratch })
    }
}

impl Indices {
    /// The rows where a boolean column is true, in order. Waits for their number.
    pub fn select(stream: &Stream, mask: &Column) -> Result<Self> {
        assert_eq!(mask.data_type(), DataType::Boolean);
        let rows = mask.rows();
        if rows == 0 {
            return Self::every(stream, 1, 0);
        }
        let indices = stream.alloc::<i32>(rows)?;
        let selected = stream.alloc::<i32>(1)?;
        let (scratch, _memory) = scratch(stream, scan_scratch_bytes(rows))?;
        // SAFETY: there is room for every row to be selected, and the kernel writes only row numbers.
        unsafe {
            stream.launch(SelectArgs {
                mask: mask.view(),
                rows: rows as i32,
                indices: indices.ptr_mut(),
                selected: selected.ptr_mut(),
                scratch,
            })?;
            Ok(Self::new(indices, rows).slice(0..stream.read::<i32>(&selected, 0)? as usize))
        }
    }

    /// For each block of `block_rows` source rows, whether an index lies in it. Waits.
    pub fn blocks_hit(&self, stream: &Stream, block_rows: usize) -> Result<Vec<u8>> {
        let flags = stream.filled::<u8>(self.source_rows().div_ceil(block_rows), 0)?;
        let (count, block_rows) = (self.len() as i32, block_rows as i32);
        // SAFETY: there is a flag for the block of every source row.
        unsafe {
            stream.launch(MarkBlocksArgs {
                indices: self.ptr(),
                count,
                block_rows,
                flags: flags.ptr_mut(),
            })?
        };
        stream.download(&flags)
    }
}

impl Batch {
    /// The rows where a boolean column is true.
    pub fn filter(&self, stream: &Stream, mask: &Column) -> Result<Self> {
        let kept = Indices::select(stream, mask)?;
        if kept.len() == self.rows() { Ok(self.clone()) } else { self.gather(stream, &kept) }
    }
}
