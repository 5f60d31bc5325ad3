//! Runs an evaluator on as many rows as there is memory for.

use ferro_column::{Batch, Column};
use ferro_device::Stream;
use ferro_expr::{Evaluated, Evaluator};
use ferro_plan::{DataType, Expr};

use super::spread::is_wide;
use super::{serial, wide};
use crate::contract::Pace;
use crate::error::Result;

/// What became of some first rows of a batch. Of any rows there is at least one, or a failure.
pub struct Prefix {
    pub rows: Batch,
    /// Whether they end because the next row fails.
    pub failed: bool,
}

impl Prefix {
    pub fn whole(rows: &Batch) -> Self {
        Self { rows: rows.clone(), failed: false }
    }

    /// Takes these rows through one more step, which may end them sooner.
    pub fn then(self, step: impl FnOnce(&Batch) -> Result<Self>) -> Result<Self> {
        let Self { rows, failed } = step(&self.rows)?;
        Ok(Self { failed: failed || (self.failed && rows.rows() == self.rows.rows()), rows })
    }
}

pub struct Kernels {
    list: Vec<Expr>,
    pub evaluator: Evaluator,
    pace: Pace,
}

impl Kernels {
    pub fn new(stream: &Stream, list: Vec<Expr>, input: &[DataType]) -> Result<Self> {
        Ok(Self { evaluator: Evaluator::new(stream, &list, input)?, list, pace: Pace::default() })
    }

    /// Evaluates rows until one fails, or until their text fills the memory that a step may take. Also
    /// marks the odd rows, if there are any. Those have no results yet.
    pub fn run(&self, stream: &Stream, input: &Batch) -> Result<(Prefix, Option<Column>)> {
        self.pace.fit(stream, input.rows(), |rows| {
            let Evaluated { columns, failed_row, odd, .. } =
                self.run_all(stream, &input.slice(0..rows))?;
            let done = 0..failed_row.unwrap_or(rows);
            let results = Batch::new(rows, columns).slice(done.clone());
            Ok((
                Prefix { rows: results, failed: failed_row.is_some() },
                odd.map(|odd| odd.slice(done)),
            ))
        })
    }

    /// Leaves no row heavy.
    pub fn run_all(&self, stream: &Stream, input: &Batch) -> ferro_device::Result<Evaluated> {
        let budget = stream.device().row_budget();
        let evaluated = self.evaluator.evaluate_within(input, budget)?;
        serial::complete(stream, &self.list, input, evaluated, |list, rows| {
            let spread = || wide::evaluate(stream, list, rows);
            let columns = match rows.rows() {
                _ if !list.iter().any(is_wide) => None,
                // Elements take more room as rows, and halving cannot help a single row.
                1 => stream.attempt_within(stream.device().step_bytes(), spread)?.unwrap_or(None),
                _ => spread()?,
            };
            match columns {
                Some(columns) => Ok(Evaluated { columns, ..Evaluated::default() }),
                None => serial::evaluate_heavy(stream, list, rows, budget),
            }
        })
    }
}
