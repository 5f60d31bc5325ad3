//! Sort and top-N.

use std::rc::Rc;

use ferro_column::{Batch, Stored};
use ferro_plan::SortKey;

use crate::Result;
use crate::context::Context;
use crate::source::{Operator, Source, working_bytes};

pub fn open(
    context: &Rc<Context>,
    input: Source,
    keys: Vec<SortKey>,
    limit: Option<usize>,
) -> Source {
    Source::new(context, input.types().to_vec(), Sort { input, keys, limit })
}

struct Sort {
    input: Source,
    keys: Vec<SortKey>,
    limit: Option<usize>,
}

impl Operator for Sort {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        let stream = &context.stream;
        let mut batches = Vec::new();
        while let Some(mut batch) = self.input.next()? {
            // A row outside its own batch's first N is outside the first N of all.
            if self.limit.is_some_and(|limit| limit < batch.rows() / 2) {
                batch = ferro_compute::sort(stream, &batch, &self.keys, self.limit)?;
            }
            batches.push(Stored::new(stream, &batch)?);
        }
        if batches.is_empty() {
            return Ok(None);
        }
        let _reservation = stream.reserve(working_bytes(&batches));
        let all = Stored::concat(stream, self.input.types(), batches)?;
        Ok(Some(ferro_compute::sort(stream, &all, &self.keys, self.limit)?))
    }
}
