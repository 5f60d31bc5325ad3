//! The code of one expression. Jumps are relative, so fragments can be joined freely.

use std::collections::BTreeSet;

use ferro_plan::DataType;

use crate::bounds::Bounds;
use crate::kernels::{Interpreter, Opcode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Register(usize),
    /// An index into the program's constants.
    Constant(usize),
}

/// An `Instruction` before it is encoded.
pub struct Step {
    pub opcode: Opcode,
    pub result: usize,
    pub operands: Vec<Operand>,
    pub parameter: i32,
    pub negated: bool,
    pub skip: usize,
    pub caught: usize,
    /// It may fail, and nothing catches that yet.
    pub raises: bool,
    pub allocates: bool,
    /// It may leave a row to Spark.
    pub leaves: bool,
    /// Its time depends on the values, and has no bound.
    pub is_slow: bool,
    /// The smallest that has it.
    pub interpreter: Interpreter,
}

impl Step {
    pub fn new(opcode: Opcode, result: usize, operands: &[Operand], parameter: i32) -> Self {
        Self {
            opcode,
            result,
            operands: operands.to_vec(),
            parameter,
            negated: false,
            skip: 0,
            caught: result,
            raises: false,
            allocates: false,
            leaves: false,
            is_slow: false,
            interpreter: Interpreter::Light,
        }
    }
}

/// When a value can be null.
#[derive(Clone, Default)]
pub struct Nullability {
    /// Whatever the input.
    pub always: bool,
    /// If one of these input columns has nulls.
    pub columns: BTreeSet<usize>,
}

impl Nullability {
    pub fn include(&mut self, other: &Self) {
        self.always |= other.always;
        self.columns.extend(&other.columns);
    }

    /// How likely a null is, as a rank.
    pub fn risk(&self) -> (bool, usize) {
        (self.always, self.columns.len())
    }
}

/// How a register holds a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Exact,
    Float,
    Bytes,
}

impl Kind {
    pub fn of(data_type: DataType) -> Self {
        match data_type {
            _ if data_type.is_bytes() => Self::Bytes,
            _ if data_type.is_float() => Self::Float,
            _ => Self::Exact,
        }
    }

    /// Picks among the opcodes for integers, floats and bytes.
    pub fn pick(self, opcodes: [Opcode; 3]) -> Opcode {
        opcodes[self as usize]
    }
}

/// Where a value is once its code has run, and what is known about it.
#[derive(Clone, Copy)]
pub struct Value {
    pub operand: Operand,
    pub data_type: DataType,
    pub bounds: Bounds,
}

/// Code that changes only `register` and those above it.
pub struct Fragment {
    pub register: usize,
    pub steps: Vec<Step>,
    /// In `register`, unless it is a constant or a variable.
    pub value: Value,
    pub nullability: Nullability,
    /// Jumps that will go to the end.
    exits: Vec<usize>,
}

impl Fragment {
    pub fn new(register: usize, data_type: DataType) -> Self {
        let (operand, bounds) = (Operand::Register(register), Bounds::of(data_type));
        let value = Value { operand, data_type, bounds };
        Self { register, steps: vec![], value, nullability: Nullability::default(), exits: vec![] }
    }

    pub fn raises(&self) -> bool {
        self.steps.iter().any(|step| step.raises)
    }

    /// Adds a step whose result goes to this fragment's register.
    pub fn push(&mut self, opcode: Opcode, operands: &[Operand], parameter: i32) -> &mut Step {
        self.steps.push_mut(Step::new(opcode, self.register, operands, parameter))
    }

    /// Adds a jump to what will be the end when [`Self::close`] is called.
    pub fn exit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.exits.push(self.steps.len());
        self.push(opcode, operands, 0);
    }

    /// Adds an argument's code. A null there may make this fragment null.
    pub fn include(&mut self, argument: Fragment) -> Value {
        self.nullability.include(&argument.nullability);
        self.run(argument)
    }

    /// Adds the code of an argument whose nulls do not come through.
    pub fn run(&mut self, argument: Fragment) -> Value {
        self.steps.extend(argument.steps);
        argument.value
    }

    /// Copies a value to this fragment's register, unless it is there.
    pub fn take(&mut self, value: Value) {
        if value.operand != Operand::Register(self.register) {
            self.push(Opcode::Move, &[value.operand], 0);
        }
    }

    /// Points the jump at step `from` to the next step that is added.
    pub fn land(&mut self, from: usize) {
        self.steps[from].skip = self.steps.len() - from - 1;
    }

    /// Makes a failure of any step from `first` on end this fragment with null.
    pub fn catch(&mut self, first: usize) {
        for index in first..self.steps.len() {
            if std::mem::take(&mut self.steps[index].raises) {
                self.steps[index].caught = self.register;
                self.nullability.always = true;
                self.land(index);
            }
        }
    }

    pub fn close(mut self) -> Self {
        for exit in std::mem::take(&mut self.exits) {
            self.land(exit);
        }
        self
    }
}
