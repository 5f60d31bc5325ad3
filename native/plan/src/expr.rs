//! Scalar expressions. The plugin composes Spark's many functions from these few operations.

use serde::Deserialize;

use crate::{DataType, Primitive, Scalar};

/// Expressions that are evaluated together, in order, on each row of one input.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expressions {
    /// The JVM's name for the same list. When a row fails, the JVM gets this and the row, and has
    /// Spark evaluate them, which raises Spark's own error.
    pub site: u32,
    pub list: Vec<Expr>,
    /// The parts that Spark evaluates. Their results are further input columns, in order.
    #[serde(default)]
    pub calls: Vec<SparkCall>,
    /// Evaluates the whole list on the *odd* rows, which a function has left to Spark. It has no guard.
    #[serde(default)]
    pub odd_rows: Option<Box<SparkCall>>,
}

/// One trip to the JVM, whose slot evaluates some expressions on the columns in `reads`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SparkCall {
    pub slot: u32,
    /// Only the rows for which this is true make the trip. It may read earlier calls' results.
    pub guard: Option<Expr>,
    pub reads: Vec<usize>,
    pub types: Vec<DataType>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub data_type: DataType,
}

/// Arguments are evaluated from left to right, and only as far as Spark's generated code would: an
/// argument that is skipped cannot fail.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Op {
    Column(usize),
    Literal(Scalar),
    /// Evaluates all arguments and gives the last, in which the others are variables. They have
    /// this number and those after it.
    Let(usize),
    /// Of a first value, a count and a step, which runs that many times, or never for null. Each
    /// step gives the next value, from two variables: its index, with this number, and the value.
    Loop(usize),
    /// The innermost variable with this number.
    Variable(usize),
    /// Stops at the first false.
    And,
    /// Stops at the first true.
    Or,
    /// Pairs of a condition and a value, then the value for when no condition is true.
    Case,
    Coalesce,
    IsNull,
    /// Whether the argument is one of these constants, none of which is null.
    InSet(Vec<Scalar>),
    /// Null if anything in the argument fails.
    Try,
    /// Fails.
    Raise,
    Fold(Fold),
    /// Stops at the first null argument, and gives null. `on_error` is about this function's own
    /// failures, not those of its arguments.
    Call {
        function: Function,
        on_error: OnError,
    },
    /// The same for an entry of the table of primitives. `types` are those of elements or fields.
    Primitive {
        function: Primitive,
        on_error: OnError,
        #[serde(default)]
        types: Vec<DataType>,
    },
}

/// Combines any number of arguments, skipping nulls.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    Greatest,
    Least,
    /// The first argument of a hash is its seed.
    Murmur3,
    XxHash64,
}

/// What becomes of a row for which a function has no result, or one that does not fit its type.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnError {
    Raise,
    Null,
    /// What Java's operators do: integers wrap around, floats divide by zero and saturate when cast.
    /// Where Java would throw, null.
    Wrap,
}

/// The functions whose steps depend on the types and ranges of their arguments.
///
/// The arguments of arithmetic are all floats, or all *exact*: any mix of decimals and of the types
/// that are stored as integers. An exact result is rounded half up to its type's scale.
///
/// Every division takes the **divisor first**, since that is the order in which Spark evaluates them.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Function {
    Not,
    /// Of two values of one type. NaN equals itself and exceeds all else; the two zeros are equal.
    Compare(Comparison),

    Add,
    Subtract,
    Multiply,
    Divide,
    /// An exact division with a rounding of its own.
    Quotient(Rounding),
    Remainder,
    Pmod,
    Abs,
    /// Keeps `scale` decimal places. A float is rounded as the digits that Java prints for it, and a
    /// second argument says which Java: a `Digits` of `float_digits.cuh`.
    Round {
        rounding: Rounding,
        scale: i8,
    },
    /// The same number in another type. An integer drops the fraction. A float that becomes a decimal
    /// takes a second argument, as for `Round`.
    Convert,
    /// The same integer, or unscaled decimal, as another exact type.
    Reinterpret,
    BitAnd,
    BitOr,
    BitXor,
    BitCount,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// Of a serialized bloom filter and an `Int64`.
    MightContain,
    /// Of a string or binary, a position and a length.
    Substring,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// As in `java.math.RoundingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rounding {
    Down,
    HalfUp,
    HalfEven,
    Floor,
    Ceiling,
}
