//! From expression trees to steps: leaves, control flow, and the order of evaluation.
//!
//! Registers form a stack. An expression gets one for its result and may use all above it.

use std::cmp::Ordering;

use ferro_column::storage;
use ferro_device::{Error, Result};
use ferro_plan::primitive::Effect;
use ferro_plan::{DataType, Expr, Fold, Function, OnError, Op, Scalar};

use crate::bounds::Bounds;
use crate::chain::Chain;
use crate::fragment::{Fragment, Kind, Operand, Value};
use crate::kernels::{EQUAL, GREATER, LESS, Opcode};
use crate::program::Constants;
use crate::{functions, primitives};

mod scopes;

/// An entry of the kernel's table of columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Input(usize),
    Output(usize),
}

pub struct Compiler<'a> {
    input: &'a [DataType],
    pub slots: Vec<Slot>,
    pub constants: Constants,
    /// Those in scope, with the innermost last.
    variables: Vec<scopes::Variable>,
}

impl<'a> Compiler<'a> {
    pub fn new(input: &'a [DataType]) -> Self {
        Self { input, slots: vec![], constants: Constants::default(), variables: vec![] }
    }

    /// Code that evaluates `expr` and stores it as output number `index`.
    pub fn output(&mut self, index: usize, expr: &Expr) -> Result<Fragment> {
        let mut code = self.compile(expr, 0)?;
        let slot = self.slot(Slot::Output(index));
        code.push(Opcode::Store, &[code.value.operand], slot);
        Ok(code)
    }

    /// Checks that `expr` can read input column `index`.
    pub fn check_column(&self, index: usize, expr: &Expr) -> Result<()> {
        if self.input.get(index).map(|&actual| storage(actual)) == Some(storage(expr.data_type)) {
            return Ok(());
        }
        let (wanted, input) = (expr.data_type, self.input);
        Err(Error::Internal(format!("column {index} of {input:?} does not have type {wanted:?}")))
    }

    fn compile(&mut self, expr: &Expr, register: usize) -> Result<Fragment> {
        let mut code = Fragment::new(register, expr.data_type);
        let kind = Kind::of(expr.data_type);
        let alike = |arg: &Expr| Kind::of(arg.data_type) == kind;
        match (&expr.op, expr.args.as_slice()) {
            (&Op::Column(index), []) => {
                self.check_column(index, expr)?;
                code.push(Opcode::Load, &[], self.slot(Slot::Input(index)));
                code.nullability.columns.insert(index);
            }
            (Op::Literal(value), []) if is_of_kind(value, kind) => self.literal(&mut code, value),
            (&Op::Variable(number), []) => {
                (code.value, code.nullability) =
                    self.variable(number).ok_or_else(|| malformed(expr))?;
            }
            (&Op::Let(first), [values @ .., body]) if alike(body) => {
                self.bind(&mut code, first, values, body)?;
            }
            (&Op::Loop(first), [initial, count, step]) if alike(initial) && alike(step) => {
                self.repeat(&mut code, first, [initial, count, step])?;
            }
            (Op::And, args @ [_, ..]) => self.connect(&mut code, Opcode::And, args)?,
            (Op::Or, args @ [_, ..]) => self.connect(&mut code, Opcode::Or, args)?,
            (Op::Case, [branches @ .., otherwise])
                if branches.len() % 2 == 0
                    && branches.iter().skip(1).step_by(2).chain([otherwise]).all(alike) =>
            {
                self.case(&mut code, branches, otherwise)?;
            }
            (Op::Coalesce, args @ [_, ..]) if args.iter().all(alike) => {
                self.coalesce(&mut code, args)?;
            }
            (Op::IsNull, [arg]) => self.is_null(&mut code, arg)?,
            (Op::InSet(items), [arg])
                if items.iter().all(|item| is_of_kind(item, Kind::of(arg.data_type))) =>
            {
                self.in_set(&mut code, arg, items)?;
            }
            (Op::Try, [arg]) if alike(arg) => {
                let value = code.include(self.compile(arg, register)?);
                code.take(value);
                code.catch(0);
            }
            (Op::Raise, []) => code.push(Opcode::Fail, &[], 0).raises = true,
            (&Op::Fold(fold @ (Fold::Murmur3 | Fold::XxHash64)), [seed, args @ ..]) => {
                self.hash(&mut code, fold, seed, args)?;
            }
            (&Op::Fold(fold), args @ [_, ..]) if args.iter().all(alike) => {
                self.extreme(&mut code, fold, args)?;
            }
            (Op::Call { function: Function::Not, .. }, [arg]) if can_be_negated(arg) => {
                code.value = code.include(negate(self.compile(arg, register)?));
            }
            (&Op::Call { function, on_error }, args) => {
                let values = self.arguments(&mut code, args, true)?;
                let mut chain = self.chain(&mut code, values.len(), on_error);
                let value = functions::lower(&mut chain, function, &values);
                chain.finish(value.ok_or_else(|| malformed(expr))?);
            }
            (&Op::Primitive { function, on_error, ref types }, args) => {
                let stops = !function.definition().effects.contains(&Effect::SeesNulls);
                let values = self.arguments(&mut code, args, stops)?;
                let mut chain = self.chain(&mut code, values.len(), on_error);
                let value = primitives::lower(&mut chain, function, &values, types);
                chain.finish(value.ok_or_else(|| malformed(expr))?);
            }
            _ => return Err(malformed(expr)),
        }
        Ok(code.close())
    }

