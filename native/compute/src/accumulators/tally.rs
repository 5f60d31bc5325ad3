//! Percentiles and the mode. A state is Spark's own buffer, which each step takes apart into
//! [`Elements`].

use ferro_column::{Batch, Column, Indices, prefix_sum};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, SortKey};
use serde::Deserialize;

use super::elements::{COUNT, Elements, Grouped, VALUE, reads};
use crate::aggregate::{Accumulator, Begun, Phase, Spans};
use crate::kernels::{BufferKind, FindPercentilesArgs};

/// How often each value occurs.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    /// Values of the type `element` or, if it merges, buffers.
    pub input: usize,
    pub merges: bool,
    pub element: DataType,
    /// An `Int64` column that says how often a row counts. It is positive where there is a value.
    pub frequency: Option<usize>,
    pub result: TallyResult,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TallyResult {
    /// Spark's buffer. Never null.
    Buffer,
    /// For each fraction: the sum of the counts, and the two values between which it lies. With
    /// `discrete`, both are the first value at which the share of the counts reaches it.
    Percentiles { fractions: Vec<f64>, discrete: bool, descending: bool },
    /// The most frequent value. Of several, the first in this order.
    Mode { descending: bool },
}

impl Accumulator for Tally {
    fn inputs(&self) -> Vec<usize> {
        [self.input].into_iter().chain(self.frequency).collect()
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        let fits = reads(inputs[0], self.merges, self.element)
            && matches!(inputs[1..], [] | [DataType::Int64]);
        fits.then(|| match &self.result {
            TallyResult::Buffer => vec![DataType::Binary],
            TallyResult::Percentiles { fractions, .. } => {
                [DataType::Int64, self.element, self.element].repeat(fractions.len())
            }
            TallyResult::Mode { .. } => vec![self.element],
        })
    }

    fn state_width(&self, _: &[DataType]) -> Option<usize> {
        Some(1)
    }

    fn grows(&self) -> bool {
        true
    }

    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let ids = spans.ids()?;
        let elements = if self.merges || phase == Phase::Merge {
            Elements::of_buffers(stream, ids, &inputs[0], BufferKind::Tally, self.element)?
        } else {
            Elements::of_rows(stream, ids, inputs)?
        };
        Ok(Begun::Done(vec![elements.tallied(stream)?.into_buffers(stream, BufferKind::Tally)?]))
    }

    fn finish(&self, stream: &Stream, state: Vec<Column>) -> Result<Vec<Column>> {
        summarize(stream, self, &state[0])
    }
}

/// The result of each buffer.
fn summarize(stream: &Stream, tally: &Tally, buffers: &Column) -> Result<Vec<Column>> {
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
