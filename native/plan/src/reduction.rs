//! The primitives from which the plugin composes Spark's aggregate functions.

use serde::Deserialize;

use crate::DataType;

/// Reduces columns over a group or a window frame. Nulls are skipped unless a variant says not.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Reduction {
    /// Values that are not null, or rows if there is no input. Never null.
    Count {
        input: Option<usize>,
    },
    /// Null if there is no value. Integers give `Int64`, `Float64` gives `Float64`, and decimals
    /// give any decimal of the same scale. Only the exact total is checked for overflow.
    Sum {
        input: usize,
        result: DataType,
        overflow: Overflow,
    },
    Min {
        input: usize,
    },
    Max {
        input: usize,
    },
    First {
        input: usize,
        ignore_nulls: bool,
    },
    Last {
        input: usize,
        ignore_nulls: bool,
    },
    /// Three `Float64` columns, never null, from one: count, mean and sum of squared deviations.
    Moments {
        input: usize,
    },
    /// The same from three such columns. Not for windows.
    MergeMoments {
        count: usize,
        mean: usize,
        m2: usize,
    },
    /// Spark's serialized bloom filter (version 2) of `words` 64-bit words: of the values of an
    /// `Int64` column, or the union of a `Binary` column of such filters. Only without keys.
    BloomFilter {
        input: usize,
        words: usize,
        hashes: u32,
        null_if_empty: bool,
    },
}

/// What a sum does when its total does not fit the result type.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    Wrap,
    Null,
    Raise,
}
