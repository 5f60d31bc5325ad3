//! Offset and limit.

use std::rc::Rc;

use ferro_column::Batch;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

pub fn open(context: &Rc<Context>, input: Source, offset: usize, limit: Option<usize>) -> Source {
    let types = input.types().to_vec();
    Source::new(
        context,
        types,
        Limit { input, to_skip: offset, to_keep: limit.unwrap_or(usize::MAX) },
    )
}

struct Limit {
    input: Source,
    to_skip: usize,
    /// `usize::MAX` for all.
    to_keep: usize,
}

impl Operator for Limit {
    fn next(&mut self, _: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        if self.to_keep == 0 {
            return Ok(None);
        }
        let wanted = self.to_skip.saturating_add(self.to_keep.min(demand.rows()));
        Ok(self.input.pass(Demand::of(wanted))?.map(|batch| {
            let skipped = self.to_skip.min(batch.rows());
            let kept = self.to_keep.min(batch.rows() - skipped);
            self.to_skip -= skipped;
            self.to_keep -= if self.to_keep == usize::MAX { 0 } else { kept };
            batch.slice(skipped..skipped + kept)
        }))
    }
}
