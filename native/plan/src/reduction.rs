//! The primitives from which the plugin composes Spark's aggregate functions.

use serde::Deserialize;

use crate::DataType;

/// Reduces columns over a group or a window frame. Nulls are skipped unless a variant says not.
#[derive(Clone, Debug, Deserialize)]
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
    /// Two columns: the least or greatest `by`, and `input` of the last row that has it.
    Extreme {
        by: usize,
        input: usize,
        greatest: bool,
    },
    /// Of an `Int64` column. Null if there is no value.
    BitOr {
        input: usize,
    },
    BitXor {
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
    Statistic(Statistic),
    /// This and those below take no window frame but the whole partition.
    Sketch(Sketch),
    Collect(Collect),
    Tally(Tally),
}

/// The first `width` columns, `Float64` and never null, of those that
/// `kernels/compute/statistics.h` lists for one variable or for a pair.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statistic {
    /// The variables or, if it merges, `width` such columns.
    pub inputs: Vec<usize>,
    pub merges: bool,
    pub paired: bool,
    pub width: usize,
}

/// Spark's HyperLogLog++ sketch: an `Int64` column for each of its words.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sketch {
    /// One column of hashes or, if it merges, the words.
    pub inputs: Vec<usize>,
    pub merges: bool,
    pub precision: u32,
    /// If given, the result is the estimate instead.
    pub estimator: Option<Estimator>,
}

/// Spark's tables for a sketch's precision.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estimator {
    pub threshold: f64,
    pub raw_estimates: Vec<f64>,
    pub biases: Vec<f64>,
}

/// Spark's buffer of the values, in their order. Never null.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collect {
    /// Values of the type `element` or, if it merges, buffers.
    pub input: usize,
    pub merges: bool,
    pub element: DataType,
    /// Keeps only the first of equal values. As in Spark's sets, no NaN equals another.
    pub distinct: bool,
    /// The result is the array of the values instead.
    pub as_array: bool,
}

/// How often each value occurs.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    /// Values of the type `element` or, if it merges, buffers.
    pub input: usize,
    pub merges: bool,
    pub element: DataType,
    /// An `Int64` column that says how often a row counts. It is positive where there is a value.
    pub frequency: Option<usize>,
    pub result: TallyResult,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TallyResult {
    /// Spark's buffer. Never null.
    Buffer,
    /// For each fraction: the sum of the counts, and the two values between which it lies. With
    /// `discrete`, both are the first value at which the share of the counts reaches it.
    Percentiles { fractions: Vec<f64>, discrete: bool, descending: bool },
    /// The most frequent value. Of several, the first in this order.
    Mode { descending: bool },
}

/// What a sum does when its total does not fit the result type.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    Wrap,
    Null,
    Raise,
}
