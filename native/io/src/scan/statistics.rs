//! What the statistics of a unit prove about its rows.

use ferro_plan::{Predicate, Scalar};

/// What one column of a unit may hold.
pub struct Summary<'a> {
    pub may_have_nulls: bool,
    pub may_have_values: bool,
    /// Bounds on the values, as the scan gives them. NaNs may lie outside.
    pub range: Option<[Bound<'a>; 2]>,
}

pub enum Bound<'a> {
    Int(i128),
    Float(f64),
    Bytes(&'a [u8]),
}

impl<'a> Summary<'a> {
    pub const ALL_NULL: Self = Self { may_have_nulls: true, may_have_values: false, range: None };
    pub const UNKNOWN: Self = Self { may_have_values: true, ..Self::ALL_NULL };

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

    fn may_be_among(&self, sorted: &[i64]) -> bool {
        let Some([Bound::Int(least), Bound::Int(greatest)]) = self.range else {
            return self.may_have_values;
        };
        let first = sorted.partition_point(|&key| i128::from(key) < least);
        sorted.get(first).is_some_and(|&key| i128::from(key) <= greatest)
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
        Predicate::Among { column, keys } => summary(*column).may_be_among(keys),
        Predicate::And(parts) => parts.iter().all(|part| may_hold(part, summary)),
        Predicate::Or(parts) => parts.iter().any(|part| may_hold(part, summary)),
    }
}

impl<'a> Bound<'a> {
    pub fn of(scalar: &'a Scalar) -> Option<Self> {
        match scalar {
            Scalar::Null => None,
            Scalar::Int(value) => Some(Self::Int(*value)),
            Scalar::Float(value) => Some(Self::Float(*value)),
            Scalar::Bytes(bytes) => Some(Self::Bytes(bytes)),
        }
    }

    pub fn compare(&self, other: &Bound) -> Option<std::cmp::Ordering> {
        match (self, other) {
            (Self::Int(a), Bound::Int(b)) => Some(a.cmp(b)),
            (Self::Float(a), Bound::Float(b)) => a.partial_cmp(b),
            (Self::Bytes(a), Bound::Bytes(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }
}