    fn chain<'c>(
        &'c mut self,
        code: &'c mut Fragment,
        args: usize,
        on_error: OnError,
    ) -> Chain<'c> {
        Chain::new(code, &mut self.constants, args, on_error)
    }

    fn slot(&mut self, slot: Slot) -> i32 {
        let index = self.slots.iter().position(|&known| known == slot).unwrap_or(self.slots.len());
        if index == self.slots.len() {
            self.slots.push(slot);
        }
        index as i32
    }

    fn literal(&mut self, code: &mut Fragment, value: &Scalar) {
        match self.constants.scalar(value) {
            Some(constant) => code.value.operand = constant,
            None => {
                code.push(Opcode::Null, &[], 0);
                code.nullability.always = true;
            }
        }
        if let Scalar::Int(value) = value {
            code.value.bounds = Bounds::exactly(*value);
        }
    }

    /// Evaluates a function's arguments into consecutive registers.
    fn arguments(
        &mut self,
        code: &mut Fragment,
        args: &[Expr],
        stops_at_null: bool,
    ) -> Result<Vec<Value>> {
        let compiled = args.iter().zip(code.register..).map(|(arg, at)| self.compile(arg, at));
        let compiled: Vec<_> = compiled.collect::<Result<_>>()?;
        // Stopping at a null can only be told from not stopping if a later argument may raise.
        let last_to_raise = compiled.iter().rposition(Fragment::raises).unwrap_or(0);
        let mut values = Vec::new();
        for (index, argument) in compiled.into_iter().enumerate() {
            let value = code.include(argument);
            let in_register = matches!(value.operand, Operand::Register(_));
            if stops_at_null && index < last_to_raise && in_register {
                code.exit(Opcode::JumpIfNull, &[value.operand]);
            }
            values.push(value);
        }
        Ok(values)
    }

    fn connect(&mut self, code: &mut Fragment, opcode: Opcode, args: &[Expr]) -> Result<()> {
        let mut so_far = self.constants.integer(opcode == Opcode::And);
        for arg in args {
            let next = code.include(self.compile(arg, code.register + 1)?);
            code.exit(opcode, &[so_far, next.operand]);
            so_far = code.value.operand;
        }
        Ok(())
    }

    fn case(&mut self, code: &mut Fragment, branches: &[Expr], otherwise: &Expr) -> Result<()> {
        let mut bounds = Vec::new();
        for branch in branches.chunks(2) {
            let condition = code.run(self.compile(&branch[0], code.register)?);
            let test = code.steps.len();
            code.push(Opcode::JumpUnlessTrue, &[condition.operand], 0);
            let value = code.include(self.compile(&branch[1], code.register)?);
            code.take(value);
            code.exit(Opcode::Jump, &[]);
            code.land(test);
            bounds.push(value.bounds);
        }
        let value = code.include(self.compile(otherwise, code.register)?);
        code.take(value);
        code.value.bounds = bounds.into_iter().fold(value.bounds, Bounds::union);
        Ok(())
    }

    fn coalesce(&mut self, code: &mut Fragment, args: &[Expr]) -> Result<()> {
        for (index, arg) in args.iter().enumerate() {
            let next = self.compile(arg, code.register)?;
            keep_least_nullable(code, &next, index);
            let value = code.run(next);
            code.take(value);
            if index + 1 < args.len() {
                code.exit(Opcode::JumpIfValid, &[code.value.operand]);
            }
        }
        Ok(())
    }

    fn is_null(&mut self, code: &mut Fragment, arg: &Expr) -> Result<()> {
        if let Op::Column(index) = arg.op {
            self.check_column(index, arg)?;
            code.push(Opcode::ColumnIsNull, &[], self.slot(Slot::Input(index)));
        } else {
            let value = code.run(self.compile(arg, code.register)?);
            code.push(Opcode::IsNull, &[value.operand], 0);
        }
        Ok(())
    }

    fn in_set(&mut self, code: &mut Fragment, arg: &Expr, items: &[Scalar]) -> Result<()> {
        let mut items: Vec<_> = items.iter().collect();
        items.sort_by(|a, b| set_order(a, b));
        let mut operands = vec![code.include(self.compile(arg, code.register)?).operand];
        operands.extend(items.into_iter().filter_map(|item| self.constants.scalar(item)));
        let opcodes = [Opcode::InIntegers, Opcode::InFloats, Opcode::InBytes];
        code.push(Kind::of(arg.data_type).pick(opcodes), &operands, 0);
        Ok(())
    }

    fn extreme(&mut self, code: &mut Fragment, fold: Fold, args: &[Expr]) -> Result<()> {
        let opcodes = [Opcode::ExtremeInteger, Opcode::ExtremeFloat, Opcode::ExtremeBytes];
        let opcode = Kind::of(code.value.data_type).pick(opcodes);
        let sign = if fold == Fold::Greatest { 1 } else { -1 };
        for (index, arg) in args.iter().enumerate() {
            let next = self.compile(arg, code.register + index.min(1))?;
            keep_least_nullable(code, &next, index);
            let value = code.run(next);
            if index == 0 {
                code.take(value);
            } else {
                code.push(opcode, &[code.value.operand, value.operand], sign);
            }
        }
        Ok(())
    }

    fn hash(&mut self, code: &mut Fragment, fold: Fold, seed: &Expr, args: &[Expr]) -> Result<()> {
        let opcode = if fold == Fold::Murmur3 { Opcode::Murmur3 } else { Opcode::XxHash64 };
        code.value.operand = code.run(self.compile(seed, code.register)?).operand;
        for arg in args {
            let next = code.run(self.compile(arg, code.register + 1)?);
            code.push(opcode, &[code.value.operand, next.operand], storage(arg.data_type) as i32);
            code.value.operand = Operand::Register(code.register);
        }
        Ok(())
    }
}

