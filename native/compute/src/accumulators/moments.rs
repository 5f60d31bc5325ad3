use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Folding, Phase, Spans};
use crate::kernels::Fold;

/// Three `Float64` columns, never null: count, mean and sum of squared deviations.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moments {
    /// One `Float64` column of values or, but not in a window, three such columns to merge.
    pub inputs: Vec<usize>,
}

impl Accumulator for Moments {
    fn inputs(&self) -> Vec<usize> {
        self.inputs.clone()
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        let three = vec![DataType::Float64; 3];
        (inputs == three || inputs == &three[..1]).then_some(three)
    }

    fn begin(
        &self,
        stream: &Stream,
        _: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let fold = if inputs.len() == 1 { Fold::Moments } else { Fold::MergeMoments };
        Ok(Folding::new(stream, fold, inputs, &[(DataType::Float64, false); 3], spans.count())?
            .into())
    }
}
