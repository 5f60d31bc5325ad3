//! What each reduction keeps while it is under way, and how that becomes its result.
//!
//! | Reduction | State |
//! |---|---|
//! | count | the count |
//! | sum of floats | the sum |
//! | other sums | the exact total in 128 bits and, if the input has 128, a column for what is above |
//! | min, max, first, last | the value |
//! | extreme | the value of `by`, and of the input |
//! | bits | the bits |
//! | statistic | its result |
//! | sketch | the words |
//! | collect, tally | Spark's buffer |
//! | moments | count, mean, m2 |
//! | bloom filter | the filter, null while it is empty |

use std::ptr::{null, null_mut};

use ferro_column::{Batch, Column, Indices};
use ferro_device::abi::{ColumnOut, ColumnView, Storage};
use ferro_device::{Error, Result, Stream};
use ferro_plan::{Collect, DataType, Overflow, Reduction, Sketch, Statistic};

use crate::kernels::{Fold, NarrowSumsArgs, Reducer};
use crate::{collect, sketch};

const EXACT_TOTAL: DataType = DataType::Decimal { precision: 38, scale: 0 };
/// Stands for no column. As the first input, it makes every row valid.
pub const NO_COLUMN: ColumnView =
    ColumnView { values: null(), valid: null(), storage: Storage::Int8 };
const NO_OUTPUT: ColumnOut =
    ColumnOut { values: null_mut(), valid: null_mut(), storage: Storage::Int8 };

/// The types of the columns that a reduction gives.
pub fn result_types(reduction: &Reduction, input: &[DataType]) -> Vec<DataType> {
    match *reduction {
        Reduction::Count { .. } | Reduction::BitOr { .. } | Reduction::BitXor { .. } => {
            vec![DataType::Int64]
        }
        Reduction::Extreme { by, input: column, .. } => vec![input[by], input[column]],
        Reduction::Sum { result, .. } => vec![result],
        Reduction::Min { input: column }
        | Reduction::Max { input: column }
        | Reduction::First { input: column, .. }
        | Reduction::Last { input: column, .. } => vec![input[column]],
        Reduction::Moments { .. } | Reduction::MergeMoments { .. } => vec![DataType::Float64; 3],
        Reduction::BloomFilter { .. } | Reduction::Collect(_) => vec![DataType::Binary],
        Reduction::Statistic(ref statistic) => vec![DataType::Float64; statistic.width],
        Reduction::Sketch(Sketch { estimator: Some(_), .. }) => vec![DataType::Int64],
        Reduction::Sketch(ref sketch) => vec![DataType::Int64; sketch::words(sketch)],
        Reduction::Tally(ref tally) => collect::tally_types(tally),
    }
}

/// The number of columns in a reduction's state.
pub fn state_columns(reduction: &Reduction, input: &[DataType]) -> usize {
    match *reduction {
        Reduction::Sum { input: column, .. } if input[column].width() == 16 => 2,
        Reduction::Sketch(ref sketch) => sketch::words(sketch),
        Reduction::Tally(_) => 1,
        _ => result_types(reduction, input).len(),
    }
}

/// Whether a state is too large to have one for each row's frame.
pub fn needs_whole_partition(reduction: &Reduction) -> bool {
    matches!(reduction, Reduction::Sketch(_) | Reduction::Collect(_) | Reduction::Tally(_))
}

/// The columns that a reduction reads.
pub fn inputs(reduction: &Reduction, batch: &Batch) -> Vec<Column> {
    let columns = match *reduction {
        Reduction::Count { input } => input.into_iter().collect(),
        Reduction::MergeMoments { count, mean, m2 } => vec![count, mean, m2],
        Reduction::Extreme { by, input, .. } => vec![by, input],
        Reduction::Statistic(Statistic { ref inputs, .. })
        | Reduction::Sketch(Sketch { ref inputs, .. }) => inputs.clone(),
        Reduction::Tally(ref tally) => [tally.input].into_iter().chain(tally.frequency).collect(),
        Reduction::Sum { input, .. }
        | Reduction::Min { input }
        | Reduction::Max { input }
        | Reduction::First { input, .. }
        | Reduction::Last { input, .. }
        | Reduction::Moments { input }
        | Reduction::BitOr { input }
        | Reduction::BitXor { input }
        | Reduction::Collect(Collect { input, .. })
        | Reduction::BloomFilter { input, .. } => vec![input],
    };
    batch.project(columns).into_columns()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// From rows to states.
    Update,
    /// From states to fewer states.
    Merge,
}

/// A reduction that is ready for a kernel to run.
pub struct Folding {
    pub reducer: Reducer,
    inputs: Vec<Column>,
    outputs: Vec<Column>,
}

