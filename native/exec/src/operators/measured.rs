//! Records the metrics of one Spark operator.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::Batch;

use crate::Result;
use crate::context::Context;
use crate::sieve::Test;
use crate::source::{Operator, Source};

pub fn open(context: &Rc<Context>, input: Source, id: usize, name: &str) -> Source {
    context.metrics.declare(id);
    Source::new(context, input.types().to_vec(), Measured { input, id, name: name.into() })
}

struct Measured {
    input: Source,
    id: usize,
    name: Arc<str>,
}

impl Operator for Measured {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let (stream, metrics) = (&context.stream, &context.metrics);
        let batch =
            stream.named(&self.name, || metrics.measure(stream, self.id, || self.input.next()))?;
        metrics.add_rows(self.id, batch.as_ref().map_or(0, Batch::rows));
        Ok(batch)
    }

    fn sift(&mut self, test: Test) -> bool {
        self.input.sift(test)
    }

    fn keep(&mut self, columns: &[usize]) -> bool {
        self.input.keep(columns)
    }
}
