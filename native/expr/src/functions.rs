//! The steps for each `Function`, by the kinds of its arguments.

use ferro_column::storage;
use ferro_plan::{Comparison, DataType, DatePart, Function, MathFunction, OnError, Rounding};

use crate::bounds::Bounds;
use crate::chain::Chain;
use crate::exact::{self, rounding_parameter, scale_of};
use crate::fragment::Kind::{self, Bytes, Exact, Float};
use crate::fragment::{Operand, Value};
use crate::kernels::{DateOpcode, EQUAL, GREATER, LESS, MathOpcode, Opcode};
use crate::signature::Signature;

/// Maps the variants of one enum to those of the same names in another.
macro_rules! same_name {
    ($value:expr, $from:ident => $to:ident: $($name:ident)*) => {
        match $value { $($from::$name => $to::$name,)* }
    };
}

/// `None` if the function does not take these arguments or give the chain's type.
pub fn lower(chain: &mut Chain, function: Function, args: &[Value]) -> Option<Value> {
    let kinds: Vec<_> = args.iter().map(|arg| Kind::of(arg.data_type)).collect();
    let operands: Vec<_> = args.iter().map(|arg| arg.operand).collect();
    match (function, kinds.as_slice(), Kind::of(chain.result_type())) {
        (Function::Convert, [from], to) => convert(chain, args[0], *from, to),
        (Function::Compare(comparison), [left, right], Exact) if left == right => {
            let opcodes = [Opcode::CompareIntegers, Opcode::CompareFloats, Opcode::CompareBytes];
            Some(total(chain, left.pick(opcodes), &operands, accepted_orders(comparison)))
        }
        (Function::Substring, [Bytes, Exact, Exact], Bytes) => {
            let is_text = args[0].data_type == DataType::String;
            let opcode = if is_text { Opcode::SubstringOfText } else { Opcode::SubstringOfBytes };
            Some(total(chain, opcode, &operands, 0))
        }
        (Function::MightContain, [Bytes, Exact], Exact) => {
            Some(total(chain, Opcode::MightContain, &operands, 0))
        }
        (Function::MonthsBetween, [Exact, Exact, Exact, Bytes], Float) => {
            let months = chain.emit(Opcode::MonthsBetween, &operands, 0, Signature::FAILS);
            Some(chain.typed(months))
        }
        (Function::WidthBucket, [Float, Float, Float, Exact], Exact) => {
            let function = MathOpcode::WidthBucket as i32;
            let bucket = chain.emit(Opcode::Math, &operands, function, Signature::GIVES_NULL);
            Some(chain.typed(bucket))
        }
        (Function::PrintTime | Function::InBinary | Function::ChangeBase, _, Bytes) => {
            print(chain, function, &kinds, &operands)
        }
        (_, [Float] | [Float, Float], Float) => on_floats(chain, function, &operands),
        (_, [Exact] | [Exact, Exact], Exact) => on_exact(chain, function, args, &operands)
            .or_else(|| on_calendar(chain, function, &kinds, &operands)),
        (_, _, Exact) => on_calendar(chain, function, &kinds, &operands),
        _ => None,
    }
}

/// One step, whose result always exists and fits.
fn total(chain: &mut Chain, opcode: Opcode, operands: &[Operand], parameter: i32) -> Value {
    let result = chain.emit(opcode, operands, parameter, Signature::TOTAL);
    chain.typed(result)
}

fn accepted_orders(comparison: Comparison) -> i32 {
    match comparison {
        Comparison::Equal => EQUAL,
        Comparison::Less => LESS,
        Comparison::LessOrEqual => LESS | EQUAL,
        Comparison::Greater => GREATER,
        Comparison::GreaterOrEqual => GREATER | EQUAL,
    }
}

