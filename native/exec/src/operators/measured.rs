//! Records the metrics of one Spark operator.

use std::rc::Rc;

use ferro_column::Batch;

use crate::Result;
use crate::context::Context;
use crate::source::{Operator, Source};

pub fn open(context: &Rc<Context>, input: Source, id: usize) -> Source {
    context.metrics.declare(id);
    Source::new(context, input.types().to_vec(), Measured { input, id })
}

struct Measured {
    input: Source,
    id: usize,
}

impl Operator for Measured {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        let batch = context.metrics.measure(&context.stream, self.id, || self.input.next())?;
        context.metrics.add_rows(self.id, batch.as_ref().map_or(0, Batch::rows));
        Ok(batch)
    }
}
