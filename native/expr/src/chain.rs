//! The steps of one function, which follow those of its arguments.

use ferro_plan::primitive::{self, Definition, Effect, Gives, Takes};
use ferro_plan::{DataType, OnError, Primitive};

use crate::bounds::Bounds;
use crate::fragment::{Fragment, Operand, Value};
use crate::kernels::{Interpreter, Opcode};
use crate::program::Constants;

/// Each step's result takes the place of the first argument.
pub struct Chain<'a> {
    code: &'a mut Fragment,
    pub constants: &'a mut Constants,
    pub on_error: OnError,
    first_step: usize,
    /// The register above the arguments.
    spare: usize,
}

impl<'a> Chain<'a> {
    pub fn new(
        code: &'a mut Fragment,
        constants: &'a mut Constants,
        args: usize,
        on_error: OnError,
    ) -> Self {
        let (first_step, spare) = (code.steps.len(), code.register + args);
        Self { code, constants, on_error, first_step, spare }
    }

    pub fn result_type(&self) -> DataType {
        self.code.value.data_type
    }

    pub fn emit(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        parameter: i32,
        fails: bool,
    ) -> Operand {
        let step = self.code.push(opcode, operands, parameter);
        step.raises = fails;
        Operand::Register(step.result)
    }

    /// Calls a primitive, and makes its result fit the function's type.
    pub fn primitive(&mut self, function: Primitive, operands: &[Operand]) -> Value {
        let Definition { operands: takes, more, gives, interpreter, effects, .. } =
            function.definition();
        self.code.nullability.always |= effects.contains(&Effect::GivesNull);
        let step = self.code.push(Opcode::Primitive, operands, function as i32);
        step.raises = effects.contains(&Effect::Fails);
        step.allocates = effects.contains(&Effect::Allocates);
        step.leaves = effects.contains(&Effect::Leaves);
        // A constant's size is known, and that of other text is not.
        let mut kinds = takes.iter().chain(more.iter().cycle()).zip(operands);
        step.is_slow = interpreter != primitive::Interpreter::Light
            && kinds.any(|kind| matches!(kind, (Takes::Bytes, Operand::Register(_))));
        step.interpreter = match interpreter {
            primitive::Interpreter::Light => Interpreter::Light,
            primitive::Interpreter::Basic => Interpreter::Basic,
            primitive::Interpreter::Full => Interpreter::Full,
        };
        let result = Operand::Register(step.result);
        match gives {
            Gives::Exact | Gives::Bytes | Gives::Any => self.typed(result),
            Gives::Far => self.fit(result, Bounds::within(1 << 40)),
            Gives::Shifted => self.fit(result, Bounds::within((1 << 63) + 86_400_000_000)),
            Gives::Unbounded => self.fit(result, Bounds::ANY),
            Gives::Float => self.fit_float(result),
        }
    }

    /// A step that has no parameter and always has a result.
    pub fn plain(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.emit(opcode, operands, 0, false)
    }

    /// The same, but it leaves all arguments as they are. A chain has room for one such result.
    pub fn aside(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        let step = self.code.push(opcode, operands, 0);
        (step.result, step.caught) = (self.spare, self.spare);
        Operand::Register(self.spare)
    }

    /// A result that is known to fit the function's type.
    pub fn typed(&self, operand: Operand) -> Value {
        Value { operand, ..self.code.value }
    }

    /// Makes an exact result within `bounds` fit the function's type.
    pub fn fit(&mut self, operand: Operand, bounds: Bounds) -> Value {
        let data_type = self.result_type();
        let room = Bounds::of(data_type);
        if room.contains(bounds) {
            return Value { operand, data_type, bounds };
        }
        let is_decimal = matches!(data_type, DataType::Decimal { .. });
        let fitted = if self.on_error == OnError::Wrap && !is_decimal {
            self.emit(Opcode::Wrap, &[operand], data_type.width() as i32 * 8, false)
        } else {
            self.check(operand, room)
        };
        self.typed(fitted)
    }

    pub fn check(&mut self, operand: Operand, room: Bounds) -> Operand {
        let (low, high) = (self.constants.integer(room.low), self.constants.integer(room.high));
        self.emit(Opcode::Check, &[operand, low, high], 0, true)
    }

    /// Rounds a double to the function's type.
    pub fn fit_float(&mut self, operand: Operand) -> Value {
        let narrow = self.result_type() == DataType::Float32;
        let operand = if narrow { self.plain(Opcode::RoundToFloat32, &[operand]) } else { operand };
        self.typed(operand)
    }

    pub fn finish(&mut self, result: Value) {
        self.code.value = result;
        if self.on_error != OnError::Raise {
            self.code.catch(self.first_step);
        }
    }
}
