//! Sort keys as kernels see them. Each is cut down to the bits in which its values differ, so that
//! several fit in a word.

use ferro_column::{Batch, Table};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::SortKey;

use crate::kernels::{Direction, KeyExtent, KeyField, MeasureKeysArgs};

/// What CUB needs for its histograms and merge partitions, beside copies of the data.
pub const SORT_OVERHEAD_BYTES: usize = 256 << 10;
const WORD_BITS: i32 = 64;
/// Of text, beyond what all of it starts with.
const CODED_BYTES: i64 = 7;

/// The fields of each word, from the first key on.
pub struct Packing {
    pub words: Vec<Vec<KeyField>>,
    /// Whether rows with equal words are equal. If not, there is one word.
    pub is_exact: bool,
}

impl Packing {
    /// Waits for the extents of the keys, which are the table's columns.
    pub fn measured(stream: &Stream, table: &Table, keys: &[SortKey]) -> Result<Self> {
        let extents = stream.upload(&vec![[i64::MAX, i64::MIN, i64::MAX, 0]; keys.len()])?;
        let rows = table.batch().rows() as i32;
        // SAFETY: there is an extent for each column, as the header wants it.
        unsafe {
            stream.launch(MeasureKeysArgs {
                keys: table.view(),
                rows,
                extents: extents.ptr_mut(),
            })?
        };
        let extent = |[least, most, shared_bytes, most_bytes]: [i64; 4]| KeyExtent {
            least,
            most,
            shared_bytes,
            most_bytes,
        };
        Ok(Self::of(table.batch(), keys, stream.download(&extents)?.into_iter().map(extent)))
    }

    /// For keys that may have any value.
    pub fn unmeasured(table: &Table, keys: &[SortKey]) -> Self {
        let any =
            KeyExtent { least: i64::MIN, most: i64::MAX, shared_bytes: 0, most_bytes: i64::MAX };
        Self::of(table.batch(), keys, [any].into_iter())
    }

    fn of(columns: &Batch, keys: &[SortKey], extents: impl Iterator<Item = KeyExtent>) -> Self {
        let (mut fields, mut exact_keys) = (Vec::new(), 0);
        for (at, KeyExtent { least, most, shared_bytes, most_bytes }) in extents.enumerate() {
            let data_type = columns.column(at).data_type();
            let (least, most) =
                if data_type.is_bytes() { (i64::MIN, i64::MAX) } else { (least, most.max(least)) };
            let bits = WORD_BITS - most.abs_diff(least).leading_zeros() as i32;
            let field = KeyField {
                column: at as i32,
                direction: direction(&keys[at]),
                is_null_flag: false,
                shared_bytes,
                least,
                most,
                bits,
                dropped_bits: 0,
            };
            if columns.column(at).valid().is_some() {
                fields.push(KeyField { is_null_flag: true, bits: 1, ..field });
            }
            fields.extend((bits > 0).then_some(field));
            let is_exact = if data_type.is_bytes() {
                most_bytes - shared_bytes <= CODED_BYTES
            } else {
                data_type.width() <= 8 || (least > i64::MIN && most < i64::MAX)
            };
            if !is_exact {
                break;
            }
            exact_keys += 1;
        }
        let is_exact = exact_keys == keys.len();
        Self {
            words: if is_exact { whole_words(fields) } else { vec![first_word(fields)] },
            is_exact,
        }
    }
}

fn whole_words(fields: Vec<KeyField>) -> Vec<Vec<KeyField>> {
    let mut words: Vec<Vec<KeyField>> = Vec::new();
    for field in fields {
        match words.last_mut().filter(|word| bits(word) + field.bits <= WORD_BITS) {
            Some(word) => word.push(field),
            None => words.push(vec![field]),
        }
    }
    words
}

fn first_word(fields: Vec<KeyField>) -> Vec<KeyField> {
    let mut room = WORD_BITS;
    let cut = |field: KeyField| {
        let bits = field.bits.min(room);
        room -= bits;
        (bits > 0).then_some(KeyField { bits, dropped_bits: field.bits - bits, ..field })
    };
    fields.into_iter().map_while(cut).collect()
}

pub fn bits(word: &[KeyField]) -> i32 {
    word.iter().map(|field| field.bits).sum()
}

pub fn key_table(stream: &Stream, batch: &Batch, keys: &[SortKey]) -> Result<Table> {
    batch.project(keys.iter().map(|key| key.column)).table(stream)
}

pub fn direction(key: &SortKey) -> Direction {
    Direction { descending: key.descending, nulls_first: key.nulls_first }
}

pub fn directions(stream: &Stream, keys: &[SortKey]) -> Result<Buffer> {
    stream.upload(&keys.iter().map(direction).collect::<Vec<_>>())
}
