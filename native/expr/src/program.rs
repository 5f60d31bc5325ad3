//! Constants and steps, in the form that the kernel reads.

use std::collections::HashMap;
use std::sync::Arc;

use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::Scalar;

use crate::fragment::{Operand, Step};
use crate::kernels::{self, Instruction, Interpreter, MOST_REGISTERS, RAISE};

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

/// A program in the host's memory.
pub struct Code {
    instructions: Vec<Instruction>,
    operands: Vec<i32>,
    constants: Constants,
    registers: i32,
    pub interpreter: Interpreter,
    pub raises: bool,
    pub allocates: bool,
    pub leaves: bool,
    pub is_slow: bool,
}

impl Code {
    pub fn new(steps: &[Step], constants: Constants) -> Result<Self> {
        let registers =
            steps.iter().map(|step| step.result.max(step.caught) + 1).max().unwrap_or(1);
        if registers > MOST_REGISTERS as usize {
            return Err(Error::Limit(format!(
                "an expression holds {registers} values at once, and the limit is {MOST_REGISTERS}"
            )));
        }
        let mut operands = Vec::new();
        let interpreter = steps.iter().map(interpreter_for).max_by_key(|kind| *kind as u8);
        Ok(Self {
            instructions: steps.iter().map(|step| encode(step, &mut operands)).collect(),
            operands,
            constants,
            registers: registers as i32,
            interpreter: interpreter.unwrap_or(Interpreter::Light),
            raises: steps.iter().any(|step| step.raises),
            allocates: steps.iter().any(|step| step.allocates),
            leaves: steps.iter().any(|step| step.leaves),
            is_slow: steps.iter().any(|step| step.is_slow),
        })
    }

    /// Calls `run` with the program as the host's kernel reads it.
    pub fn on_host<T>(&self, run: impl FnOnce(kernels::Program) -> T) -> T {
        let text: Vec<i128> = bytemuck::pod_collect_to_vec(&self.constants.text);
        let constants = self.constants_at(text.as_ptr().cast());
        run(kernels::Program {
            code: self.instructions.as_ptr(),
            length: self.instructions.len() as i32,
            registers: self.registers,
            operands: self.operands.as_ptr(),
            constants: constants.as_ptr(),
        })
    }

    /// The constants, given where their text is.
    fn constants_at(&self, text: *const u8) -> Vec<i128> {
        let mut values = self.constants.values.clone();
        self.constants.strings.values().for_each(|&index| values[index] += text as i128);
        values
    }
}

/// A program on the device.
pub struct Program {
    pub code: Arc<Code>,
    instructions: Buffer,
    operands: Buffer,
    constants: Buffer,
    /// The bytes of string constants, which results may point into.
    pub text: Buffer,
}

impl Program {
    pub fn upload(stream: &Stream, code: Code) -> Result<Self> {
        let text = stream.upload(&code.constants.text)?;
        Ok(Self {
            instructions: stream.upload(&code.instructions)?,
            operands: stream.upload(&code.operands)?,
            constants: stream.upload(&code.constants_at(text.ptr()))?,
            text,
            code: Arc::new(code),
        })
    }

    pub fn view(&self) -> kernels::Program {
        kernels::Program {
            code: self.instructions.ptr(),
            length: self.code.instructions.len() as i32,
            registers: self.code.registers,
            operands: self.operands.ptr(),
            constants: self.constants.ptr(),
        }
    }
}

/// The smallest that can run a step.
fn interpreter_for(step: &Step) -> Interpreter {
    match step.interpreter {
        Interpreter::Light if step.is_slow => Interpreter::Basic,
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
