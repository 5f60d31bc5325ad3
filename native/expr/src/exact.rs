//! Arithmetic on integers and decimals. An integer is a decimal of scale 0.
//!
//! Where the operands' bounds show that 128 bits are enough, these use the light kernel's plain
//! integer steps, and otherwise its 256-bit counterparts.

use ferro_plan::{DataType, Primitive, Rounding};

use crate::bounds::{Bounds, power_of_ten};
use crate::chain::Chain;
use crate::fragment::{Operand, Value};
use crate::kernels::{self, Opcode};

pub fn scale_of(data_type: DataType) -> i32 {
    if let DataType::Decimal { scale, .. } = data_type { scale.into() } else { 0 }
}

pub fn rounding_parameter(rounding: Rounding) -> i32 {
    let rounding = match rounding {
        Rounding::Down => kernels::Rounding::Down,
        Rounding::HalfUp => kernels::Rounding::HalfUp,
        Rounding::HalfEven => kernels::Rounding::HalfEven,
        Rounding::Floor => kernels::Rounding::Floor,
        Rounding::Ceiling => kernels::Rounding::Ceiling,
    };
    rounding as i32
}

/// An exact number on its way to a function's type.
#[derive(Clone, Copy)]
pub struct Number {
    operand: Operand,
    bounds: Bounds,
    scale: i32,
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        Self { operand: value.operand, bounds: value.bounds, scale: scale_of(value.data_type) }
    }
}

/// Two operands, of which at most one must first be multiplied by a power of ten.
struct Aligned {
    numbers: [Number; 2],
    exponents: [i32; 2],
}

impl Aligned {
    /// `shift` is how many places the first operand gains on the second.
    fn new(first: Number, second: Number, shift: i32) -> Self {
        Self { numbers: [first, second], exponents: [shift.max(0), (-shift).max(0)] }
    }

    /// After scaling, if both fit 128 bits.
    fn bounds(&self) -> Option<(Bounds, Bounds)> {
        let scaled = |side: usize| self.numbers[side].bounds.scale_up(self.exponents[side]);
        scaled(0).zip(scaled(1))
    }

    /// The scaled operands. They must have [`Self::bounds`].
    fn narrow(&self, chain: &mut Chain) -> [Operand; 2] {
        [0, 1].map(|side| {
            let Number { operand, bounds, .. } = self.numbers[side];
            match (10i128.pow(self.exponents[side] as u32), operand) {
                (1, _) => operand,
                (factor, Operand::Constant(_)) if bounds.low == bounds.high => {
                    chain.constants.integer(bounds.low * factor)
                }
                (factor, _) => {
                    let factor = chain.constants.integer(factor);
                    chain.aside(Opcode::Multiply, &[operand, factor])
                }
            }
        })
    }

    /// The operands and then their exponents.
    fn wide(&self, chain: &mut Chain) -> Vec<Operand> {
        let exponents = self.exponents.map(|exponent| chain.constants.integer(exponent));
        [self.numbers.map(|number| number.operand), exponents].concat()
    }
}

/// `opcode` is `Add` or `Subtract`.
pub fn add(chain: &mut Chain, opcode: Opcode, left: Number, mut right: Number) -> Option<Value> {
    let scale = left.scale.max(right.scale);
    let aligned = Aligned::new(left, right, right.scale - left.scale);
    let combine = if opcode == Opcode::Add { Bounds::add } else { Bounds::subtract };
    if let Some(bounds) = aligned.bounds().and_then(|(left, right)| combine(left, right)) {
        let operands = aligned.narrow(chain);
        let operand = chain.plain(opcode, &operands);
        return rescale(chain, Number { operand, bounds, scale }, Rounding::HalfUp);
    }
    if opcode == Opcode::Subtract {
        let zero = chain.constants.integer(0);
        right.operand = chain.aside(Opcode::Subtract, &[zero, right.operand]);
    }
    let mut operands = Aligned { numbers: [left, right], ..aligned }.wide(chain);
    operands.push(dropped_places(chain, scale)?);
    Some(chain.primitive(Primitive::WideAdd, &operands))
}

