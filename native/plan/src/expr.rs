//! Scalar expressions. The plugin composes Spark's many functions from these few operations.

use serde::Deserialize;

use crate::{DataType, NestedOp, Scalar, TextOp};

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
    Text {
        function: TextOp,
        on_error: OnError,
    },
    /// `types` are those of elements or fields.
    Nested {
        function: NestedOp,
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

/// The arguments of arithmetic are all floats, or all *exact*: any mix of decimals and of the types
/// that are stored as integers. An exact result is rounded half up to its type's scale.
///
/// Every division takes the **divisor first**, since that is the order in which Spark evaluates them.
/// A *zone* is a binary constant that `kernels/expr/zone.cuh` describes.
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
    /// Keeps `scale` decimal places. A float is rounded as the digits that Java prints for it.
    Round {
        rounding: Rounding,
        scale: i8,
    },
    /// Of a decimal and a count: rounds half to even to that many significant digits.
    KeepDigits,
    /// The same number in another type. An integer drops the fraction.
    Convert,
    /// The same integer, or unscaled decimal, as another exact type.
    Reinterpret,
    Math(MathFunction),
    /// Of three doubles and a count.
    WidthBucket,
    /// The binary digits of an `Int64`.
    InBinary,
    /// Spark's `conv`. With [`OnError::Wrap`], a number beyond 64 bits saturates.
    ChangeBase,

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

    DatePart(DatePart),
    /// Of a year, a month and a day.
    MakeDate,
    /// Of a date and months.
    AddMonths,
    /// Of an instant and a zone: the time on its wall clocks.
    ToLocal,
    /// Of a wall-clock time and a zone.
    ToUtc,
    /// Of a date and a zone.
    StartOfDay,
    /// Of an instant, months, days, microseconds and a zone. Months and days pass on the wall clock.
    AddInterval,
    /// Of an instant, microseconds and a zone. Each whole 24 hours is a day on the wall clock.
    AddDayTime,
    /// Of an instant, the microseconds in a minute, hour or day, and a zone.
    TruncateTime,
    /// The whole months from one wall-clock time to another.
    MonthsUntil,
    /// Spark's `months_between`, of its three arguments and a zone.
    MonthsBetween,
    /// Of a year, a month, a day, an hour, a minute, seconds with six places, and a zone:
    /// microseconds, which may need more than 64 bits.
    MakeTimestamp,
    /// Of days, hours, minutes, and seconds with six places.
    MakeDayTime,
    /// Of years and months.
    MakeYearMonth,
    /// Of an instant, a pattern that `kernels/expr/time/pattern.cuh` describes, and a zone.
    PrintTime,
    /// Of a string, a pattern and a zone: microseconds, which may need more than 64 bits.
    ParseTime,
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

/// Of one or two doubles. A logarithm outside its domain is null.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MathFunction {
    Floor,
    Ceiling,
    Rint,
    Signum,
    Sqrt,
    Cbrt,
    Pow,
    Hypot,
    Exp,
    Expm1,
    Log,
    Log10,
    Log1p,
    /// The base comes first.
    LogBase,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

/// Weeks are those of ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DatePart {
    Year,
    Quarter,
    Month,
    Day,
    DayOfYear,
    Week,
    YearOfWeek,
    StartOfYear,
    StartOfQuarter,
    StartOfMonth,
    EndOfMonth,
}
