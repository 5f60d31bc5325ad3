//! The buffers of skewness, kurtosis, covariance and correlation.

use std::ptr::null_mut;

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, NO_COLUMN, Phase, Spans, tree_nodes};
use crate::kernels::{
    self, FrameStatisticsArgs, GroupStatisticsArgs, STATISTIC_FIELDS, StatisticInput,
    StatisticReducer,
};

/// The first `width` columns, `Float64` and never null, of those that
/// `kernels/compute/accumulators/statistics.h` lists for one variable or for a pair.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statistic {
    /// The variables or, if it merges, `width` such columns.
    pub inputs: Vec<usize>,
    pub merges: bool,
    pub paired: bool,
    pub width: usize,
}

impl Accumulator for Statistic {
    fn inputs(&self) -> Vec<usize> {
        self.inputs.clone()
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        let count = if self.merges { self.width } else { 1 + usize::from(self.paired) };
        let fits =
            inputs == vec![DataType::Float64; count] && self.width <= STATISTIC_FIELDS as usize;
        fits.then(|| vec![DataType::Float64; self.width])
    }

    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let alloc = |_| Column::alloc(stream, DataType::Float64, spans.count(), false);
        let outputs = (0..self.width).map(alloc).collect::<Result<Vec<_>>>()?;
        let reducer = StatisticReducer {
            paired: self.paired,
            input: match phase {
                Phase::Merge => StatisticInput::States,
                Phase::Update if self.merges => StatisticInput::Buffers,
                Phase::Update => StatisticInput::Values,
            },
            width: self.width as i32,
            inputs: std::array::from_fn(|at| inputs.get(at).map_or(NO_COLUMN, Column::view)),
            out: std::array::from_fn(|at| {
                outputs.get(at).map_or(null_mut(), |column| column.values().ptr_mut())
            }),
        };
        if let &Spans::Frames(framed) = spans {
            let tree = stream.alloc::<kernels::Statistic>(tree_nodes(framed.rows as usize))?;
            // SAFETY: each frame has a result, and the tree has the size that the header names.
            unsafe {
                stream.launch(FrameStatisticsArgs { reducer, framed, tree: tree.ptr_mut() })?
            };
        } else {
            let grouped = spans.in_order(stream)?;
            let spare = stream.alloc::<kernels::Statistic>(grouped.rows as usize)?;
            // SAFETY: each group has a result, and `spare` has room for each row.
            unsafe {
                stream.launch(GroupStatisticsArgs { reducer, grouped, spare: spare.ptr_mut() })?
            };
        }
        Ok(Begun::Done(outputs))
    }
}
