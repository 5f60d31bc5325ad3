//! Spark's HyperLogLog++ sketch, for `approx_count_distinct`.

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, Estimator, Sketch};

use crate::kernels::{EstimateSketchesArgs, FillSketchesArgs, REGISTERS_PER_WORD};
use crate::reduce::Phase;

pub fn words(sketch: &Sketch) -> usize {
    words_at(sketch.precision)
}

fn words_at(precision: u32) -> usize {
    assert!((4..=18).contains(&precision), "Spark has no tables for a precision of {precision}");
    (1 << precision) / REGISTERS_PER_WORD as usize + 1
}

/// The words of each group's sketch.
pub fn fill(
    stream: &Stream,
    sketch: &Sketch,
    phase: Phase,
    inputs: Vec<Column>,
    ids: &Indices,
) -> Result<Vec<Column>> {
    let (words, groups) = (words(sketch), ids.source_rows());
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

pub fn estimate(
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
