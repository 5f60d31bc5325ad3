//! Constants and steps, in the form that the kernel reads.

use std::collections::HashMap;

use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::Scalar;

use crate::fragment::{Operand, Step};
use crate::kernels::{self, FULL_REGISTERS, Instruction, Interpreter, LIGHT_REGISTERS, RAISE};

#[derive(Default)]
pub struct Constants {
    /// The bits of each value. A string has an offset in `text` in place of its address.
    values: Vec<i128>,
    text: Vec<u8>,
    /// Which value each string is. Equal ones, such as a time zone's table, are stored once.
    strings: HashMap<Vec<u8>, usize>,
}

impl Constants {
    pub fn integer(&mut self, value: impl Into<i128>) -> Operand {
        self.values.push(value.into());
        Operand::Constant(self.values.len() - 1)
    }

    pub fn float(&mut self, value: f64) -> Operand {
        self.integer(value.to_bits())
    }

    pub fn is_nonzero_float(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Constant(at) if f64::from_bits(self.values[at] as u64) != 0.0)
    }

    /// `None` for null.
    pub fn scalar(&mut self, value: &Scalar) -> Option<Operand> {
        match value {
            Scalar::Null => None,
            Scalar::Int(value) => Some(self.integer(*value)),
            Scalar::Float(value) => Some(self.float(*value)),
            Scalar::Bytes(bytes) => Some(self.bytes(bytes)),
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Operand {
        if let Some(&index) = self.strings.get(bytes) {
            return Operand::Constant(index);
        }
        self.strings.insert(bytes.to_vec(), self.values.len());
        let offset = self.text.len().next_multiple_of(16);
        self.text.resize(offset, 0);
        self.text.extend(bytes);
        self.integer((bytes.len() as i128) << 64 | offset as i128)
    }
}

/// A program on the device.
pub struct Program {
    code: Buffer,
    operands: Buffer,
    constants: Buffer,
    /// The bytes of string constants, which results may point into.
    pub text: Buffer,
    pub interpreter: Interpreter,
    pub raises: bool,
    pub allocates: bool,
    pub is_slow: bool,
}

impl Program {
    pub fn upload(stream: &Stream, steps: &[Step], mut constants: Constants) -> Result<Self> {
        let registers = steps.iter().map(|step| step.result + 1).max().unwrap_or(0);
        if registers > FULL_REGISTERS as usize {
            return Err(Error::Limit(format!(
                "an expression holds {registers} values at once, and the limit is {FULL_REGISTERS}"
            )));
        }
        let mut operands = Vec::new();
        let code: Vec<_> = steps.iter().map(|step| encode(step, &mut operands)).collect();
        let text = stream.upload(&constants.text)?;
        for &index in constants.strings.values() {
            constants.values[index] += text.ptr::<u8>() as i128;
        }
        let interpreter = steps.iter().map(interpreter_for).max_by_key(|kind| *kind as u8);
        Ok(Self {
            code: stream.upload(&code)?,
            operands: stream.upload(&operands)?,
            constants: stream.upload(&constants.values)?,
            text,
            interpreter: interpreter.unwrap_or(Interpreter::Light),
            raises: steps.iter().any(|step| step.raises),
            allocates: steps.iter().any(|step| step.allocates),
            is_slow: steps.iter().any(|step| step.is_slow),
        })
    }

    pub fn view(&self) -> kernels::Program {
        kernels::Program {
            code: self.code.ptr(),
            length: (self.code.len() / size_of::<Instruction>()) as i32,
            operands: self.operands.ptr(),
            constants: self.constants.ptr(),
        }
    }
}

/// The smallest that can run a step.
fn interpreter_for(step: &Step) -> Interpreter {
    let needs_more = step.is_slow || step.result >= LIGHT_REGISTERS as usize;
    match step.interpreter {
        Interpreter::Light if needs_more => Interpreter::Basic,
        own => own,
    }
}

fn encode(step: &Step, operands: &mut Vec<i32>) -> Instruction {
    let start = operands.len();
    operands.push(step.operands.len() as i32);
    operands.extend(step.operands.iter().map(|operand| match *operand {
        Operand::Register(index) => index as i32,
        Operand::Constant(index) => !(index as i32),
    }));
    Instruction {
        opcode: step.opcode,
        result: step.result as u8,
        caught: step.caught as u8,
        negated: step.negated,
        parameter: step.parameter,
        skip: if step.raises { RAISE } else { step.skip as i32 },
        operands: start as i32,
    }
}
