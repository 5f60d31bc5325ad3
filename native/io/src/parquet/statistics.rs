//! Reading a row group's statistics.

use super::element::{Annotation, Physical};
use super::footer::Statistics;
use super::kernels::{Conversion, Source};
use super::schema::Leaf;
use crate::scan::{Bound, Summary};

pub fn summary<'a>(
    statistics: &'a Statistics,
    rows: usize,
    leaf: &Leaf,
    type_ordered: bool,
    conversion: &Conversion,
) -> Summary<'a> {
    let signed = matches!(leaf.physical, Physical::Int32 | Physical::Int64)
        && !matches!(leaf.annotation, Annotation::Unsigned { .. });
    let range = |bounds: &'a [Option<Box<[u8]>>; 2]| {
        let [min, max] = bounds.each_ref().map(|it| it.as_deref());
        let range = [bound(min?, leaf, conversion)?, bound(max?, leaf, conversion)?];
        // This also drops a NaN, which some writers let spoil the other bound.
        range[0].compare(&range[1])?.is_le().then_some(range)
    };
    let modern = range(&statistics.bounds).filter(|_| type_ordered || signed);
    Summary {
        may_have_nulls: leaf.is_optional() && statistics.nulls != Some(0),
        may_have_values: !leaf.is_optional() || statistics.nulls != Some(rows as i64),
        range: modern.or_else(|| range(&statistics.signed_bounds).filter(|_| signed)),
    }
}

/// `None` unless the conversion is known to keep the order that the writer used.
pub fn bound<'a>(bytes: &'a [u8], leaf: &Leaf, conversion: &Conversion) -> Option<Bound<'a>> {
    let int32 = || bytes.try_into().ok().map(i32::from_le_bytes);
    let int64 = || bytes.try_into().ok().map(i64::from_le_bytes);
    let bounded = |value: i64| (conversion.min..=conversion.max).contains(&value).then_some(value);
    let unscaled: i128 = match (leaf.physical, conversion.source) {
        (Physical::Float, _) => {
            return Some(Bound::Float(f32::from_bits(int32()? as u32).into()));
        }
        (Physical::Double, _) => return Some(Bound::Float(f64::from_bits(int64()? as u64))),
        (_, Source::Int32ToDouble) => return Some(Bound::Float(int32()?.into())),
        // A writer that shortens these keeps them true bounds.
        (_, Source::Binary) if matches!(leaf.annotation, Annotation::None | Annotation::Text) => {
            return Some(Bound::Bytes(bytes));
        }
        (_, Source::Boolean) => (*bytes.first()? & 1).into(),
        (_, Source::Int32) => bounded(int32()?.into())?.into(),
        (_, Source::Int64) => bounded(int64()?)?.into(),
        (_, Source::UInt32) => (int32()? as u32).into(),
        (_, Source::UInt64) => (int64()? as u64).into(),
        // Some writers misorder decimals of varying length.
        (Physical::FixedLenByteArray(len @ ..=16), Source::Decimal) if len == bytes.len() => {
            let sign = i128::from(bytes[0] as i8 >> 7);
            bytes.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte))
        }
        _ => return None,
    };
    let factor = i128::from(conversion.factor) * 10i128.pow(conversion.scale_up.into());
    unscaled.checked_mul(factor).map(Bound::Int)
}
