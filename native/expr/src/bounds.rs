//! The range of an integer or unscaled decimal, as far as it is known before any row is seen.

use ferro_plan::DataType;

/// Both ends are included. An operation gives `None` if its result may not fit 128 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    pub const ANY: Self = Self::within(i128::MAX);

    pub const fn exactly(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub const fn within(magnitude: i128) -> Self {
        Self { low: -magnitude, high: magnitude }
    }

    pub fn of(data_type: DataType) -> Self {
        match data_type {
            DataType::Boolean => Self { low: 0, high: 1 },
            DataType::Decimal { precision, .. } => {
                power_of_ten(precision.into()).map_or(Self::ANY, |limit| Self::within(limit - 1))
            }
            _ if data_type.is_bytes() || data_type.is_float() => Self::ANY,
            _ => {
                let half = 1 << (data_type.width() * 8 - 1);
                Self { low: -half, high: half - 1 }
            }
        }
    }

    pub fn magnitude(self) -> i128 {
        self.low.saturating_neg().max(self.high)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn may_be_zero(self) -> bool {
        self.contains(Self::exactly(0))
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn add(self, other: Self) -> Option<Self> {
        self.at_corners(other, i128::checked_add)
    }

    pub fn subtract(self, other: Self) -> Option<Self> {
        self.at_corners(other, i128::checked_sub)
    }

    pub fn multiply(self, other: Self) -> Option<Self> {
        self.at_corners(other, i128::checked_mul)
    }

    pub fn scale_up(self, exponent: i32) -> Option<Self> {
        self.multiply(Self::exactly(power_of_ten(exponent)?))
    }

    /// For any rounding.
    pub fn divide(self, divisor: Self) -> Self {
        if divisor.low <= 0 {
            return Self::within(self.magnitude());
        }
        let away = |end: i128| end.unsigned_abs().div_ceil(divisor.low as u128) as i128;
        Self { low: away(self.low.min(0)).wrapping_neg(), high: away(self.high.max(0)) }
    }

    fn at_corners(self, other: Self, operation: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let along = |end| {
            let (first, second) = (operation(end, other.low)?, operation(end, other.high)?);
            Some(Self::exactly(first).union(Self::exactly(second)))
        };
        Some(along(self.low)?.union(along(self.high)?))
    }
}

pub fn power_of_ten(exponent: i32) -> Option<i128> {
    10i128.checked_pow(exponent.try_into().ok()?)
}
