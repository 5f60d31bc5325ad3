use std::ptr::{null, null_mut};

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::DataType;
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Folding, Phase, Spans};
use crate::kernels::{Fold, NarrowSumsArgs};

const EXACT_TOTAL: DataType = DataType::Decimal { precision: 38, scale: 0 };

/// Null if there is no value. Integers give `Int64`, `Float64` gives `Float64`, and decimals give any
/// decimal of the same scale. Only the exact total is checked for overflow.
///
/// The state of an exact sum is its total in 128 bits and, if the input has 128, a column for what is
/// above.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sum {
    pub input: usize,
    pub result: DataType,
    pub overflow: Overflow,
}

/// What an exact sum does when its total does not fit the result type.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    Wrap,
    Null,
    /// Null too, and a second result says that this is why.
    Flag,
}

impl Accumulator for Sum {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        match (inputs[0], self.result) {
            (DataType::Float64, DataType::Float64) => Some(vec![self.result]),
            (input, DataType::Int64 | DataType::Decimal { .. })
                if !input.is_float() && !input.is_bytes() =>
            {
                let flag = (self.overflow == Overflow::Flag).then_some(DataType::Boolean);
                Some([self.result].into_iter().chain(flag).collect())
            }
            _ => None,
        }
    }

    fn state_width(&self, inputs: &[DataType]) -> Option<usize> {
        Some(if inputs[0].width() == 16 { 2 } else { 1 })
    }

    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let is_wide =
            inputs.len() == 2 || (phase == Phase::Update && inputs[0].data_type().width() == 16);
        let (fold, outputs): (_, &[_]) = match self.result {
            DataType::Float64 => (Fold::FloatSum, &[(DataType::Float64, true)]),
            _ if is_wide => (Fold::ExactSum, &[(EXACT_TOTAL, true), (DataType::Int64, false)]),
            _ => (Fold::ExactSum, &[(EXACT_TOTAL, true)]),
        };
        Ok(Folding::new(stream, fold, inputs, outputs, spans.count())?.into())
    }

    fn finish(&self, stream: &Stream, total: Vec<Column>) -> Result<Vec<Column>> {
        let (least, most) = match self.result {
            DataType::Float64 => return Ok(total),
            DataType::Decimal { precision, .. } => {
                let most = 10_i128.pow(precision.into()) - 1;
                (-most, most)
            }
            _ => (i64::MIN.into(), i64::MAX.into()),
        };
        assert_eq!(total[0].data_type(), EXACT_TOTAL);
        let rows = total[0].rows();
        let out = Column::alloc(stream, self.result, rows, true)?;
        let flags = || Column::alloc(stream, DataType::Boolean, rows, false);
        let flags = (self.overflow == Overflow::Flag).then(flags).transpose()?;
        // SAFETY: the columns have `rows` values, of the storages that the header names.
        unsafe {
            stream.launch(NarrowSumsArgs {
                low: total[0].view(),
                high: total.get(1).map_or(null(), |high| high.values().ptr()),
                rows: rows as i32,
                least,
                most,
                wrap: self.overflow == Overflow::Wrap,
                out: out.out(),
                overflowed: flags.as_ref().map_or(null_mut(), |flags| flags.values().ptr_mut()),
            })?;
        }
        Ok([out].into_iter().chain(flags).collect())
    }
}
