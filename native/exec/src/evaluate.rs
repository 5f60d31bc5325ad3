//! Expressions, with what it takes to report a row that fails.

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expressions};

use crate::{Error, Result};

pub struct Site {
    id: u32,
    types: Vec<DataType>,
    evaluator: Evaluator,
}

impl Site {
    pub fn new(stream: &Stream, expressions: &Expressions, input: &[DataType]) -> Result<Self> {
        let types = expressions.list.iter().map(|expr| expr.data_type).collect();
        Ok(Self {
            id: expressions.site,
            types,
            evaluator: Evaluator::new(stream, &expressions.list, input)?,
        })
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn evaluate(&self, stream: &Stream, input: &Batch) -> Result<Batch> {
        match self.evaluate_until_failure(stream, input)? {
            (output, None) => Ok(output),
            (_, Some(failure)) => Err(failure),
        }
    }

    /// The results for the rows before the first that fails, and that row's error.
    pub fn evaluate_until_failure(
        &self,
        stream: &Stream,
        input: &Batch,
    ) -> Result<(Batch, Option<Error>)> {
        let evaluated = self.evaluator.evaluate(input)?;
        let output = Batch::new(input.rows(), evaluated.columns);
        let Some(failed) = evaluated.failed_row else { return Ok((output, None)) };
        let row = input.slice(failed..failed + 1).pack(stream)?.to_vec();
        Ok((output.slice(0..failed), Some(Error::Row { site: self.id, row })))
    }
}