/// For a result that is null only if all arguments are, and so no more often than any one of them.
fn keep_least_nullable(code: &mut Fragment, argument: &Fragment, index: usize) {
    if index == 0 || argument.nullability.risk() < code.nullability.risk() {
        code.nullability = argument.nullability.clone();
    }
}

/// Whether a predicate's answer comes from its last step alone.
fn can_be_negated(predicate: &Expr) -> bool {
    matches!(
        predicate.op,
        Op::IsNull | Op::InSet(_) | Op::Call { function: Function::Compare(_), .. }
    )
}

fn negate(mut predicate: Fragment) -> Fragment {
    let last = predicate.steps.last_mut().expect("a predicate has a step");
    match last.opcode {
        Opcode::CompareIntegers | Opcode::CompareFloats | Opcode::CompareBytes => {
            last.parameter ^= LESS | EQUAL | GREATER;
        }
        _ => last.negated = true,
    }
    predicate
}

fn is_of_kind(value: &Scalar, kind: Kind) -> bool {
    match value {
        Scalar::Null => true,
        Scalar::Int(_) => kind == Kind::Exact,
        Scalar::Float(_) => kind == Kind::Float,
        Scalar::Bytes(_) => kind == Kind::Bytes,
    }
}

/// The order in which the kernel searches a set.
fn set_order(a: &Scalar, b: &Scalar) -> Ordering {
    match (a, b) {
        (Scalar::Int(a), Scalar::Int(b)) => a.cmp(b),
        (Scalar::Float(a), Scalar::Float(b)) => {
            a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
        }
        (Scalar::Bytes(a), Scalar::Bytes(b)) => (a.len(), a).cmp(&(b.len(), b)),
        _ => (*a == Scalar::Null).cmp(&(*b == Scalar::Null)),
    }
}

fn malformed(expr: &Expr) -> Error {
    let args: Vec<_> = expr.args.iter().map(|arg| arg.data_type).collect();
    let op: String = format!("{:?}", expr.op).chars().take(200).collect();
    Error::Internal(format!("{op} cannot give {:?} from {args:?}", expr.data_type))
}
