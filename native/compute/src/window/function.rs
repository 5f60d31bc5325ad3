//! Window functions.

use serde::Deserialize;

use crate::accumulators::Reduction;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum WindowFunction {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile(u32),
    /// `input` of the row `rows` further on (lead) or back (lag, negative). Outside the partition,
    /// the current row's `default`.
    Offset {
        input: usize,
        rows: i64,
        default: usize,
    },
    /// `input` of the frame's nth row, counted from 1 or, from its end, from -1. Null if there is
    /// no such row.
    Nth {
        input: usize,
        n: i64,
        /// Only the rows where `input` is not null count.
        ignore_nulls: bool,
        lower: Bound,
        upper: Bound,
    },
    Aggregate {
        reduction: Reduction,
        lower: Bound,
        upper: Bound,
    },
}

/// One end of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Unbounded,
    /// So many rows from the current one; negative is preceding.
    Rows(i64),
    /// The first or last peer of the current row.
    Peers,
    /// The first or last row whose one order key is within the current row's value of this column,
    /// which has the key's type.
    Value(usize),
}
