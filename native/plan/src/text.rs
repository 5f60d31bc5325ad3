//! Functions of strings, and casts to and from them.

use serde::Deserialize;

/// `kernels/expr/text/opcodes.h` gives the arguments of each.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextOp {
    OctetLength,
    Length,
    Ascii,
    StartsWith,
    EndsWith,
    Contains,
    Like,
    CheckedLike,
    Locate,

    Retype,
    Trim,
    TrimLeft,
    TrimRight,
    FitVarchar,
    SubstringIndex,

    Concat,
    ConcatWs,
    Upper,
    Lower,
    InitCap,
    PadLeft,
    PadRight,
    PadChar,
    Repeat,
    Reverse,
    Replace,
    Translate,
    Chr,
    HexOfBytes,
    HexOfInteger,

    FormatDecimal,
    FormatFloat32,
    FormatFloat64,
    FormatDate,
    FormatTimestamp,
    FormatYearMonth,
    FormatDayTime,

    ParseBoolean,
    ParseInteger,
    ParseDecimal,
    ParseFloat32,
    ParseFloat64,
    ParseDate,
    ParseTimestamp,
    ParseTimestampNtz,
}