impl Folding {
    /// Allocates `results` rows of output.
    pub fn new(
        stream: &Stream,
        reduction: &Reduction,
        phase: Phase,
        inputs: Vec<Column>,
        results: usize,
    ) -> Result<Self> {
        let alloc = |data_type, nullable| Column::alloc(stream, data_type, results, nullable);
        let mut views = [NO_COLUMN; 3];
        views.iter_mut().zip(&inputs).for_each(|(view, column)| *view = column.view());
        let all_doubles = inputs.iter().all(|column| column.data_type() == DataType::Float64);
        let merging = phase == Phase::Merge;
        let (fold, outputs) = match *reduction {
            Reduction::Count { .. } if merging => {
                (Fold::SumCounts, vec![alloc(DataType::Int64, false)?])
            }
            Reduction::Count { .. } => (Fold::Count, vec![alloc(DataType::Int64, false)?]),
            Reduction::Sum { .. } if all_doubles => {
                (Fold::FloatSum, vec![alloc(DataType::Float64, true)?])
            }
            Reduction::Sum { .. } => {
                let input = inputs[0].data_type();
                assert!(!input.is_float() && !input.is_bytes(), "cannot sum a {input:?}");
                let mut outputs = vec![alloc(EXACT_TOTAL, true)?];
                if inputs.len() == 2 || (!merging && input.width() == 16) {
                    outputs.push(alloc(DataType::Int64, false)?);
                }
                (Fold::ExactSum, outputs)
            }
            Reduction::Min { .. } => (Fold::Min, vec![alloc(DataType::Int32, false)?]),
            Reduction::Max { .. } => (Fold::Max, vec![alloc(DataType::Int32, false)?]),
            Reduction::Extreme { greatest, .. } => {
                let fold = if greatest { Fold::LastMax } else { Fold::LastMin };
                (fold, vec![alloc(DataType::Int32, false)?])
            }
            Reduction::BitOr { .. } | Reduction::BitXor { .. } => {
                assert_eq!(inputs[0].data_type(), DataType::Int64);
                let is_or = matches!(reduction, Reduction::BitOr { .. });
                (
                    if is_or { Fold::BitOr } else { Fold::BitXor },
                    vec![alloc(DataType::Int64, true)?],
                )
            }
            Reduction::First { ignore_nulls, .. } | Reduction::Last { ignore_nulls, .. } => {
                if !ignore_nulls {
                    views[0] = NO_COLUMN;
                }
                let first = matches!(reduction, Reduction::First { .. });
                (if first { Fold::First } else { Fold::Last }, vec![alloc(DataType::Int32, false)?])
            }
            Reduction::Moments { .. } | Reduction::MergeMoments { .. } => {
                assert!(all_doubles, "moments are of doubles");
                let outputs =
                    (0..3).map(|_| alloc(DataType::Float64, false)).collect::<Result<_>>()?;
                (if inputs.len() == 1 { Fold::Moments } else { Fold::MergeMoments }, outputs)
            }
            Reduction::BloomFilter { .. } => {
                return Err(Error::Invalid("a bloom filter cannot have keys or a window".into()));
            }
            Reduction::Statistic(_)
            | Reduction::Sketch(_)
            | Reduction::Collect(_)
            | Reduction::Tally(_) => {
                return Err(Error::Invalid("this reduction cannot have a window frame".into()));
            }
        };
        let mut out = [NO_OUTPUT; 3];
        out.iter_mut().zip(&outputs).for_each(|(out, column)| *out = column.out());
        Ok(Self { reducer: Reducer { fold, inputs: views, out }, inputs, outputs })
    }

    /// The state columns.
    ///
    /// # Safety
    /// A kernel must have been launched with `self.reducer`, for every row of the output.
    pub unsafe fn into_state(self, stream: &Stream) -> Result<Vec<Column>> {
        use Fold::{First, Last, LastMax, LastMin, Max, Min};
        if !matches!(self.reducer.fold, Min | Max | LastMin | LastMax | First | Last) {
            return Ok(self.outputs);
        }
        let input = Batch::new(self.inputs[0].rows(), self.inputs);
        // SAFETY: the kernel wrote rows of the input, or -1.
        let picked = unsafe { Indices::with_nulls(self.outputs[0].values().clone(), input.rows()) };
        Ok(input.gather(stream, &picked)?.into_columns())
    }
}

/// A reduction's result, from its state.
pub fn finish(stream: &Stream, reduction: &Reduction, state: Vec<Column>) -> Result<Vec<Column>> {
    Ok(match *reduction {
        Reduction::Sum { result, overflow, .. } if result != DataType::Float64 => {
            vec![narrow(stream, &state, result, overflow)?]
        }
        Reduction::BloomFilter { null_if_empty: false, .. } => {
            vec![
                Column::new(DataType::Binary, state[0].values().clone(), None)
                    .with_heaps_of(&state[0]),
            ]
        }
        Reduction::Sketch(Sketch { estimator: Some(ref estimator), precision, .. }) => {
            vec![sketch::estimate(stream, estimator, precision, state)?]
        }
        Reduction::Collect(Collect { as_array: true, .. }) => {
            vec![collect::arrays(stream, &state[0])?]
        }
        Reduction::Tally(ref tally) => collect::summarize(stream, tally, &state[0])?,
        _ => state,
    })
}

fn narrow(
    stream: &Stream,
    total: &[Column],
    result: DataType,
    overflow: Overflow,
) -> Result<Column> {
    let (least, most) = match result {
        DataType::Int64 => (i64::MIN.into(), i64::MAX.into()),
        DataType::Decimal { precision, .. } => {
            let most = 10_i128.pow(precision.into()) - 1;
            (-most, most)
        }
        _ => return Err(Error::Invalid(format!("a sum cannot be a {result:?}"))),
    };
    assert_eq!(total[0].data_type(), EXACT_TOTAL);
    let rows = total[0].rows();
    let out = Column::alloc(stream, result, rows, true)?;
    let raise = overflow == Overflow::Raise;
    let overflowed = if raise { stream.filled::<u8>(1, 0)? } else { stream.alloc::<u8>(1)? };
    // SAFETY: the columns have `rows` values, of the storages that the header names.
    unsafe {
        stream.launch(NarrowSumsArgs {
            low: total[0].view(),
            high: total.get(1).map_or(null(), |high| high.values().ptr()),
            rows: rows as i32,
            least,
            most,
            wrap: overflow == Overflow::Wrap,
            out: out.out(),
            overflowed: overflowed.ptr_mut(),
        })?;
    }
    if raise && stream.read::<u8>(&overflowed, 0)? != 0 {
        return Err(Error::SumOverflow);
    }
    Ok(out)
}
