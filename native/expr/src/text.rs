//! What the compiler must know of each text function. `kernels/expr/text/dispatch.cuh` runs them.

use std::borrow::Cow;
use std::time::UNIX_EPOCH;

use ferro_plan::{DataType, Expr, Op, Scalar, TextOp};

use crate::kernels::TextOpcode;
use crate::signature::{Nulls, Signature};

/// Makes text of a bounded size.
const FORMATS: Signature = Signature { allocates: true, ..Signature::TOTAL };
/// Makes text that can outgrow a Java array, which fails in Spark too.
const GROWS: Signature = Signature { fails: true, ..FORMATS };

pub fn signature(function: TextOp) -> (TextOpcode, Signature) {
    macro_rules! table {
        ($($($name:ident)|+ => $signature:expr,)+) => {
            match function {
                $($(TextOp::$name => (TextOpcode::$name, $signature),)+)+
            }
        };
    }
    table! {
        OctetLength | Length | Ascii | Locate => Signature::TOTAL,
        StartsWith | EndsWith | Contains | Like => Signature::TOTAL,
        Retype | Trim | TrimLeft | TrimRight => Signature::TOTAL,
        CheckedLike | FitVarchar | SubstringIndex => Signature::FAILS,
        Reverse | Chr | HexOfInteger => FORMATS,
        Concat | Upper | JavaUpper | Lower | InitCap | PadLeft | PadRight | PadChar => GROWS,
        Repeat | Replace | Translate | HexOfBytes => GROWS,
        ConcatWs => Signature { nulls: Nulls::Pass, ..GROWS },
        FormatDecimal | FormatFloat32 | FormatFloat64 => FORMATS,
        FormatDate | FormatTimestamp | FormatYearMonth | FormatDayTime => FORMATS,
        ParseBoolean | ParseInteger | ParseDecimal | ParseFloat32 | ParseFloat64 => Signature::FAILS,
        ParseDate | ParseTimestamp | ParseTimestampNtz => Signature::FAILS,

        IsValidUtf8 | FindInSet | Luhn | Crc32 => Signature::TOTAL,
        Levenshtein | Soundex | Md5 | Sha1 => FORMATS,
        Sha2 => Signature { gives_null: true, ..FORMATS },
        MakeValidUtf8 | ToJavaString | SplitChars | SplitAt | Overlay | Mask => GROWS,
        PadBytesLeft | PadBytesRight | Base64 | Unbase64 | Unhex => GROWS,
        UrlEncode | UrlDecode | Encode | Decode => GROWS,
        ParseUrl => Signature { gives_null: true, ..Signature::FAILS },
        RegexFind | RegexPosition | RegexExtract | RegexExtractAll => GROWS,
        RegexSplit | RegexReplace => GROWS,
        JsonGet | JsonArrayLength | JsonObjectKeys => Signature { gives_null: true, ..GROWS },
    }
}

/// Adds the clock for a timestamp string, which is on today's date if it gives none. The plan cannot
/// carry the clock, since it may run again on another day.
pub fn all_arguments(function: TextOp, args: &[Expr]) -> Cow<'_, [Expr]> {
    if function != TextOp::ParseTimestamp {
        return args.into();
    }
    let seconds = Scalar::Int(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().into());
    let now = Expr { op: Op::Literal(seconds), args: Vec::new(), data_type: DataType::Int64 };
    args.iter().cloned().chain([now]).collect()
}
