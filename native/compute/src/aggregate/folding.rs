//! The small reductions that `kernels/compute/aggregate/reduce.h` lists, which share their kernels.

use std::ptr::{null, null_mut};

use ferro_column::{Batch, Column, Indices};
use ferro_device::abi::{ColumnOut, ColumnView, Storage};
use ferro_device::{Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{FAN_OUT, Fold, Reducer};

/// Stands for no column. As the first input, it makes every row valid.
pub const NO_COLUMN: ColumnView =
    ColumnView { values: null(), valid: null(), storage: Storage::Int8 };
const NO_OUTPUT: ColumnOut =
    ColumnOut { values: null_mut(), valid: null_mut(), storage: Storage::Int8 };

/// A fold that is ready for a kernel to run.
pub struct Folding {
    pub reducer: Reducer,
    inputs: Vec<Column>,
    outputs: Vec<Column>,
    picks: bool,
}

impl Folding {
    /// Allocates `results` rows of each output, which is a type and whether it may be null.
    pub fn new(
        stream: &Stream,
        fold: Fold,
        inputs: Vec<Column>,
        outputs: &[(DataType, bool)],
        results: usize,
    ) -> Result<Self> {
        let alloc = |&(data_type, nullable)| Column::alloc(stream, data_type, results, nullable);
        let outputs: Vec<_> = outputs.iter().map(alloc).collect::<Result<_>>()?;
        let reducer = Reducer {
            fold,
            inputs: std::array::from_fn(|at| inputs.get(at).map_or(NO_COLUMN, Column::view)),
            out: std::array::from_fn(|at| outputs.get(at).map_or(NO_OUTPUT, Column::out)),
        };
        Ok(Self { reducer, inputs, outputs, picks: false })
    }

    /// For a fold that picks a row. The state is that row of the inputs.
    pub fn picking(
        stream: &Stream,
        fold: Fold,
        inputs: Vec<Column>,
        results: usize,
    ) -> Result<Self> {
        let folding = Self::new(stream, fold, inputs, &[(DataType::Int32, false)], results)?;
        Ok(Self { picks: true, ..folding })
    }

    /// The state columns.
    ///
    /// # Safety
    /// A kernel must have been launched with `self.reducer`, for every row of the output.
    pub unsafe fn into_state(self, stream: &Stream) -> Result<Vec<Column>> {
        if !self.picks {
            return Ok(self.outputs);
        }
        let input = Batch::new(self.inputs[0].rows(), self.inputs);
        // SAFETY: the kernel wrote rows of the input, or -1.
        let picked = unsafe { Indices::with_nulls(self.outputs[0].values().clone(), input.rows()) };
        Ok(input.gather(stream, &picked)?.into_columns())
    }
}

/// The size of the tree through which frames over so many rows are reduced.
pub fn tree_nodes(rows: usize) -> usize {
    rows / (FAN_OUT as usize - 1)
}
