//! One list of expressions in a plan.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_plan::{DataType, Expr, Expressions, Op};

use super::evaluation::{Kernels, Prefix};
use super::spark_calls::SparkCalls;
use super::trees::narrowed;
use super::trip::Trip;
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
    kernels: Rc<Kernels>,
    odd_rows: Option<Trip>,
}

/// The results for some first rows of a batch.
pub struct Evaluated {
    pub results: Batch,
    /// The error of the next row, if that is why they end.
    pub failure: Option<Error>,
}

impl Site {
    pub fn new(context: &Context, expressions: &Expressions, input: &[DataType]) -> Result<Self> {
        let Expressions { site, list, calls, odd_rows } = expressions;
        let calls = (!calls.is_empty()).then(|| SparkCalls::new(context, calls, input));
        let calls = calls.transpose()?;
        let odd_rows = odd_rows.as_ref().map(|call| Trip::new(context, call, input)).transpose()?;
        let (kernels, reads) = if calls.is_none() && odd_rows.is_none() {
            compile(&context.stream, list, input)?
        } else {
            let types = calls.as_ref().map_or(input, |calls| &calls.types);
            (Kernels::new(&context.stream, list.clone(), types)?, (0..input.len()).collect())
        };
        if kernels.evaluator.leaves_rows() && odd_rows.is_none() {
            return Err(Error::Request(
                "an expression may leave a row to Spark, but has no way to".into(),
            ));
        }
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
            kernels: Rc::new(kernels),
            odd_rows,
        })
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn raises(&self) -> bool {
        self.calls.is_some() || self.odd_rows.is_some() || self.kernels.evaluator.raises()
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
        let kernels = Rc::clone(&self.kernels);
        let test = move |stream: &Stream, rows: &Batch| {
            Ok(kernels.run_all(stream, rows)?.columns.remove(0))
        };
        let kind = TestKind::Condition(Rc::new(test));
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
        let finish = |rows: &Batch| match (self.kernels.run(stream, rows)?, &self.odd_rows) {
            ((results, Some(odd)), Some(trip)) => {
                results.then(|results| trip.fill_in(stream, rows, &odd, results))
            }
            ((results, _), _) => Ok(results),
        };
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

/// Kernels, and the input columns that they take.
fn compile(stream: &Stream, list: &[Expr], input: &[DataType]) -> Result<(Kernels, Vec<usize>)> {
    let (renumbered, reads) = narrowed(list);
    if reads.iter().any(|&column| column >= input.len()) {
        return Err(Error::Request("an expression names a column that its input lacks".into()));
    }
    let kernels = Kernels::new(stream, renumbered, &pick(input, &reads))?;
    if kernels.evaluator.raises() && !reads.iter().copied().eq(0..input.len()) {
        return Ok((Kernels::new(stream, list.to_vec(), input)?, (0..input.len()).collect()));
    }
    Ok((kernels, reads))
}
