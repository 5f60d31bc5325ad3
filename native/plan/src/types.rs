//! SQL types and constants.

use serde::Deserialize;

/// The most digits that a decimal stored in 64 bits has. Wider ones take 128.
pub const NARROW_DECIMAL_DIGITS: u8 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataType {
    Boolean,
    Int8,
    Int16,
    Int32,
    Int64,
    Float32,
    Float64,
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// Bytes that are usually, but not always, UTF-8.
    String,
    Binary,
    /// Days since 1970-01-01.
    Date,
    /// Microseconds since 1970-01-01 UTC.
    Timestamp,
    /// Microseconds since 1970-01-01 on a wall clock.
    TimestampNtz,
}

impl DataType {
    /// Bytes that one value takes in a column. For a string, that is its view.
    pub fn width(self) -> usize {
        match self {
            Self::Boolean | Self::Int8 => 1,
            Self::Int16 => 2,
            Self::Int32 | Self::Float32 | Self::Date => 4,
            Self::Int64 | Self::Float64 | Self::Timestamp | Self::TimestampNtz => 8,
            Self::Decimal { precision, .. } if precision <= NARROW_DECIMAL_DIGITS => 8,
            Self::Decimal { .. } | Self::String | Self::Binary => 16,
        }
    }

    pub fn is_bytes(self) -> bool {
        matches!(self, Self::String | Self::Binary)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }
}

/// One value, whose SQL type is known from its place.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scalar {
    Null,
    /// A boolean (0 or 1), integer, date, timestamp or unscaled decimal. Beyond 64 bits it travels
    /// as a CBOR bignum.
    Int(i128),
    /// A double, or a float widened to one.
    Float(f64),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}
