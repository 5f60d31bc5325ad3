//! The buffers of skewness, kurtosis, covariance and correlation.

use std::ptr::null_mut;

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;

use crate::frames::tree_nodes;
use crate::kernels::{
    FrameStatisticsArgs, FramedRows, GroupStatisticsArgs, GroupedRows, STATISTIC_FIELDS, Statistic,
    StatisticInput, StatisticReducer,
};
use crate::reduce::{NO_COLUMN, Phase};

/// A statistic that is ready for a kernel to run.
pub struct Statistics {
    reducer: StatisticReducer,
    _inputs: Vec<Column>,
    outputs: Vec<Column>,
}

impl Statistics {
    /// Allocates `results` rows of output.
    pub fn new(
        stream: &Stream,
        statistic: &ferro_plan::Statistic,
        phase: Phase,
        inputs: Vec<Column>,
        results: usize,
    ) -> Result<Self> {
        let &ferro_plan::Statistic { merges, paired, width, .. } = statistic;
        let (input, expected) = match phase {
            Phase::Merge => (StatisticInput::States, width),
            Phase::Update if merges => (StatisticInput::Buffers, width),
            Phase::Update => (StatisticInput::Values, 1 + usize::from(paired)),
        };
        assert!(inputs.len() == expected && width <= STATISTIC_FIELDS as usize);
        assert!(inputs.iter().all(|column| column.data_type() == DataType::Float64));
        let alloc = |_| Column::alloc(stream, DataType::Float64, results, false);
        let outputs = (0..width).map(alloc).collect::<Result<Vec<_>>>()?;
        let reducer = StatisticReducer {
            paired,
            input,
            width: width as i32,
            inputs: std::array::from_fn(|at| inputs.get(at).map_or(NO_COLUMN, Column::view)),
            out: std::array::from_fn(|at| {
                outputs.get(at).map_or(null_mut(), |column| column.values().ptr_mut())
            }),
        };
        Ok(Self { reducer, _inputs: inputs, outputs })
    }

    /// # Safety
    /// The rows must be those of the inputs, and there must be a result for each group.
    pub unsafe fn of_groups(self, stream: &Stream, grouped: GroupedRows) -> Result<Vec<Column>> {
        let spare = stream.alloc::<Statistic>(grouped.rows as usize)?;
        let args = GroupStatisticsArgs { reducer: self.reducer, grouped, spare: spare.ptr_mut() };
        // SAFETY: the caller vouches for the groups, and `spare` has room for each row.
        unsafe { stream.launch(args)? };
        Ok(self.outputs)
    }

    /// # Safety
    /// The rows must be those of the inputs, and there must be a result for each frame.
    pub unsafe fn of_frames(self, stream: &Stream, framed: FramedRows) -> Result<Vec<Column>> {
        let tree = stream.alloc::<Statistic>(tree_nodes(framed.rows as usize))?;
        let args = FrameStatisticsArgs { reducer: self.reducer, framed, tree: tree.ptr_mut() };
        // SAFETY: the caller vouches for the frames, and the tree has the size that the header names.
        unsafe { stream.launch(args)? };
        Ok(self.outputs)
    }
}
