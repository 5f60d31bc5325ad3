//! What a stripe's footer and statistics say of a column.

use std::rc::Rc;

use ferro_column::{Batch, Column};
use ferro_compute::accumulators::{Max, Min, Overflow, Sum};
use ferro_compute::{Accumulator, Aggregation};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, Scalar};

use crate::orc::messages::Encoding;

/// ORC keeps only the first KiB of a bound, so a longer one is cut well after that.
const BOUND_BYTES: usize = 2048;

pub struct Summary {
    pub encoding: Encoding,
    pub values: usize,
    pub has_null: bool,
    /// The least, the greatest and the sum. That of strings is their size.
    pub totals: [Scalar; 3],
}

impl Summary {
    /// The encoding, the dictionary's size, the values and whether one is null. Then each total as its size
    /// and its bytes: a big-endian integer of 16 bytes, a double, or text. Null has the size -1.
    pub fn encode(&self) -> Vec<u8> {
        let Encoding { kind, dictionary_size } = self.encoding;
        let numbers =
            [kind.into(), dictionary_size.into(), self.values as i64, self.has_null.into()];
        let mut all: Vec<_> = numbers.into_iter().flat_map(i64::to_le_bytes).collect();
        for total in &self.totals {
            let bytes = match total {
                Scalar::Null => None,
                Scalar::Int(number) => Some(number.to_be_bytes().to_vec()),
                Scalar::Float(number) => Some(number.to_be_bytes().to_vec()),
                Scalar::Bytes(text) => Some(text[..text.len().min(BOUND_BYTES)].to_vec()),
            };
            all.extend(bytes.as_ref().map_or(-1, |it| it.len() as i64).to_le_bytes());
            all.extend(bytes.unwrap_or_default());
        }
        all
    }
}

/// Of some values, none of which is null. `summed` is what is added up in their place.
pub fn totals(stream: &Stream, values: &Column, summed: Option<Column>) -> Result<[Scalar; 3]> {
    if values.rows() == 0 {
        return Ok([const { Scalar::Null }; 3]);
    }
    let mut reductions: Vec<Rc<dyn Accumulator>> =
        vec![Rc::new(Min { input: 0 }), Rc::new(Max { input: 0 })];
    if let Some(summed) = &summed {
        let result = match summed.data_type() {
            DataType::Decimal { scale, .. } => DataType::Decimal { precision: 38, scale },
            DataType::Float64 => DataType::Float64,
            _ => DataType::Int64,
        };
        reductions.push(Rc::new(Sum { input: 1, result, overflow: Overflow::Null }));
    }
    let rows = Batch::new(values.rows(), [values.clone()].into_iter().chain(summed).collect());
    let all = Aggregation::new(&rows.types(), &[], reductions)?;
    let mut found = all.of(stream, &rows)?.to_rows(stream)?.concat().into_iter();
    Ok([(); 3].map(|()| found.next().unwrap_or(Scalar::Null)))
}
