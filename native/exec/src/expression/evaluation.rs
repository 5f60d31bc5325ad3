//! Runs an evaluator on as many rows as there is memory for.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_expr::Evaluator;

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
    pub evaluator: Rc<Evaluator>,
    pace: Pace,
}

impl Kernels {
    pub fn new(evaluator: Evaluator) -> Self {
        Self { evaluator: Rc::new(evaluator), pace: Pace::default() }
    }

    /// Evaluates rows until one fails, or until their text fills the memory that a step may take.
    pub fn run(&self, stream: &Stream, input: &Batch) -> Result<Prefix> {
        self.pace.fit(stream, input.rows(), |rows| self.run_all(&input.slice(0..rows)))
    }

    fn run_all(&self, input: &Batch) -> Result<Prefix> {
        let evaluated = self.evaluator.evaluate(input)?;
        let results = Batch::new(input.rows(), evaluated.columns);
        Ok(match evaluated.failed_row {
            None => Prefix { rows: results, failed: false },
            Some(failed) => Prefix { rows: results.slice(0..failed), failed: true },
        })
    }
}
