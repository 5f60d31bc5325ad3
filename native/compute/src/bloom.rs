//! Building Spark's bloom filters.

use ferro_column::Column;
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, Scalar};

use crate::kernels::FillBloomFilterArgs;

const VERSION: u32 = 2;
const SEED: u32 = 0;

/// One row: the filter of an `Int64` column, or the union of a column of filters. If no bit is set
/// the row is null, but its value is still the empty filter.
pub fn bloom_filter(stream: &Stream, input: &Column, words: usize, hashes: u32) -> Result<Column> {
    assert!(words > 0 && matches!(input.data_type(), DataType::Int64 | DataType::Binary));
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