fn on_exact(
    chain: &mut Chain,
    function: Function,
    args: &[Value],
    operands: &[Operand],
) -> Option<Value> {
    let bits = chain.result_type().width() as i32 * 8;
    Some(match (function, args) {
        (Function::Add, &[a, b]) => exact::add(chain, Opcode::Add, a.into(), b.into())?,
        (Function::Subtract, &[a, b]) => exact::add(chain, Opcode::Subtract, a.into(), b.into())?,
        (Function::Multiply, &[a, b]) => exact::multiply(chain, a.into(), b.into())?,
        (Function::Divide, &[by, a]) => exact::divide(chain, a.into(), by.into(), Rounding::HalfUp),
        (Function::Quotient(mode), &[by, a]) => exact::divide(chain, a.into(), by.into(), mode),
        (Function::Remainder, &[by, a]) => {
            exact::remainder(chain, Opcode::Remainder, a.into(), by.into())
        }
        (Function::Pmod, &[by, a]) => exact::remainder(chain, Opcode::Pmod, a.into(), by.into()),
        (Function::Round { rounding, scale }, &[a]) => {
            exact::round(chain, a.into(), rounding, scale.into())?
        }
        (Function::Reinterpret, [a]) => chain.fit(a.operand, a.bounds),
        (Function::Abs, [a]) => {
            let size = chain.plain(Opcode::Abs, operands);
            chain.fit(size, Bounds { low: 0, high: a.bounds.magnitude() })
        }
        (Function::KeepDigits, [_, _]) => {
            let rounded = chain.plain(Opcode::KeepDigits, operands);
            chain.fit(rounded, Bounds::ANY)
        }
        (Function::Not, [_]) => total(chain, Opcode::Not, operands, 0),
        (Function::BitAnd, [_, _]) => total(chain, Opcode::BitAnd, operands, 0),
        (Function::BitOr, [_, _]) => total(chain, Opcode::BitOr, operands, 0),
        (Function::BitXor, [_, _]) => total(chain, Opcode::BitXor, operands, 0),
        (Function::BitCount, [_]) => total(chain, Opcode::BitCount, operands, 0),
        (Function::ShiftLeft, [_, _]) => total(chain, Opcode::ShiftLeft, operands, bits),
        (Function::ShiftRight, [_, _]) => total(chain, Opcode::ShiftRight, operands, bits),
        (Function::ShiftRightUnsigned, [_, _]) => {
            total(chain, Opcode::ShiftUnsigned, operands, bits)
        }
        _ => return None,
    })
}

fn on_floats(chain: &mut Chain, function: Function, operands: &[Operand]) -> Option<Value> {
    let storage = storage(chain.result_type()) as i32;
    let result = match (function, operands) {
        (Function::Add, [_, _]) => chain.plain(Opcode::FloatAdd, operands),
        (Function::Subtract, [_, _]) => chain.plain(Opcode::FloatSubtract, operands),
        (Function::Multiply, [_, _]) => chain.plain(Opcode::FloatMultiply, operands),
        (Function::Abs, [_]) => chain.plain(Opcode::FloatAbs, operands),
        (Function::Divide, &[by, a]) => {
            let checked = chain.on_error != OnError::Wrap && !chain.constants.is_nonzero_float(by);
            chain.emit(Opcode::FloatDivide, &[a, by], checked.into(), Signature::fails_if(checked))
        }
        (Function::Remainder, &[by, a]) => {
            chain.emit(Opcode::FloatRemainder, &[a, by], 0, Signature::FAILS)
        }
        (Function::Pmod, &[by, a]) => {
            chain.emit(Opcode::FloatPmod, &[a, by], storage, Signature::FAILS)
        }
        (Function::Round { rounding, scale: scale @ -38..=38 }, &[a]) => {
            let operands = [a, chain.constants.integer(scale), chain.constants.integer(storage)];
            chain.emit(
                Opcode::RoundFloat,
                &operands,
                rounding_parameter(rounding),
                Signature::TOTAL,
            )
        }
        (Function::Math(function), _) => {
            use MathFunction::{Log, Log1p, Log10, LogBase};
            let is_logarithm = matches!(function, Log | Log10 | Log1p | LogBase);
            let signature = if is_logarithm { Signature::GIVES_NULL } else { Signature::TOTAL };
            let opcode = same_name!(function, MathFunction => MathOpcode:
                Floor Ceiling Rint Signum Sqrt Cbrt Pow Hypot Exp Expm1 Log Log10 Log1p LogBase
                Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh);
            chain.emit(Opcode::Math, operands, opcode as i32, signature)
        }
        _ => return None,
    };
    Some(chain.fit_float(result))
}

fn on_calendar(
    chain: &mut Chain,
    function: Function,
    kinds: &[Kind],
    operands: &[Operand],
) -> Option<Value> {
    // More days or months than any 32-bit date and count can lead to.
    const FAR: Bounds = Bounds::within(1 << 40);
    // A timestamp, moved by less than a day.
    const SHIFTED: Bounds = Bounds::within((1 << 63) + 86_400_000_000);
    let (opcode, bounds) = match (function, kinds) {
        (Function::DatePart(_), [Exact]) => (Opcode::DatePart, FAR),
        (Function::MakeDate, [Exact, Exact, Exact]) => (Opcode::MakeDate, FAR),
        (Function::AddMonths, [Exact, Exact]) => (Opcode::AddMonths, FAR),
        (Function::MonthsUntil, [Exact, Exact]) => (Opcode::MonthsUntil, FAR),
        (Function::ToLocal, [Exact, Bytes]) => (Opcode::ToLocal, SHIFTED),
        (Function::ToUtc, [Exact, Bytes]) => (Opcode::ToUtc, SHIFTED),
        (Function::TruncateTime, [Exact, Exact, Bytes]) => (Opcode::TruncateTime, Bounds::ANY),
        (Function::StartOfDay, [Exact, Bytes]) => (Opcode::StartOfDay, Bounds::ANY),
        (Function::AddDayTime, [Exact, Exact, Bytes]) => (Opcode::AddDayTime, Bounds::ANY),
        (Function::AddInterval, [Exact, Exact, Exact, Exact, Bytes]) => {
            (Opcode::AddInterval, Bounds::ANY)
        }
        (Function::MakeTimestamp, [Exact, Exact, Exact, Exact, Exact, Exact, Bytes]) => {
            (Opcode::MakeTimestamp, Bounds::ANY)
        }
        (Function::MakeDayTime, [Exact, Exact, Exact, Exact]) => (Opcode::MakeDayTime, Bounds::ANY),
        (Function::MakeYearMonth, [Exact, Exact]) => (Opcode::MakeYearMonth, FAR),
        (Function::ParseTime, [Bytes, Bytes, Bytes]) => (Opcode::ParseTime, Bounds::ANY),
        _ => return None,
    };
    let parameter = match function {
        Function::DatePart(part) => same_name!(part, DatePart => DateOpcode:
            Year Quarter Month Day DayOfYear Week YearOfWeek
            StartOfYear StartOfQuarter StartOfMonth EndOfMonth)
            as i32,
        _ => 0,
    };
    use Function::{MakeDate, MakeDayTime, MakeTimestamp, MakeYearMonth, ParseTime};
    let fails =
        matches!(function, MakeDate | MakeTimestamp | MakeDayTime | MakeYearMonth | ParseTime);
    let signature = Signature::fails_if(fails);
    let result = chain.emit(opcode, operands, parameter, signature);
    Some(chain.fit(result, bounds))
}

