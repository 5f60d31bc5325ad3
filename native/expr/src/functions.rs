//! The steps for each `Function`, by the kinds of its arguments.

use ferro_column::storage;
use ferro_plan::{Comparison, DataType, Function, OnError, Primitive, Rounding};

use crate::bounds::Bounds;
use crate::chain::Chain;
use crate::exact::{self, rounding_parameter, scale_of};
use crate::fragment::Kind::{self, Bytes, Exact, Float};
use crate::fragment::{Operand, Value};
use crate::kernels::{EQUAL, GREATER, LESS, Opcode};

/// `None` if the function does not take these arguments or give the chain's type.
pub fn lower(chain: &mut Chain, function: Function, args: &[Value]) -> Option<Value> {
    let kinds: Vec<_> = args.iter().map(|arg| Kind::of(arg.data_type)).collect();
    let operands: Vec<_> = args.iter().map(|arg| arg.operand).collect();
    match (function, kinds.as_slice(), Kind::of(chain.result_type())) {
        (Function::Convert, [Float, Exact], Exact) => {
            let scale = chain.constants.integer(scale_of(chain.result_type()));
            Some(chain.primitive(Primitive::FloatToDecimal, &[operands[0], operands[1], scale]))
        }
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
        (Function::Round { .. }, [Float, Exact], Float) | (_, [Float] | [Float, Float], Float) => {
            on_floats(chain, function, &operands)
        }
        (_, [Exact] | [Exact, Exact], Exact) => on_exact(chain, function, args, &operands),
        _ => None,
    }
}

/// One step, whose result always exists and fits.
fn total(chain: &mut Chain, opcode: Opcode, operands: &[Operand], parameter: i32) -> Value {
    let result = chain.emit(opcode, operands, parameter, false);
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
            chain.emit(Opcode::FloatDivide, &[a, by], checked.into(), checked)
        }
        (Function::Remainder, &[by, a]) => {
            return Some(chain.primitive(Primitive::FloatRemainder, &[a, by]));
        }
        (Function::Pmod, &[by, a]) => {
            let operands = [a, by, chain.constants.integer(storage)];
            return Some(chain.primitive(Primitive::FloatPmod, &operands));
        }
        (Function::Round { rounding, scale: scale @ -38..=38 }, &[a, digits]) => {
            let [scale, storage, rounding] = [scale.into(), storage, rounding_parameter(rounding)]
                .map(|constant| chain.constants.integer(constant));
            return Some(
                chain.primitive(Primitive::RoundFloat, &[a, digits, scale, storage, rounding]),
            );
        }
        _ => return None,
    };
    Some(chain.fit_float(result))
}

fn convert(chain: &mut Chain, value: Value, from: Kind, to: Kind) -> Option<Value> {
    let to_decimal = matches!(chain.result_type(), DataType::Decimal { .. });
    match (from, to) {
        (Exact, Exact) if to_decimal => exact::rescale(chain, value.into(), Rounding::HalfUp),
        (Exact, Exact) => exact::rescale(chain, value.into(), Rounding::Down),
        (Exact, Float) => Some(exact_to_float(chain, value)),
        (Float, Exact) if !to_decimal => Some(float_to_integer(chain, value.operand)),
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
    let operands =
        [value.operand, chain.constants.integer(scale), chain.constants.integer(storage)];
    chain.primitive(Primitive::DecimalToFloat, &operands)
}

fn float_to_integer(chain: &mut Chain, value: Operand) -> Value {
    let checked = chain.on_error != OnError::Wrap;
    let mut room = Bounds::of(chain.result_type());
    if !checked {
        // Java casts to a byte or a short by way of an int.
        room = room.union(Bounds::of(DataType::Int32));
    }
    let operands = [value, chain.constants.integer(room.low), chain.constants.integer(room.high)];
    let integer = chain.emit(Opcode::FloatToInteger, &operands, checked.into(), checked);
    chain.fit(integer, room)
}
