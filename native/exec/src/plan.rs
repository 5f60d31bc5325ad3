//! Operators. One Spark node may become several, since keys and arguments are plain columns here
//! and a projection computes them first.

use std::num::NonZero;

use serde::Deserialize;

use ferro_compute::{Reduction, WindowFunction};
use ferro_plan::{DataType, Expressions, FileField, FileScan, SinkFormat, SortKey, SparkCall};

/// What one task runs. A *slot* numbers something that the task's JVM side supplies.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub root: Operator,
    /// Set for the map side of a shuffle.
    pub partitioning: Option<Partitioning>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Operator {
    /// Batches from the JVM: rows it packed, shuffle blocks, or another execution's output.
    Input {
        slot: u32,
        types: Vec<DataType>,
    },
    /// A broadcast's rows. The slot is read only if this executor
    /// does not hold `id` yet. A join that builds directly on this operator shares its table too.
    Broadcast {
        slot: u32,
        id: i64,
        types: Vec<DataType>,
    },
    Scan(FileScan),
    Write(FileWrite),
    /// One `Int64` column. The slot's parameters are a [`RangeSlice`].
    Range {
        slot: u32,
    },
    /// Counts the rows of `input`, and its costs less those of any `Measured` below it, under `id`.
    Measured {
        id: usize,
        name: String,
        input: Box<Operator>,
    },
    Project {
        input: Box<Operator>,
        columns: Expressions,
    },
    /// `condition` holds one expression.
    Filter {
        input: Box<Operator>,
        condition: Expressions,
    },
    /// Each input row once for each projection, in no particular order.
    Expand {
        input: Box<Operator>,
        projections: Vec<Expressions>,
    },
    /// Appends the results of a call that sees each row once and in order, and that cannot fail.
    Ask {
        input: Box<Operator>,
        call: SparkCall,
    },
    /// Appends the next values of some generators to each row in which the column `guard` is true, and
    /// nulls to the others. The slot's parameters are a list of [`Generator`].
    Draw {
        input: Box<Operator>,
        guard: Option<usize>,
        slot: u32,
    },
    /// Each row as many times as its last column says, which may be null. In the output, that
    /// column is an `Int32` that numbers a row's copies from 0.
    Repeat {
        input: Box<Operator>,
    },
    Join(Join),
    Aggregate(Aggregate),
    /// A stable sort that keeps the first `limit` rows, if given.
    Sort {
        input: Box<Operator>,
        keys: Vec<SortKey>,
        limit: Option<usize>,
    },
    Limit {
        input: Box<Operator>,
        offset: usize,
        limit: Option<usize>,
    },
    Window(Window),
    /// The rows as they are. They count for the map output's checksum, in place of the output.
    Checksum {
        input: Box<Operator>,
    },
    /// The rows as they are. Each pair is a column, and the id under which to count its values that
    /// are not null, as [`Self::Measured`] counts rows.
    Count {
        input: Box<Operator>,
        counts: Vec<(usize, usize)>,
    },
    /// Up to `rows` evenly spread rows of each batch, with one more `Float64` column: the number of
    /// input rows that each stands for.
    Sample {
        input: Box<Operator>,
        rows: usize,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RangeSlice {
    pub first: i64,
    pub step: i64,
    pub rows: u64,
}

/// Where one task's stream of values starts.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Generator {
    /// An `Int64`.
    Count { first: i64, step: i64 },
    /// The `Float64` of `rand`.
    Uniform { state: i64 },
    /// The two `Int64` halves of `uuid`.
    Uuid { seed: i64 },
}

/// Encodes files, which the JVM puts together.
///
/// The input has `columns` and then the partition columns, whose equal rows are next to each other.
/// The output has a row of partition values for each file. After each such row, and before the
/// next, the slot is sent that file's parts.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileWrite {
    pub input: Box<Operator>,
    pub slot: u32,
    pub columns: Vec<FileField>,
    /// The most rows in a file.
    pub file_rows: Option<NonZero<usize>>,
    pub format: SinkFormat,
    pub summary: Option<Summary>,
}

/// What a table format wants to know of the rows in a file. After each group's parts, the slot is sent
/// a packed row with the reductions of that group.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Summary {
    pub slot: u32,
    /// So many columns at the end of the input are there only to be reduced.
    pub columns: usize,
    pub reductions: Vec<Reduction>,
}

/// A hash join or, with no keys, a nested-loop join. Null keys match nothing.
///
/// Any kind may build on either side. With a fixed build side, the other side's order survives in
/// inner, semi, anti and existence joins, and in its own outer join if there is no condition.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    pub left: Box<Operator>,
    pub right: Box<Operator>,
    pub left_keys: Expressions,
    pub right_keys: Expressions,
    /// One expression over the left columns followed by the right columns.
    pub condition: Option<Expressions>,
    pub kind: JoinKind,
    /// `None` builds on the side that turns out smaller.
    pub build: Option<Side>,
    /// Whether a row meets the build rows of its key from the last to the first, as in Spark's hash
    /// tables. That decides which pairs a limit keeps, and which a semi join never reaches.
    pub last_first: bool,
    /// Whether a row gives none of its pairs if the condition fails on any. Spark's generated code
    /// tests them all before it hands on the first, so a limit does not hide such a failure.
    pub finishes_rows: bool,
    /// For a join without keys whose condition cannot fail unless one of these values does.
    pub band: Option<Box<Band>>,
}

/// One or two inequalities that the condition implies, each between a left and a right value. A row
/// meets only the partners that can pass them, and in no particular order.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Band {
    pub left: Expressions,
    pub right: Expressions,
    pub left_is_lower: Vec<bool>,
    pub is_strict: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JoinKind {
    Inner,
    LeftOuter,
    RightOuter,
    FullOuter,
    LeftSemi,
    LeftAnti,
    /// `NOT IN`, with one key, no condition and the right side as build side.
    NullAwareAnti,
    /// The left columns, and a boolean that says whether the row had a match.
    Existence,
}

impl JoinKind {
    pub fn gives_pairs(self) -> bool {
        matches!(self, Self::Inner | Self::LeftOuter | Self::RightOuter | Self::FullOuter)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
}

/// Appends each function's columns to an input that is sorted by partition, then by `order_by`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub input: Box<Operator>,
    pub partition_by: Vec<usize>,
    pub order_by: Vec<SortKey>,
    pub functions: Vec<WindowFunction>,
}

/// Gives the keys, then each reduction's columns. With no keys there is a row even for no input.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aggregate {
    pub input: Box<Operator>,
    pub keys: Vec<usize>,
    pub reductions: Vec<Reduction>,
    /// A later aggregate merges this one's output, so a key may come out more than once.
    pub partial: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Partitioning {
    pub partitions: usize,
    /// Evaluated on the root's output; empty for round robin and for a single partition.
    pub keys: Expressions,
    pub scheme: Scheme,
    /// The id under which to count the costs of partitioning, as for [`Operator::Measured`].
    pub measured: Option<usize>,
    /// Whether to sum up the rows and their partitions, so that Spark sees if a retry differs.
    pub checksum: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Scheme {
    /// Spark's `pmod(murmur3(keys), partitions)`.
    Hash,
    /// The same, but the one key is the hash. For keys whose bytes are not what Spark hashes.
    Hashed,
    /// `bounds` is a packed batch of keys in order. A key equal to a bound goes to the lower side.
    Range {
        order: Vec<SortKey>,
        #[serde(with = "serde_bytes")]
        bounds: Vec<u8>,
    },
    /// Deals rows out in the order they come. The slot's parameters are the first partition.
    RoundRobin { slot: u32 },
}