pub fn multiply(chain: &mut Chain, left: Number, right: Number) -> Option<Value> {
    let scale = left.scale + right.scale;
    let droppable = power_of_ten(scale - scale_of(chain.result_type())).is_some();
    if let Some(bounds) = left.bounds.multiply(right.bounds).filter(|_| droppable) {
        let operand = chain.plain(Opcode::Multiply, &[left.operand, right.operand]);
        return rescale(chain, Number { operand, bounds, scale }, Rounding::HalfUp);
    }
    let operands = [left.operand, right.operand, dropped_places(chain, scale)?];
    Some(chain.primitive(Primitive::WideMultiply, &operands))
}

pub fn divide(chain: &mut Chain, dividend: Number, divisor: Number, rounding: Rounding) -> Value {
    let shift = scale_of(chain.result_type()) - dividend.scale + divisor.scale;
    let aligned = Aligned::new(dividend, divisor, shift);
    let rounding = rounding_parameter(rounding);
    let Some((dividend, divisor)) = aligned.bounds() else {
        let mut operands = aligned.wide(chain);
        operands.push(chain.constants.integer(rounding));
        return chain.primitive(Primitive::WideQuotient, &operands);
    };
    let operands = aligned.narrow(chain);
    let quotient = chain.emit(Opcode::Quotient, &operands, rounding, divisor.may_be_zero());
    chain.fit(quotient, dividend.divide(divisor))
}

/// `opcode` is `Remainder` or `Pmod`. The function's type has the greater of the two scales.
pub fn remainder(chain: &mut Chain, opcode: Opcode, dividend: Number, divisor: Number) -> Value {
    let aligned = Aligned::new(dividend, divisor, divisor.scale - dividend.scale);
    let Some((dividend, divisor)) = aligned.bounds() else {
        let mut operands = aligned.wide(chain);
        operands.push(chain.constants.integer(opcode == Opcode::Pmod));
        return chain.primitive(Primitive::WideRemainder, &operands);
    };
    // Java widens bytes and shorts before it adds them.
    let bits = match chain.result_type() {
        DataType::Int32 => 32,
        DataType::Int64 => 64,
        _ => 128,
    };
    let operands = aligned.narrow(chain);
    let rest = chain.emit(opcode, &operands, bits, divisor.may_be_zero());
    let most = if opcode == Opcode::Pmod { i128::MAX } else { dividend.magnitude() };
    chain.fit(rest, Bounds::within(most.min(divisor.magnitude().max(1) - 1)))
}

pub fn round(chain: &mut Chain, number: Number, rounding: Rounding, scale: i32) -> Option<Value> {
    let rounded = drop_places(chain, number, scale.min(number.scale), rounding)?;
    rescale(chain, rounded, rounding)
}

/// Takes a number to the function's scale, and makes it fit.
pub fn rescale(chain: &mut Chain, mut number: Number, rounding: Rounding) -> Option<Value> {
    let scale = scale_of(chain.result_type());
    if scale <= number.scale {
        let Number { operand, bounds, .. } = drop_places(chain, number, scale, rounding)?;
        return Some(chain.fit(operand, bounds));
    }
    let factor = power_of_ten(scale - number.scale)?;
    if number.bounds.multiply(Bounds::exactly(factor)).is_none() {
        number.bounds = Bounds::within(Bounds::of(chain.result_type()).high / factor);
        number.operand = chain.check(number.operand, number.bounds);
    }
    let bounds = number.bounds.multiply(Bounds::exactly(factor))?;
    let factor = chain.constants.integer(factor);
    let scaled = chain.plain(Opcode::Multiply, &[number.operand, factor]);
    Some(chain.fit(scaled, bounds))
}

fn drop_places(
    chain: &mut Chain,
    number: Number,
    scale: i32,
    rounding: Rounding,
) -> Option<Number> {
    if scale == number.scale {
        return Some(number);
    }
    let unit = power_of_ten(number.scale - scale)?;
    let operands = [number.operand, chain.constants.integer(unit)];
    let rounding = rounding_parameter(rounding);
    let operand = chain.emit(Opcode::Quotient, &operands, rounding, false);
    Some(Number { operand, bounds: number.bounds.divide(Bounds::exactly(unit)), scale })
}

/// By how many places an exact result of this scale exceeds the function's type.
fn dropped_places(chain: &mut Chain, scale: i32) -> Option<Operand> {
    let places = scale - scale_of(chain.result_type());
    (places >= 0).then(|| chain.constants.integer(places))
}
