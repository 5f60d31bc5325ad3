use ferro_column::Column;
use ferro_device::{Error, Result, Stream};
use ferro_plan::{DataType, Scalar};
use serde::Deserialize;

use crate::aggregate::{Accumulator, Begun, Phase, Spans};
use crate::kernels::FillBloomFilterArgs;

const VERSION: u32 = 2;
const SEED: u32 = 0;

/// Spark's serialized bloom filter of `words` 64-bit words: of the values of an `Int64` column, or the
/// union of a `Binary` column of such filters. Only without keys.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BloomFilter {
    pub input: usize,
    pub words: usize,
    pub hashes: u32,
    pub null_if_empty: bool,
}

impl Accumulator for BloomFilter {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        let fits = self.words > 0 && matches!(inputs, [DataType::Int64 | DataType::Binary]);
        fits.then(|| vec![DataType::Binary])
    }

    fn begin(
        &self,
        stream: &Stream,
        _: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        if spans.ids()?.source_rows() != 1 {
            return Err(Error::Internal("a bloom filter cannot have keys".into()));
        }
        Ok(Begun::Done(vec![fill(stream, &inputs[0], self.words, self.hashes)?]))
    }

    fn finish(&self, _: &Stream, state: Vec<Column>) -> Result<Vec<Column>> {
        let never_null =
            Column::new(DataType::Binary, state[0].values().clone(), None).with_heaps_of(&state[0]);
        Ok(if self.null_if_empty { state } else { vec![never_null] })
    }
}

/// One row: the filter of an `Int64` column, or the union of a column of filters. If no bit is set
/// the row is null, but its value is still the empty filter.
fn fill(stream: &Stream, input: &Column, words: usize, hashes: u32) -> Result<Column> {
    let mut empty = [VERSION, hashes, SEED, words as u32].map(u32::to_be_bytes).concat();
    empty.resize(empty.len() + 8 * words, 0);
    let filter = Column::repeat(stream, DataType::Binary, &Scalar::Bytes(empty), 1)?;
    let any = stream.filled::<u8>(1, 0)?;
    // SAFETY: the column's one heap is the new filter, a whole buffer of `words` words.
    unsafe {
        stream.launch(FillBloomFilterArgs {
            input: input.view(),
            rows: input.rows() as i32,
            hashes: hashes as i32,
            words: words as i64,
            filter: filter.heaps()[0].ptr_mut(),
            any: any.ptr_mut(),
        })?;
    }
    Ok(Column::new(DataType::Binary, filter.values().clone(), Some(any)).with_heaps_of(&filter))
}
