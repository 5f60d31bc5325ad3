//! Spark's HyperLogLog++ sketch, for `approx_count_distinct`.

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Phase, Spans};
use crate::kernels::{EstimateSketchesArgs, FillSketchesArgs, REGISTERS_PER_WORD};

/// Spark's HyperLogLog++ sketch: an `Int64` column for each of its words.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sketch {
    /// One column of hashes or, if it merges, the words.
    pub inputs: Vec<usize>,
    pub merges: bool,
    pub precision: u32,
    /// If given, the result is the estimate instead.
    pub estimator: Option<Estimator>,
}

/// Spark's tables for a sketch's precision.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estimator {
    pub threshold: f64,
    pub raw_estimates: Vec<f64>,
    pub biases: Vec<f64>,
}

impl Accumulator for Sketch {
    fn inputs(&self) -> Vec<usize> {
        self.inputs.clone()
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        let words = (4..=18).contains(&self.precision).then(|| words_at(self.precision))?;
        let fits = inputs == vec![DataType::Int64; if self.merges { words } else { 1 }];
        fits.then(|| vec![DataType::Int64; if self.estimator.is_some() { 1 } else { words }])
    }

    fn state_width(&self, _: &[DataType]) -> Option<usize> {
        Some(words_at(self.precision))
    }

    fn state_bytes(&self) -> usize {
        words_at(self.precision) * size_of::<u64>()
    }

    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        fill(stream, self, phase, inputs, spans.ids()?).map(Begun::Done)
    }

    fn finish(&self, stream: &Stream, state: Vec<Column>) -> Result<Vec<Column>> {
        let Some(estimator) = &self.estimator else { return Ok(state) };
        Ok(vec![estimate(stream, estimator, self.precision, state)?])
    }
}

fn words_at(precision: u32) -> usize {
    (1 << precision) / REGISTERS_PER_WORD as usize + 1
}

/// The words of each group's sketch.
fn fill(
    stream: &Stream,
    sketch: &Sketch,
    phase: Phase,
    inputs: Vec<Column>,
    ids: &Indices,
) -> Result<Vec<Column>> {
    let (words, groups) = (words_at(sketch.precision), ids.source_rows());
    let of_sketches = sketch.merges || phase == Phase::Merge;
    let input = Batch::new(ids.len(), inputs);
    assert_eq!(input.types(), vec![DataType::Int64; if of_sketches { words } else { 1 }]);
    let (table, sketches) = (input.table(stream)?, stream.filled::<u64>(words * groups, 0)?);
    // SAFETY: the input was just checked, and there are zeroed words for each id.
    unsafe {
        stream.launch(FillSketchesArgs {
            input: table.view(),
            of_sketches,
            ids: ids.ptr(),
            rows: ids.len() as i32,
            groups: groups as i32,
            precision: sketch.precision as i32,
            sketches: sketches.ptr_mut(),
        })?;
    }
    let all = Column::new(DataType::Int64, sketches, None);
    Ok((0..words).map(|word| all.slice(word * groups..(word + 1) * groups)).collect())
}

fn estimate(
    stream: &Stream,
    estimator: &Estimator,
    precision: u32,
    words: Vec<Column>,
) -> Result<Column> {
    let (rows, points) = (words[0].rows(), estimator.biases.len());
    assert_eq!((words.len(), estimator.raw_estimates.len()), (words_at(precision), points));
    let table = Batch::new(rows, words).table(stream)?;
    let raw_estimates = stream.upload(&estimator.raw_estimates)?;
    let biases = stream.upload(&estimator.biases)?;
    let estimates = Column::alloc(stream, DataType::Int64, rows, false)?;
    // SAFETY: the numbers of words and of points were just checked, and each row has an estimate.
    unsafe {
        stream.launch(EstimateSketchesArgs {
            sketches: table.view(),
            rows: rows as i32,
            precision: precision as i32,
            threshold: estimator.threshold,
            raw_estimates: raw_estimates.ptr(),
            biases: biases.ptr(),
            points: points as i32,
            estimates: estimates.values().ptr_mut(),
        })?;
    }
    Ok(estimates)
}
