//! Finding the value that has some rank in its group.

use ferro_column::{Batch, Column, Indices, prefix_sum};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, SortKey};

use super::elements::{COUNT, Elements, Grouped, VALUE};
use crate::kernels::{BufferKind, FindPercentilesArgs};

/// Each group's distinct values, in order.
pub struct Ranked {
    pub elements: Grouped,
    pub counts_before: Column,
}

impl Ranked {
    /// Those of buffers that are tallies.
    pub fn of_buffers(
        stream: &Stream,
        buffers: &Column,
        element: DataType,
        order: &[SortKey],
    ) -> Result<Self> {
        let ids = Indices::every(stream, 1, buffers.rows())?;
        Self::new(
            stream,
            Elements::of_buffers(stream, &ids, buffers, BufferKind::Tally, element)?,
            order,
        )
    }

    pub fn new(stream: &Stream, elements: Elements, order: &[SortKey]) -> Result<Self> {
        let elements = elements.grouped(stream, order)?;
        let zero = Batch::new(1, vec![Column::sequence(stream, DataType::Int64, 0, 0, 1)?]);
        let counts = Batch::concat(stream, &[elements.rows.project([COUNT]), zero])?;
        let counts_before = counts.into_columns().remove(0);
        prefix_sum(stream, counts_before.values())?;
        Ok(Self { elements, counts_before })
    }

    /// The sum of each group's counts, and the values just below and above a fraction of it.
    pub fn around(&self, stream: &Stream, fraction: f64, discrete: bool) -> Result<[Column; 3]> {
        let (groups, values) = (self.elements.groups, self.elements.rows.column(VALUE));
        let (lower, higher) = (stream.alloc::<i32>(groups)?, stream.alloc::<i32>(groups)?);
        let totals = Column::alloc(stream, DataType::Int64, groups, false)?;
        // SAFETY: each output has a value for each group, and a pick is an element or -1.
        let [lower, higher] = unsafe {
            stream.launch(FindPercentilesArgs {
                offsets: self.elements.offsets.ptr(),
                groups: groups as i32,
                counts_before: self.counts_before.values().ptr(),
                fraction,
                discrete,
                lower: lower.ptr_mut(),
                higher: higher.ptr_mut(),
                totals: totals.values().ptr_mut(),
            })?;
            [lower, higher].map(|picks| Indices::with_nulls(picks, values.rows()))
        };
        Ok([totals, values.gather(stream, &lower)?, values.gather(stream, &higher)?])
    }
}
