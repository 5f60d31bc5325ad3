//! Percentiles and the mode. A state is Spark's own buffer, which each step takes apart into
//! [`Elements`].

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, SortKey};
use serde::Deserialize;

use super::elements::{COUNT, Elements, VALUE, reads};
use super::ranked::Ranked;
use crate::aggregate::{Accumulator, Begun, Phase, Spans};
use crate::kernels::BufferKind;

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
    let ranked = |order: &[SortKey]| Ranked::of_buffers(stream, buffers, tally.element, order);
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
