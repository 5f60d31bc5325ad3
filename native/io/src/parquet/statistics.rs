//! What a row group's statistics prove about its rows.

use ferro_plan::{Predicate, Scalar};

use super::element::{Annotation, Physical};
use super::footer::Statistics;
use super::kernels::{Conversion, Source};
use super::schema::Leaf;

/// What one column of a row group may hold.
pub struct Summary<'a> {
    may_have_nulls: bool,
    may_have_values: bool,
    /// Bounds on the values, as the scan gives them. NaNs may lie outside.
    range: Option<[Bound<'a>; 2]>,
}

enum Bound<'a> {
    Int(i128),
    Float(f64),
    Bytes(&'a [u8]),
}

impl<'a> Summary<'a> {
    pub const ALL_NULL: Self = Self { may_have_nulls: true, may_have_values: false, range: None };
    pub const UNKNOWN: Self = Self { may_have_values: true, ..Self::ALL_NULL };

    pub fn new(
        statistics: &'a Statistics,
        rows: usize,
        leaf: &Leaf,
        type_ordered: bool,
        conversion: &Conversion,
    ) -> Self {
        let signed = matches!(leaf.physical, Physical::Int32 | Physical::Int64)
            && !matches!(leaf.annotation, Annotation::Unsigned { .. });
        let range = |bounds: &'a [Option<Box<[u8]>>; 2]| {
            let [min, max] = bounds.each_ref().map(|bound| bound.as_deref());
            let range =
                [Bound::parse(min?, leaf, conversion)?, Bound::parse(max?, leaf, conversion)?];
            // This also drops a NaN, which some writers let spoil the other bound.
            range[0].compare(&range[1])?.is_le().then_some(range)
        };
        let modern = range(&statistics.bounds).filter(|_| type_ordered || signed);
        Self {
            may_have_nulls: leaf.is_optional() && statistics.nulls != Some(0),
            may_have_values: !leaf.is_optional() || statistics.nulls != Some(rows as i64),
            range: modern.or_else(|| range(&statistics.signed_bounds).filter(|_| signed)),
        }
    }

    fn may_lie_between(&self, min: Option<&Scalar>, max: Option<&Scalar>) -> bool {
        let Some([least, greatest]) = &self.range else { return self.may_have_values };
        let (min, max) = (min.and_then(Bound::of), max.and_then(Bound::of));
        // To Spark, NaN is the greatest float. Writers leave it out of the statistics.
        if matches!(least, Bound::Float(_)) && !matches!(max, Some(Bound::Float(x)) if !x.is_nan())
        {
            return true;
        }
        let below = min.and_then(|min| greatest.compare(&min)).is_some_and(|order| order.is_lt());
        let above = max.and_then(|max| least.compare(&max)).is_some_and(|order| order.is_gt());
        !below && !above
    }
}

/// False only if no row can satisfy `predicate`.
pub fn may_hold<'a>(predicate: &Predicate, summary: &impl Fn(usize) -> Summary<'a>) -> bool {
    match predicate {
        Predicate::IsNull(column) => summary(*column).may_have_nulls,
        Predicate::IsNotNull(column) => summary(*column).may_have_values,
        Predicate::Between { column, min, max } => {
            summary(*column).may_lie_between(min.as_ref(), max.as_ref())
        }
        Predicate::And(parts) => parts.iter().all(|part| may_hold(part, summary)),
        Predicate::Or(parts) => parts.iter().any(|part| may_hold(part, summary)),
    }
}

impl<'a> Bound<'a> {
    fn of(scalar: &'a Scalar) -> Option<Self> {
        match scalar {
            Scalar::Null => None,
            Scalar::Int(value) => Some(Self::Int(*value)),
            Scalar::Float(value) => Some(Self::Float(*value)),
            Scalar::Bytes(bytes) => Some(Self::Bytes(bytes)),
        }
    }

    /// `None` unless the conversion is known to keep the order that the writer used.
    fn parse(bytes: &'a [u8], leaf: &Leaf, conversion: &Conversion) -> Option<Self> {
        let int32 = || bytes.try_into().ok().map(i32::from_le_bytes);
        let int64 = || bytes.try_into().ok().map(i64::from_le_bytes);
        let bounded =
            |value: i64| (conversion.min..=conversion.max).contains(&value).then_some(value);
        let unscaled: i128 = match (leaf.physical, conversion.source) {
            (Physical::Float, _) => {
                return Some(Self::Float(f32::from_bits(int32()? as u32).into()));
            }
            (Physical::Double, _) => return Some(Self::Float(f64::from_bits(int64()? as u64))),
            (_, Source::Int32ToDouble) => return Some(Self::Float(int32()?.into())),
            // A writer that shortens these keeps them true bounds.
            (_, Source::Binary)
                if matches!(leaf.annotation, Annotation::None | Annotation::Text) =>
            {
                return Some(Self::Bytes(bytes));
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
        unscaled.checked_mul(factor).map(Self::Int)
    }

    fn compare(&self, other: &Bound) -> Option<std::cmp::Ordering> {
        match (self, other) {
            (Self::Int(a), Bound::Int(b)) => Some(a.cmp(b)),
            (Self::Float(a), Bound::Float(b)) => a.partial_cmp(b),
            (Self::Bytes(a), Bound::Bytes(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }
}
