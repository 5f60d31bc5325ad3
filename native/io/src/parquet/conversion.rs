//! Which columns of a file Spark's vectorized reader accepts for a SQL type, and how it converts
//! their values. Values that Spark would rebase, wrap or refuse lie outside a conversion's bounds.

use ferro_plan::DataType;

use super::element::{Annotation, Physical};
use super::footer::Footer;
use super::kernels::{Conversion, Source};
use super::schema::Leaf;
use crate::calendar::{FIRST_UNREBASED_DAY, FIRST_UNREBASED_MICROS};

const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Whether a file's early values may be in the hybrid Julian calendar.
#[derive(Clone, Copy)]
pub struct Rebase {
    datetime: bool,
    int96: bool,
}

impl Rebase {
    pub fn of(footer: &Footer, corrected_calendar: bool) -> Self {
        match footer.spark_version.as_deref() {
            // Spark too compares versions as text.
            Some(version) => Self {
                datetime: version < "3.0.0" || footer.legacy_datetime,
                int96: version < "3.1.0" || footer.legacy_int96,
            },
            None => Self { datetime: !corrected_calendar, int96: !corrected_calendar },
        }
    }
}

impl Conversion {
    /// `None` if Spark refuses the pair of types, or reads it in a way that depends on the encoding.
    pub fn new(leaf: &Leaf, to: DataType, rebase: Rebase) -> Option<Self> {
        use DataType as To;
        let (annotation, size) = (leaf.annotation, plain_size(leaf.physical));
        let from = |source| Self { source, size, ..Self::identity(to) };
        let first_day = if rebase.datetime { FIRST_UNREBASED_DAY } else { i64::MIN };
        let first_micros = |rebased: bool| match to {
            To::Timestamp if rebased => FIRST_UNREBASED_MICROS,
            _ => i64::MIN,
        };
        Some(match (leaf.physical, to) {
            (Physical::Int32 | Physical::Int64, _)
                if matches!(annotation, Annotation::Other | Annotation::Variant) =>
            {
                return None;
            }
            (Physical::Int32, _) if annotation == (Annotation::Unsigned { bits: 32 }) => {
                (to == To::Int64).then(|| from(Source::UInt32))?
            }
            (Physical::Int64, _) if annotation == (Annotation::Unsigned { bits: 64 }) => {
                (to == To::Decimal { precision: 20, scale: 0 }).then(|| from(Source::UInt64))?
            }
            (_, To::Decimal { precision, scale }) => {
                from(Source::Decimal).to_decimal(leaf, precision, scale)?
            }
            (Physical::Boolean, To::Boolean) => from(Source::Boolean),
            (Physical::Int32, To::Int8) => from(Source::Int32).within(i8::MIN, i8::MAX),
            (Physical::Int32, To::Int16) => from(Source::Int32).within(i16::MIN, i16::MAX),
            (Physical::Int32, To::Int32 | To::Int64) => from(Source::Int32),
            (Physical::Int32, To::Float64) => from(Source::Int32ToDouble),
            (Physical::Int32, To::Date) => from(Source::Int32).within(first_day, i64::MAX),
            (Physical::Int32, To::TimestampNtz) if annotation == Annotation::Date => {
                from(Source::Int32).within(first_day, i64::MAX).times(MICROS_PER_DAY)
            }
            (Physical::Int64, To::Int64) if !is_int_decimal(annotation) => from(Source::Int64),
            (Physical::Int64, To::Timestamp | To::TimestampNtz) => {
                let Annotation::Timestamp { micros_per_unit: factor, .. } = annotation else {
                    return None;
                };
                let first = first_micros(rebase.datetime) / factor;
                from(Source::Int64).within(first, i64::MAX).times(factor)
            }
            (Physical::Int96, To::Timestamp | To::TimestampNtz) => {
                from(Source::Int96).within(first_micros(rebase.int96), i64::MAX)
            }
            (Physical::Float, To::Float32) => from(Source::Int32),
            (Physical::Float, To::Float64) => from(Source::FloatToDouble),
            (Physical::Double, To::Float64) => from(Source::Int64),
            (Physical::ByteArray, To::String | To::Binary) => from(Source::Binary),
            (Physical::FixedLenByteArray(_), To::Binary) => from(Source::Binary),
            _ => return None,
        })
    }

