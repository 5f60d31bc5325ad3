//! Lists and sets. A state is Spark's own buffer, which each step takes apart into [`Elements`].

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use super::elements::{Elements, reads};
use crate::aggregate::{Accumulator, Begun, Phase, Spans};
use crate::kernels::{BufferKind, UnwrapListsArgs};

/// Spark's buffer of the values, in their order. Never null.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collect {
    /// Values of the type `element` or, if it merges, buffers.
    pub input: usize,
    pub merges: bool,
    pub element: DataType,
    /// Keeps only the first of equal values. As in Spark's sets, no NaN equals another.
    pub distinct: bool,
    /// The result is the array of the values instead.
    pub as_array: bool,
}

impl Accumulator for Collect {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        reads(inputs[0], self.merges, self.element).then(|| vec![DataType::Binary])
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
        let mut elements = if self.merges || phase == Phase::Merge {
            Elements::of_buffers(stream, ids, &inputs[0], BufferKind::List, self.element)?
        } else {
            Elements::of_rows(stream, ids, inputs)?
        };
        if self.distinct {
            elements = elements.distinct(stream)?;
        }
        Ok(Begun::Done(vec![elements.into_buffers(stream, BufferKind::List)?]))
    }

    fn finish(&self, stream: &Stream, state: Vec<Column>) -> Result<Vec<Column>> {
        Ok(if self.as_array { vec![arrays(stream, &state[0])?] } else { state })
    }
}

/// The array in each buffer.
fn arrays(stream: &Stream, buffers: &Column) -> Result<Column> {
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
