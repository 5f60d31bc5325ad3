//! Reductions that keep every value of a group, or every distinct one: lists, sets, percentiles and
//! the mode. A state is Spark's own buffer, which each step takes apart into [`Elements`].

use ferro_column::{Batch, Column, Indices, prefix_sum};
use ferro_device::{Result, Stream};
use ferro_plan::{Collect, DataType, SortKey, Tally, TallyResult};

use crate::elements::{COUNT, Elements, Grouped, VALUE};
use crate::kernels::{BufferKind, FindPercentilesArgs, UnwrapListsArgs};
use crate::reduce::Phase;

/// The buffer of each group.
pub fn list(
    stream: &Stream,
    list: &Collect,
    phase: Phase,
    inputs: Vec<Column>,
    ids: &Indices,
) -> Result<Column> {
    let mut elements = if list.merges || phase == Phase::Merge {
        Elements::of_buffers(stream, ids, &inputs[0], BufferKind::List, list.element)?
    } else {
        Elements::of_rows(stream, ids, inputs)?
    };
    if list.distinct {
        elements = elements.distinct(stream)?;
    }
    elements.into_buffers(stream, BufferKind::List)
}

/// The array in each buffer that [`list`] gave.
pub fn arrays(stream: &Stream, buffers: &Column) -> Result<Column> {
    assert_eq!(buffers.data_type(), DataType::Binary);
    let arrays = Column::alloc(stream, DataType::Binary, buffers.rows(), false)?;
    // SAFETY: both columns have so many views.
    unsafe {
        stream.launch(UnwrapListsArgs {
            buffers: buffers.values().ptr(),
            rows: buffers.rows() as i32,
            arrays: arrays.values().ptr_mut(),
        })?;
    }
    Ok(arrays.with_heaps_of(buffers))
}

/// The buffer of each group.
pub fn tally(
    stream: &Stream,
    tally: &Tally,
    phase: Phase,
    inputs: Vec<Column>,
    ids: &Indices,
) -> Result<Column> {
    let elements = if tally.merges || phase == Phase::Merge {
        Elements::of_buffers(stream, ids, &inputs[0], BufferKind::Tally, tally.element)?
    } else {
        Elements::of_rows(stream, ids, inputs)?
    };
    elements.tallied(stream)?.into_buffers(stream, BufferKind::Tally)
}

pub fn tally_types(tally: &Tally) -> Vec<DataType> {
    match &tally.result {
        TallyResult::Buffer => vec![DataType::Binary],
        TallyResult::Percentiles { fractions, .. } => {
            [DataType::Int64, tally.element, tally.element].repeat(fractions.len())
        }
        TallyResult::Mode { .. } => vec![tally.element],
    }
}

/// The result of each buffer that [`tally`] gave.
pub fn summarize(stream: &Stream, tally: &Tally, buffers: &Column) -> Result<Vec<Column>> {
    let key = |column, descending| SortKey { column, descending, nulls_first: true };
    let ranked = |order: &[SortKey]| {
        let ids = Indices::every(stream, 1, buffers.rows())?;
        let elements =
            Elements::of_buffers(stream, &ids, buffers, BufferKind::Tally, tally.element)?;
        Ranked::new(stream, elements.grouped(stream, order)?)
    };
    match tally.result {
        TallyResult::Buffer => Ok(vec![buffers.clone()]),
        TallyResult::Percentiles { ref fractions, discrete, descending } => {
            let ranked = ranked(&[key(VALUE, descending)])?;
            let mut columns = Vec::new();
            for &fraction in fractions {
                columns.extend(ranked.around(stream, fraction, discrete)?);
            }
            Ok(columns)
        }
        TallyResult::Mode { descending } => {
            let [_, first, _] =
                ranked(&[key(COUNT, true), key(VALUE, descending)])?.around(stream, 0.0, true)?;
            Ok(vec![first])
        }
    }
}

/// Each group's distinct values, in order.
struct Ranked {
    elements: Grouped,
    counts_before: Column,
}

impl Ranked {
    fn new(stream: &Stream, elements: Grouped) -> Result<Self> {
        let zero = Batch::new(1, vec![Column::sequence(stream, DataType::Int64, 0, 0, 1)?]);
        let counts = Batch::concat(stream, &[elements.rows.project([COUNT]), zero])?;
        let counts_before = counts.into_columns().remove(0);
        prefix_sum(stream, counts_before.values())?;
        Ok(Self { elements, counts_before })
    }

    /// The sum of each group's counts, and the values just below and above a fraction of it.
    fn around(&self, stream: &Stream, fraction: f64, discrete: bool) -> Result<[Column; 3]> {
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
