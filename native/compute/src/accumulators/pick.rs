//! Accumulators that pick one row, and give its values.

use std::rc::Rc;

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Folding, NO_COLUMN, Phase, Spans};
use crate::kernels::{Fold, FramePart};

pub type Min = Bound<false>;
pub type Max = Bound<true>;
pub type First = End<false>;
pub type Last = End<true>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bound<const GREATEST: bool> {
    pub input: usize,
}

impl<const GREATEST: bool> Accumulator for Bound<GREATEST> {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        Some(inputs.to_vec())
    }

    fn begin(
        &self,
        stream: &Stream,
        _: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let fold = if GREATEST { Fold::Max } else { Fold::Min };
        Ok(Folding::picking(stream, fold, inputs, spans.count())?.into())
    }
}

/// Two columns: the least or greatest `by`, and `input` of the last row that has it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extreme {
    pub by: usize,
    pub input: usize,
    pub greatest: bool,
}

impl Accumulator for Extreme {
    fn inputs(&self) -> Vec<usize> {
        vec![self.by, self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        Some(inputs.to_vec())
    }

    fn begin(
        &self,
        stream: &Stream,
        _: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let fold = if self.greatest { Fold::LastMax } else { Fold::LastMin };
        Ok(Folding::picking(stream, fold, inputs, spans.count())?.into())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End<const LAST: bool> {
    pub input: usize,
    pub ignore_nulls: bool,
}

impl<const LAST: bool> Accumulator for End<LAST> {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        Some(inputs.to_vec())
    }

    fn begin(
        &self,
        stream: &Stream,
        _: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let fold = if LAST { Fold::Last } else { Fold::First };
        let mut folding = Folding::picking(stream, fold, inputs, spans.count())?;
        if !self.ignore_nulls {
            folding.reducer.inputs[0] = NO_COLUMN;
        }
        Ok(folding.into())
    }

    fn across_chunks(&self) -> Option<(Rc<dyn Accumulator>, FramePart)> {
        let part = if LAST { FramePart::LastRow } else { FramePart::FirstRow };
        (!self.ignore_nulls).then(|| (Rc::new(Self { ignore_nulls: true, ..*self }) as _, part))
    }
}
