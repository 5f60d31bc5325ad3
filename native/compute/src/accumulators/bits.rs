use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Folding, Phase, Spans};
use crate::kernels::Fold;

pub type BitOr = Bits<false>;
pub type BitXor = Bits<true>;

/// Of an `Int64` column. Null if there is no value.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bits<const EXCLUSIVE: bool> {
    pub input: usize,
}

impl<const EXCLUSIVE: bool> Accumulator for Bits<EXCLUSIVE> {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        (inputs == [DataType::Int64]).then(|| inputs.to_vec())
    }

    fn begin(
        &self,
        stream: &Stream,
        _: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let fold = if EXCLUSIVE { Fold::BitXor } else { Fold::BitOr };
        Ok(Folding::new(stream, fold, inputs, &[(DataType::Int64, true)], spans.count())?.into())
    }
}
