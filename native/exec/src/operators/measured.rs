//! Records the metrics of one Spark operator.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::Batch;

use crate::context::Context;
use crate::contract::{Demand, Operator, RowTest, Source};
use crate::error::Result;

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
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let (stream, metrics) = (&context.stream, &context.metrics);
        let batch = stream
            .named(&self.name, || metrics.measure(stream, self.id, || self.input.pass(demand)))?;
        metrics.add_rows(self.id, batch.as_ref().map_or(0, Batch::rows));
        Ok(batch)
    }

    fn push_test(&mut self, test: RowTest) -> bool {
        self.input.push_test(test)
    }

    fn push_columns(&mut self, columns: &[usize]) -> bool {
        self.input.push_columns(columns)
    }
}
