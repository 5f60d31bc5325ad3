//! Window functions over a task's whole input.

use std::rc::Rc;

use ferro_column::{Batch, Stored};
use ferro_compute::{window, window_types};
use ferro_plan::{SortKey, WindowFunction};

use crate::Result;
use crate::context::Context;
use crate::source::{Operator, Source, working_bytes};

pub fn open(context: &Rc<Context>, plan: ferro_plan::Window) -> Result<Source> {
    let ferro_plan::Window { input, partition_by, order_by, functions } = plan;
    let input = super::open(context, *input)?;
    let mut types = input.types().to_vec();
    types.extend(functions.iter().flat_map(|function| window_types(function, input.types())));
    Ok(Source::new(context, types, Window { input, partition_by, order_by, functions }))
}

struct Window {
    input: Source,
    partition_by: Vec<usize>,
    order_by: Vec<SortKey>,
    functions: Vec<WindowFunction>,
}

impl Operator for Window {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        let stream = &context.stream;
        let batches = self.input.store_all()?;
        if batches.is_empty() {
            return Ok(None);
        }
        let _reservation = stream.reserve(working_bytes(&batches));
        let all = Stored::concat(stream, self.input.types(), batches)?;
        Ok(Some(window(stream, &all, &self.partition_by, &self.order_by, &self.functions)?))
    }
}
