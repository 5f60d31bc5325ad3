//! A column of the file: the form that Spark gives its values, and the encoder's working memory.

use std::ptr::{null, null_mut};

use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, NARROW_DECIMAL_DIGITS, ParquetFormat, TimestampForm};

use super::shred::Entries;
use crate::parquet::kernels::{LeafView, PlainForm};

/// The most digits of a decimal that is written as an `INT32`.
const INT_DECIMAL_DIGITS: u8 = 9;

pub struct Leaf {
    pub view: LeafView,
    /// On average, and at least 1.
    pub entries_in_a_row: usize,
    /// What the view points into.
    _memory: (Entries, Option<Buffer>, Option<Buffer>),
}

impl Leaf {
    pub fn new(stream: &Stream, format: &ParquetFormat, entries: Entries) -> Result<Self> {
        let (form, size) = plain_form(entries.values.data_type(), format.timestamps);
        let count = entries.values.rows();
        // As in Spark's files, booleans and fixed-length arrays get no dictionary.
        let has_slots =
            format.dictionary_bytes > 0 && !matches!(form, PlainForm::Boolean | PlainForm::Decimal);
        let has_numbers = has_slots || form == PlainForm::Boolean;
        let slots = has_slots.then(|| stream.filled::<i32>(2 * count, 0xff)).transpose()?;
        let numbers = has_numbers.then(|| stream.alloc::<i32>(count)).transpose()?;
        let repeated = entries.repeated.as_ref();
        let view = LeafView {
            values: entries.values.view(),
            repetitions: repeated.map_or(null(), |it| it.repetitions.ptr()),
            definitions: entries.definitions.ptr(),
            starts: repeated.map_or(null(), |it| it.starts.ptr()),
            slots: slots.as_ref().map_or(null_mut(), Buffer::ptr_mut),
            numbers: numbers.as_ref().map_or(null_mut(), Buffer::ptr_mut),
            size,
            form,
            repetition_width: bit_width(repeated.map_or(0, |it| it.max_repetition).into()),
            definition_width: bit_width(entries.max_definition.into()),
        };
        let rows = repeated.map_or(count, |it| it.starts.len() / size_of::<i32>() - 1);
        let entries_in_a_row = count.checked_div(rows).unwrap_or(1);
        Ok(Self { view, entries_in_a_row, _memory: (entries, slots, numbers) })
    }
}

pub fn bit_width(greatest: i64) -> u8 {
    (i64::BITS - greatest.leading_zeros()) as u8
}

/// The form, and the bytes of a value or of its length.
fn plain_form(data_type: DataType, timestamps: TimestampForm) -> (PlainForm, i32) {
    match (data_type, timestamps) {
        (DataType::Boolean, _) => (PlainForm::Boolean, 1),
        (DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Date, _)
        | (DataType::Decimal { precision: ..=INT_DECIMAL_DIGITS, .. }, _) => (PlainForm::Int32, 4),
        (DataType::Timestamp, TimestampForm::Int96) => (PlainForm::Int96, 12),
        (DataType::Timestamp, TimestampForm::TimestampMillis) => (PlainForm::Millis, 8),
        (DataType::Int64 | DataType::Timestamp | DataType::TimestampNtz, _)
        | (DataType::Decimal { precision: ..=NARROW_DECIMAL_DIGITS, .. }, _) => {
            (PlainForm::Int64, 8)
        }
        (DataType::Decimal { precision, .. }, _) => {
            let bits_with_sign = 10u128.pow(precision.into()).ilog2() + 2;
            (PlainForm::Decimal, bits_with_sign.div_ceil(8) as i32)
        }
        (DataType::Float32, _) => (PlainForm::Float, 4),
        (DataType::Float64, _) => (PlainForm::Double, 8),
        (DataType::String | DataType::Binary, _) => (PlainForm::Binary, 4),
    }
}
