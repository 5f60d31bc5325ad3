//! Runs an evaluator on as many rows as there is memory for.

use std::cell::Cell;
use std::rc::Rc;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_expr::Evaluator;

use crate::Result;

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
    /// Falls when the text that a batch produces does not fit in memory.
    most_rows: Cell<usize>,
}

impl Kernels {
    pub fn new(evaluator: Evaluator) -> Self {
        Self { evaluator: Rc::new(evaluator), most_rows: Cell::new(usize::MAX) }
    }

    /// Evaluates rows until one fails, or until their text fills the memory that a step may take.
    pub fn run(&self, stream: &Stream, input: &Batch) -> Result<Prefix> {
        loop {
            let rows = input.slice(0..input.rows().min(self.most_rows.get()));
            let run = || self.run_all(&rows);
            let may_halve = rows.rows() > 1 && self.evaluator.produces_text();
            match if may_halve { stream.attempt_streaming(run)? } else { Some(run()?) } {
                Some(results) => {
                    self.most_rows.update(|most| most.saturating_add(most / 8 + 1));
                    return Ok(results);
                }
                None => self.most_rows.set(rows.rows() / 2),
            }
        }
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
