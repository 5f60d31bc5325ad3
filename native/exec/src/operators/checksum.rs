//! Sums up the rows that pass, for the map output's checksum.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_compute::checksum;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

pub fn open(context: &Rc<Context>, input: Source) -> Source {
    Source::new(context, input.types().to_vec(), Checksum(input))
}

struct Checksum(Source);

impl Operator for Checksum {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let Some(rows) = self.0.pass(demand)? else { return Ok(None) };
        context.add_checksum(checksum(&context.stream, &rows)?);
        Ok(Some(rows))
    }
}
