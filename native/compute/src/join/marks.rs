//! Which rows of a join have found a partner.

use ferro_column::{Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{MarkArgs, MarkWhereArgs, NegateArgs};

pub struct Marks(Buffer);

impl Marks {
    pub fn none(stream: &Stream, rows: usize) -> Result<Self> {
        Ok(Self(stream.filled::<u8>(rows, 0)?))
    }

    pub fn mark(&mut self, stream: &Stream, rows: &Indices) -> Result<()> {
        assert_eq!(rows.source_rows(), self.0.len());
        let args =
            MarkArgs { indices: rows.ptr(), count: rows.len() as i32, flags: self.0.ptr_mut() };
        // SAFETY: the indices were just checked to be rows of these flags.
        unsafe { stream.launch(args) }
    }

    /// Marks the rows that are true in a boolean column without nulls.
    pub fn mark_where(&mut self, stream: &Stream, found: &Column) -> Result<()> {
        assert_eq!(found.values().len(), self.0.len());
        let count = self.0.len() as i32;
        // SAFETY: both have a byte for each row.
        unsafe {
            stream.launch(MarkWhereArgs {
                found: found.values().ptr(),
                count,
                flags: self.0.ptr_mut(),
            })
        }
    }

    /// Forgets all but the first rows.
    pub fn truncate(&mut self, rows: usize) {
        self.0 = self.0.slice(0..rows);
    }

    pub fn into_column(self) -> Column {
        Column::new(DataType::Boolean, self.0, None)
    }
}

/// The opposite of a boolean column without nulls.
pub fn negate(stream: &Stream, flags: &Column) -> Result<Column> {
    let negated = Column::alloc(stream, DataType::Boolean, flags.rows(), false)?;
    // SAFETY: both columns have at least a byte for each row.
    unsafe {
        stream.launch(NegateArgs {
            flags: flags.values().ptr(),
            count: flags.rows() as i32,
            negated: negated.values().ptr_mut(),
        })?;
    }
    Ok(negated)
}