fn print(
    chain: &mut Chain,
    function: Function,
    kinds: &[Kind],
    operands: &[Operand],
) -> Option<Value> {
    const PRINTS: Signature = Signature { allocates: true, ..Signature::TOTAL };
    let saturates = chain.on_error == OnError::Wrap;
    let (opcode, signature) = match (function, kinds) {
        (Function::PrintTime, [Exact, Bytes, Bytes]) => (Opcode::PrintTime, PRINTS),
        (Function::InBinary, [Exact]) => (Opcode::InBinary, PRINTS),
        (Function::ChangeBase, [Bytes, Exact, Exact]) => {
            (Opcode::ChangeBase, Signature { fails: !saturates, gives_null: true, ..PRINTS })
        }
        _ => return None,
    };
    let text = chain.emit(opcode, operands, saturates.into(), signature);
    Some(chain.typed(text))
}

fn convert(chain: &mut Chain, value: Value, from: Kind, to: Kind) -> Option<Value> {
    let to_decimal = matches!(chain.result_type(), DataType::Decimal { .. });
    match (from, to) {
        (Exact, Exact) if to_decimal => exact::rescale(chain, value.into(), Rounding::HalfUp),
        (Exact, Exact) => exact::rescale(chain, value.into(), Rounding::Down),
        (Exact, Float) => Some(exact_to_float(chain, value)),
        (Float, Exact) if to_decimal => {
            let operands = [value.operand, chain.constants.integer(scale_of(chain.result_type()))];
            let signature = Signature { gives_null: true, ..Signature::FAILS };
            let unscaled = chain.emit(Opcode::FloatToDecimal, &operands, 0, signature);
            Some(chain.fit(unscaled, Bounds::ANY))
        }
        (Float, Exact) => Some(float_to_integer(chain, value.operand)),
        (Float, Float) => Some(chain.fit_float(value.operand)),
        (Bytes, Bytes) => Some(chain.typed(value.operand)),
        _ => None,
    }
}

fn exact_to_float(chain: &mut Chain, value: Value) -> Value {
    let (scale, to) = (scale_of(value.data_type), chain.result_type());
    let storage = storage(to) as i32;
    if scale == 0 && Bounds::of(DataType::Int64).contains(value.bounds) {
        return total(chain, Opcode::IntegerToFloat, &[value.operand], storage);
    }
    // One division rounds correctly if doubles hold both of its operands exactly.
    if to == DataType::Float64 && value.bounds.magnitude() < 1 << 53 && scale <= 22 {
        let unscaled = total(chain, Opcode::IntegerToFloat, &[value.operand], storage);
        let unit = chain.constants.float(10i128.pow(scale as u32) as f64);
        return total(chain, Opcode::FloatDivide, &[unscaled.operand, unit], 0);
    }
    let operands = [value.operand, chain.constants.integer(scale)];
    total(chain, Opcode::DecimalToFloat, &operands, storage)
}

fn float_to_integer(chain: &mut Chain, value: Operand) -> Value {
    let checked = chain.on_error != OnError::Wrap;
    let mut room = Bounds::of(chain.result_type());
    if !checked {
        // Java casts to a byte or a short by way of an int.
        room = room.union(Bounds::of(DataType::Int32));
    }
    let operands = [value, chain.constants.integer(room.low), chain.constants.integer(room.high)];
    let signature = Signature::fails_if(checked);
    let integer = chain.emit(Opcode::FloatToInteger, &operands, checked.into(), signature);
    chain.fit(integer, room)
}
