//! Between string views and contiguous bytes.

use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{CopyStringsArgs, CountTextArgs, StringSizesArgs, ViewStringsArgs};
use crate::{Batch, Column, prefix_sum};

impl Batch {
    /// The sum of all strings' sizes. Waits for it, if there are any.
    pub fn text_bytes(&self, stream: &Stream) -> Result<usize> {
        let strings = self.strings();
        if strings.columns().is_empty() {
            return Ok(0);
        }
        let (table, total) = (strings.table(stream)?, stream.filled::<i64>(1, 0)?);
        let rows = self.rows() as i64;
        // SAFETY: every column of the table holds `rows` strings.
        unsafe {
            stream.launch(CountTextArgs { strings: table.view(), rows, total: total.ptr_mut() })?
        };
        Ok(stream.read::<i64>(&total, 0)? as usize)
    }
}

/// Where a column's strings would lie if they were contiguous.
pub struct Contiguous<'a> {
    column: &'a Column,
    pub offsets: Buffer,
    pub bytes: usize,
}

impl<'a> Contiguous<'a> {
    /// Waits for the total size.
    pub fn measure(stream: &Stream, column: &'a Column) -> Result<Self> {
        assert!(column.data_type().is_bytes());
        let rows = column.rows();
        let offsets = stream.alloc::<i64>(rows + 1)?;
        let args =
            StringSizesArgs { strings: column.view(), rows: rows as i64, sizes: offsets.ptr_mut() };
        // SAFETY: the column holds strings, and there is room for `rows + 1` sizes.
        unsafe { stream.launch(args)? };
        prefix_sum(stream, &offsets)?;
        Ok(Self { column, bytes: stream.read::<i64>(&offsets, rows)? as usize, offsets })
    }

    pub fn copy_to(&self, stream: &Stream, bytes: &Buffer) -> Result<()> {
        assert_eq!(bytes.len(), self.bytes);
        // SAFETY: the offsets are this column's, and end at the buffer's length.
        unsafe { copy_strings(stream, self.column, &self.offsets, bytes) }
    }

    /// The column, with one new heap that holds just its strings.
    pub fn compact(&self, stream: &Stream) -> Result<Column> {
        let heap = stream.alloc::<u8>(self.bytes)?;
        self.copy_to(stream, &heap)?;
        let valid = self.column.valid().cloned();
        // SAFETY: the offsets rise from 0 to the heap's length.
        unsafe { view_strings(stream, self.column.data_type(), &self.offsets, &heap, valid) }
    }
}

/// Copies each string to its offset in `heap`. A long one is shared among many threads.
///
/// # Safety
/// `offsets` must be rising `i64`s that leave room for each string within `heap`.
pub unsafe fn copy_strings(
    stream: &Stream,
    strings: &Column,
    offsets: &Buffer,
    heap: &Buffer,
) -> Result<()> {
    assert!(strings.data_type().is_bytes());
    // SAFETY: the caller vouches for the offsets.
    unsafe {
        stream.launch(CopyStringsArgs {
            strings: strings.view(),
            rows: strings.rows() as i64,
            offsets: offsets.ptr(),
            bytes: heap.ptr_mut(),
            total: heap.len() as i64,
        })
    }
}

/// # Safety
/// `offsets` must be `i64`s that never fall and stay within `heap`.
pub unsafe fn view_strings(
    stream: &Stream,
    data_type: DataType,
    offsets: &Buffer,
    heap: &Buffer,
    valid: Option<Buffer>,
) -> Result<Column> {
    let rows = offsets.len() / size_of::<i64>() - 1;
    let views = stream.alloc::<u8>(rows * data_type.width())?;
    let (strings, bytes) = (views.ptr_mut(), heap.ptr());
    // SAFETY: there is a view for each pair of offsets.
    unsafe {
        stream.launch(ViewStringsArgs {
            strings,
            rows: rows as i64,
            offsets: offsets.ptr(),
            bytes,
        })?
    };
    Ok(Column::new(data_type, views, valid).with_heaps([heap]))
}
