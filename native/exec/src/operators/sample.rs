//! Weighted samples, from which the driver picks a range partitioning's bounds.

use std::rc::Rc;

use ferro_column::{Batch, Column, Indices};
use ferro_plan::{DataType, Scalar};

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

pub fn open(context: &Rc<Context>, input: Source, rows: usize) -> Source {
    let types = [input.types(), &[DataType::Float64]].concat();
    Source::new(context, types, Sample { input, rows: rows.max(1) })
}

struct Sample {
    input: Source,
    rows: usize,
}

impl Operator for Sample {
    fn next(&mut self, context: &Rc<Context>, _: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        self.input.work_in_bulk(|batch| {
            let picked = Indices::every(stream, batch.rows().div_ceil(self.rows), batch.rows())?;
            let weight = Scalar::Float(batch.rows() as f64 / picked.len() as f64);
            let weights = Column::repeat(stream, DataType::Float64, &weight, picked.len())?;
            Ok((batch.gather(stream, &picked)?.with_columns([weights]), batch.rows()))
        })
    }
}
