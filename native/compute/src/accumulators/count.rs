use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Folding, Phase, Spans};
use crate::kernels::Fold;

/// Values that are not null, or rows if there is no input. Never null.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Count {
    pub input: Option<usize>,
}

impl Accumulator for Count {
    fn inputs(&self) -> Vec<usize> {
        self.input.into_iter().collect()
    }

    fn result_types(&self, _: &[DataType]) -> Option<Vec<DataType>> {
        Some(vec![DataType::Int64])
    }

    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let fold = if phase == Phase::Merge { Fold::SumCounts } else { Fold::Count };
        Ok(Folding::new(stream, fold, inputs, &[(DataType::Int64, false)], spans.count())?.into())
    }
}
