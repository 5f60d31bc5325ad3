//! Expressions, with what it takes to report a row that fails.

use std::cell::Cell;
use std::rc::Rc;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, Expressions, Op};

use crate::sieve::{Kind, Test};
use crate::source::pick;
use crate::{Error, Result};

pub struct Site {
    id: u32,
    types: Vec<DataType>,
    /// For each expression, the input column that it merely is.
    copies: Vec<Option<usize>>,
    /// The evaluator's input. All columns if a row can fail, since Spark then needs that row.
    reads: Vec<usize>,
    evaluator: Rc<Evaluator>,
    /// Falls when the text that a batch produces does not fit in memory.
    most_rows: Cell<usize>,
}

/// The results for some first rows of a batch.
pub struct Evaluated {
    pub results: Batch,
    /// The error of the next row, if that is why they end.
    pub failure: Option<Error>,
}

impl Site {
    pub fn new(stream: &Stream, expressions: &Expressions, input: &[DataType]) -> Result<Self> {
        let (mut list, mut reads) = (expressions.list.clone(), Vec::new());
        list.iter_mut().for_each(|expr| renumber(expr, &mut reads));
        if reads.iter().any(|&column| column >= input.len()) {
            return Err(Error::Request("an expression names a column that its input lacks".into()));
        }
        let mut evaluator = Evaluator::new(stream, &list, &pick(input, &reads))?;
        if evaluator.raises() && !reads.iter().copied().eq(0..input.len()) {
            evaluator = Evaluator::new(stream, &expressions.list, input)?;
            reads = (0..input.len()).collect();
        }
        let copy = |expr: &Expr| match expr.op {
            Op::Column(column) if input[column] == expr.data_type => Some(column),
            _ => None,
        };
        Ok(Self {
            id: expressions.site,
            types: list.iter().map(|expr| expr.data_type).collect(),
            copies: expressions.list.iter().map(copy).collect(),
            reads,
            evaluator: Rc::new(evaluator),
            most_rows: Cell::new(usize::MAX),
        })
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn raises(&self) -> bool {
        self.evaluator.raises()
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
    pub fn as_test(&self) -> Option<Test> {
        let kind = Kind::Condition(Rc::clone(&self.evaluator));
        let is_simple = !self.raises() && !self.evaluator.produces_text();
        is_simple.then(|| Test { columns: self.reads.clone(), kind })
    }

    pub fn evaluate(&self, stream: &Stream, input: &Batch) -> Result<Batch> {
        self.evaluate_read(stream, &input.project(self.reads.iter().copied()))
    }

    /// The same for a batch of just the columns in [`Self::reads`].
    pub fn evaluate_read(&self, stream: &Stream, read: &Batch) -> Result<Batch> {
        let (mut parts, mut done) = (Vec::new(), 0);
        while parts.is_empty() || done < read.rows() {
            let evaluated = self.start(stream, &read.slice(done..read.rows()))?;
            evaluated.failure.map_or(Ok(()), Err)?;
            done += evaluated.results.rows();
            parts.push(evaluated.results);
        }
        Ok(Batch::concat(stream, &parts)?)
    }

    /// Evaluates rows until one fails, or until their text fills the memory that a step may take.
    pub fn evaluate_some(&self, stream: &Stream, input: &Batch) -> Result<Evaluated> {
        self.start(stream, &input.project(self.reads.iter().copied()))
    }

    fn start(&self, stream: &Stream, read: &Batch) -> Result<Evaluated> {
        loop {
            let rows = read.slice(0..read.rows().min(self.most_rows.get()));
            if rows.rows() <= 1 || !self.evaluator.produces_text() {
                return self.run(stream, &rows);
            }
            match stream.attempt_streaming(|| self.run(stream, &rows))? {
                Some(evaluated) => {
                    self.most_rows.update(|most| most.saturating_add(most / 8 + 1));
                    return Ok(evaluated);
                }
                None => self.most_rows.set(rows.rows() / 2),
            }
        }
    }

    fn run(&self, stream: &Stream, read: &Batch) -> Result<Evaluated> {
        let evaluated = self.evaluator.evaluate(read)?;
        let results = Batch::new(read.rows(), evaluated.columns);
        let Some(failed) = evaluated.failed_row else {
            return Ok(Evaluated { results, failure: None });
        };
        let row = read.slice(failed..failed + 1).pack(stream)?.to_vec();
        let failure = Some(Error::Row { site: self.id, row });
        Ok(Evaluated { results: results.slice(0..failed), failure })
    }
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
