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

impl Scalar {
    /// Empty for any but a string or a binary.
    pub fn text(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    /// The value as a column stores it, in the low bytes. `text` is where a string's bytes are.
    pub fn bits(&self, data_type: DataType, text: *const u8) -> i128 {
        match (self, data_type) {
            (Self::Null, _) => 0,
            (Self::Bytes(bytes), _) if data_type.is_bytes() => {
                (bytes.len() as i128) << 64 | text as i128
            }
            (Self::Float(value), DataType::Float32) => (*value as f32).to_bits().into(),
            (Self::Float(value), DataType::Float64) => value.to_bits().into(),
            (Self::Int(value), _) if !data_type.is_bytes() && !data_type.is_float() => *value,
            _ => panic!("{self:?} is not a {data_type:?}"),
        }
    }

    /// The number that a column stores at the start of these bytes.
    pub fn of_stored(data_type: DataType, bytes: &[u8]) -> Self {
        let (width, mut wide) = (data_type.width(), [0; 16]);
        wide[16 - width..].copy_from_slice(&bytes[..width]);
        let bits = i128::from_le_bytes(wide) >> (128 - 8 * width);
        match data_type {
            DataType::Float32 => Self::Float(f32::from_bits(bits as u32).into()),
            DataType::Float64 => Self::Float(f64::from_bits(bits as u64)),
            _ => Self::Int(bits),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}