    /// For values that are already as a column stores them.
    pub fn identity(to: DataType) -> Self {
        Self {
            min: i64::MIN,
            max: i64::MAX,
            factor: 1,
            size: to.width() as i32,
            source: if to.is_bytes() { Source::Binary } else { Source::Int64 },
            digits: 0,
            scale_up: 0,
            width: to.width() as u8,
        }
    }

    /// For a leaf whose values are never decoded.
    pub fn unread(leaf: &Leaf) -> Self {
        Self { size: plain_size(leaf.physical), ..Self::identity(DataType::Int8) }
    }

    fn within(self, min: impl Into<i64>, max: impl Into<i64>) -> Self {
        Self { min: self.min.max(min.into()), max: self.max.min(max.into()), ..self }
    }

    fn times(self, factor: i64) -> Self {
        Self { factor, ..self.within(i64::MIN / factor, i64::MAX / factor) }
    }

    /// A decimal may lose neither integer digits nor scale.
    fn to_decimal(self, leaf: &Leaf, precision: u8, scale: u8) -> Option<Self> {
        let (digits, file_scale) = match (leaf.annotation, leaf.physical) {
            (Annotation::Decimal { precision, scale }, _) => (precision, scale),
            (Annotation::None | Annotation::Signed, Physical::Int32) => (10, 0),
            (Annotation::None | Annotation::Signed, Physical::Int64) => (20, 0),
            _ => return None,
        };
        let scale_up = scale.checked_sub(file_scale)?;
        if precision.checked_sub(digits)? < scale_up {
            return None;
        }
        let (narrow, scaled) = (self.width == 8, Self { digits, scale_up, ..self });
        let integer = |source| match 10i64.checked_pow(digits.into()) {
            Some(limit) => Self { source, ..scaled.within(1 - limit, limit - 1) },
            None => Self { source, ..scaled },
        };
        match leaf.physical {
            Physical::Int32 => Some(integer(Source::Int32)),
            // Spark takes the dictionary of such a column for one of ints.
            Physical::Int64 if digits <= 9 && precision > 9 && narrow && scale_up == 0 => None,
            Physical::Int64 => Some(integer(Source::Int64)),
            // Spark extends the sign of these from the wrong bit.
            Physical::FixedLenByteArray(len) if narrow && len > 8 && len % 8 != 0 => None,
            Physical::FixedLenByteArray(_) | Physical::ByteArray => Some(scaled),
            _ => None,
        }
    }
}

/// Whether only Spark 4 is sure to read the leaf as this type.
pub fn is_wider(leaf: &Leaf, to: DataType) -> bool {
    use DataType as To;
    match (leaf.physical, leaf.annotation, to) {
        (_, Annotation::Unsigned { bits: 32 | 64 }, _) => false,
        (Physical::ByteArray, _, To::Decimal { precision: ..=18, .. }) => true,
        (_, from, To::Decimal { precision, scale }) => {
            from != Annotation::Decimal { precision, scale }
        }
        (Physical::Int32, _, To::Int64 | To::Float64 | To::TimestampNtz) => true,
        (_, Annotation::Timestamp { in_utc, .. }, To::TimestampNtz) => in_utc,
        (Physical::Int96, _, To::TimestampNtz) | (Physical::Float, _, To::Float64) => true,
        _ => false,
    }
}

fn is_int_decimal(annotation: Annotation) -> bool {
    matches!(annotation, Annotation::Decimal { precision: ..=9, .. })
}

fn plain_size(physical: Physical) -> i32 {
    match physical {
        Physical::ByteArray => 0,
        Physical::Boolean => 1,
        Physical::Int32 | Physical::Float => 4,
        Physical::Int64 | Physical::Double => 8,
        Physical::Int96 => 12,
        Physical::FixedLenByteArray(len) => len as i32,
    }
}
