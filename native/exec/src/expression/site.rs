//! One list of expressions in a plan.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, Expressions, Op};

use super::evaluation::{Kernels, Prefix};
use super::spark_calls::SparkCalls;
use crate::context::Context;
use crate::contract::{Demand, RowTest, Source, TestKind, pick};
use crate::error::{Error, Result};

pub struct Site {
    id: u32,
    types: Vec<DataType>,
    /// For each expression, the input column that it merely is.
    copies: Vec<Option<usize>>,
    /// The evaluator's input. All columns if a row can fail, since Spark then needs that row.
    reads: Vec<usize>,
    calls: Option<SparkCalls>,
    kernels: Kernels,
}

/// The results for some first rows of a batch.
pub struct Evaluated {
    pub results: Batch,
    /// The error of the next row, if that is why they end.
    pub failure: Option<Error>,
}

impl Site {
    pub fn new(context: &Context, expressions: &Expressions, input: &[DataType]) -> Result<Self> {
        let Expressions { site, list, calls } = expressions;
        let calls = (!calls.is_empty()).then(|| SparkCalls::new(context, calls, input));
        let calls = calls.transpose()?;
        let (evaluator, reads) = match &calls {
            None => compile(&context.stream, list, input)?,
            Some(calls) => {
                (Evaluator::new(&context.stream, list, &calls.types)?, (0..input.len()).collect())
            }
        };
        let copy = |expr: &Expr| match expr.op {
            Op::Column(column) if input.get(column) == Some(&expr.data_type) => Some(column),
            _ => None,
        };
        Ok(Self {
            id: *site,
            types: list.iter().map(|expr| expr.data_type).collect(),
            copies: list.iter().map(copy).collect(),
            reads,
            calls,
            kernels: Kernels::new(evaluator),
        })
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn raises(&self) -> bool {
        self.calls.is_some() || self.kernels.evaluator.raises()
    }

    pub fn is_slow(&self) -> bool {
        self.kernels.evaluator.is_slow()
    }

    pub fn reads(&self) -> &[usize] {
        &self.reads
    }

    /// The input column that a result merely is.
    pub fn origin(&self, result: usize) -> Option<usize> {
        self.copies[result]
    }

    /// The input columns, if the expressions are nothing else.
    pub fn as_columns(&self) -> Option<Vec<usize>> {
        self.copies.iter().copied().collect()
    }

    /// A condition as a test, if it is one that a scan can apply.
    pub fn as_test(&self) -> Option<RowTest> {
        let kind = TestKind::Condition(Rc::clone(&self.kernels.evaluator));
        let is_simple = !self.raises() && !self.kernels.evaluator.produces_text();
        is_simple.then(|| RowTest { columns: self.reads.clone(), kind })
    }

    /// Some next rows of a source, and their results. If the row after them fails, the source ends with
    /// that error.
    pub fn next(
        &self,
        stream: &Stream,
        input: &mut Source,
        demand: Demand,
    ) -> Result<Option<(Batch, Batch)>> {
        let evaluated = input.work(demand, |rows| {
            let evaluated = self.evaluate_some(stream, rows)?;
            let done = evaluated.results.rows();
            Ok(((rows.slice(0..done), evaluated), done))
        })?;
        let Some((rows, Evaluated { results, failure })) = evaluated else { return Ok(None) };
        failure.into_iter().for_each(|failure| input.end_with(failure));
        Ok(Some((rows, results)))
    }

    /// For rows that Spark evaluates all of.
    pub fn evaluate(&self, stream: &Stream, input: &Batch) -> Result<Batch> {
        let (mut parts, mut done) = (Vec::new(), 0);
        while parts.is_empty() || done < input.rows() {
            let evaluated = self.evaluate_some(stream, &input.slice(done..input.rows()))?;
            evaluated.failure.map_or(Ok(()), Err)?;
            done += evaluated.results.rows();
            parts.push(evaluated.results);
        }
        Ok(Batch::concat(stream, &parts)?)
    }

    /// Evaluates rows until one fails, or until their text fills the memory that a step may take.
    pub fn evaluate_some(&self, stream: &Stream, input: &Batch) -> Result<Evaluated> {
        self.evaluate_read(stream, &input.project(self.reads.iter().copied()))
    }

    /// The same for a batch of just the columns in [`Self::reads`].
    pub fn evaluate_read(&self, stream: &Stream, read: &Batch) -> Result<Evaluated> {
        let finish = |rows: &Batch| self.kernels.run(stream, rows);
        let Prefix { rows: results, failed } = match &self.calls {
            Some(calls) => calls.run(stream, read, finish)?,
            None => finish(read)?,
        };
        if !failed {
            return Ok(Evaluated { results, failure: None });
        }
        let row = read.slice(results.rows()..results.rows() + 1).pack(stream)?.to_vec();
        Ok(Evaluated { results, failure: Some(Error::Row { site: self.id, row }) })
    }
}

/// An evaluator, and the input columns that it takes.
fn compile(stream: &Stream, list: &[Expr], input: &[DataType]) -> Result<(Evaluator, Vec<usize>)> {
    let (mut renumbered, mut reads) = (list.to_vec(), Vec::new());
    renumbered.iter_mut().for_each(|expr| renumber(expr, &mut reads));
    if reads.iter().any(|&column| column >= input.len()) {
        return Err(Error::Request("an expression names a column that its input lacks".into()));
    }
    let evaluator = Evaluator::new(stream, &renumbered, &pick(input, &reads))?;
    if evaluator.raises() && !reads.iter().copied().eq(0..input.len()) {
        return Ok((Evaluator::new(stream, list, input)?, (0..input.len()).collect()));
    }
    Ok((evaluator, reads))
}

/// Numbers an expression's columns by their places in `reads`, which gains those it lacks.
fn renumber(expr: &mut Expr, reads: &mut Vec<usize>) {
    if let Op::Column(column) = &mut expr.op {
        *column = reads.iter().position(|read| read == column).unwrap_or_else(|| {
            reads.push(*column);
            reads.len() - 1
        });
    }
    expr.args.iter_mut().for_each(|argument| renumber(argument, reads));
}
