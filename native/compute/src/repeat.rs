//! Giving each row a number of times, as `explode` does.

use std::ops::Range;

use ferro_column::{Column, Indices, prefix_sum};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{CountRepeatsArgs, ListRepeatsArgs};

/// Where each row's copies start in the output. Any stretch of that can be listed alone.
pub struct Repeats {
    starts: Buffer,
    rows: usize,
    total: usize,
}

impl Repeats {
    /// A count that is null or negative gives no copy. Waits for the total.
    pub fn new(stream: &Stream, counts: &Column) -> Result<Self> {
        assert!(matches!(counts.data_type(), DataType::Int32 | DataType::Int64));
        let rows = counts.rows();
        let starts = stream.alloc::<i64>(rows + 1)?;
        let args =
            CountRepeatsArgs { counts: counts.view(), rows: rows as i32, starts: starts.ptr_mut() };
        // SAFETY: the column holds integers, and there is room for `rows + 1` counts.
        unsafe { stream.launch(args)? };
        prefix_sum(stream, &starts)?;
        Ok(Self { total: stream.read::<i64>(&starts, rows)? as usize, starts, rows })
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// An `i64` for each row, and then the total.
    pub fn starts(&self) -> &Buffer {
        &self.starts
    }

    /// The input row of each of these output rows, and an `Int32` that numbers its copies from 0.
    pub fn list(&self, stream: &Stream, output: Range<usize>) -> Result<(Indices, Column)> {
        assert!(output.end <= self.total);
        let sources = stream.alloc::<i32>(output.len())?;
        let copies = Column::alloc(stream, DataType::Int32, output.len(), false)?;
        // SAFETY: both results have a value for each output row. Those lie below the last start,
        // so each belongs to an input row.
        unsafe {
            stream.launch(ListRepeatsArgs {
                starts: self.starts.ptr(),
                rows: self.rows as i32,
                first: output.start as i64,
                count: output.len() as i32,
                sources: sources.ptr_mut(),
                copies: copies.values().ptr_mut(),
            })?;
            Ok((Indices::new(sources, self.rows), copies))
        }
    }
}
