//! The expressions that have variables.

use ferro_device::Result;
use ferro_plan::{DataType, Expr};

use super::Compiler;
use crate::bounds::Bounds;
use crate::fragment::{Fragment, Nullability, Operand, Step, Value};
use crate::kernels::Opcode;

pub struct Variable {
    number: usize,
    value: Value,
    nullability: Nullability,
}

impl Compiler<'_> {
    pub(super) fn variable(&self, number: usize) -> Option<(Value, Nullability)> {
        let found = self.variables.iter().rfind(|variable| variable.number == number)?;
        Some((found.value, found.nullability.clone()))
    }

    pub(super) fn bind(
        &mut self,
        code: &mut Fragment,
        first: usize,
        values: &[Expr],
        body: &Expr,
    ) -> Result<()> {
        let mut bound = Vec::new();
        for (value, register) in values.iter().zip(code.register..) {
            let value = self.compile(value, register)?;
            let nullability = value.nullability.clone();
            bound.push((code.run(value), nullability));
        }
        let result = code.include(self.within(first, bound, body, code.register + values.len())?);
        code.take(result);
        code.value.bounds = result.bounds;
        Ok(())
    }

    /// The value, the count and the index take a register each.
    pub(super) fn repeat(
        &mut self,
        code: &mut Fragment,
        first: usize,
        [initial, count, step]: [&Expr; 3],
    ) -> Result<()> {
        let initial = code.include(self.compile(initial, code.register)?);
        code.take(initial);
        let count = code.run(self.compile(count, code.register + 1)?);

        let at = code.register + 2;
        let bounds = Bounds { low: 0, high: i128::from(i32::MAX) - 1 };
        let index = Value { operand: Operand::Register(at), data_type: DataType::Int32, bounds };
        code.steps.push(Step::new(Opcode::Move, at, &[self.constants.integer(-1)], 0));
        let head = code.steps.len();
        code.steps.push(Step::new(Opcode::Advance, at, &[index.operand, count.operand], 0));

        // By induction, the value is null only for a reason that the first value or a step has.
        let bound = vec![(index, Nullability::default()), (code.value, code.nullability.clone())];
        let next = code.include(self.within(first, bound, step, at + 1)?);
        code.take(next);
        code.push(Opcode::JumpBack, &[], (code.steps.len() - head) as i32).is_slow = true;
        code.land(head);
        Ok(())
    }

    /// Compiles `body` with more variables, numbered from `first`.
    fn within(
        &mut self,
        first: usize,
        bound: Vec<(Value, Nullability)>,
        body: &Expr,
        register: usize,
    ) -> Result<Fragment> {
        let outer = self.variables.len();
        for (number, (value, nullability)) in (first..).zip(bound) {
            self.variables.push(Variable { number, value, nullability });
        }
        let code = self.compile(body, register);
        self.variables.truncate(outer);
        code
    }
}
