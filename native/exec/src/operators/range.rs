//! An arithmetic sequence.

use std::rc::Rc;

use crate::plan::RangeSlice;
use ferro_column::{Batch, Column};
use ferro_plan::DataType;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

pub fn open(context: &Rc<Context>, slot: u32) -> Result<Source> {
    Ok(Source::new(context, vec![DataType::Int64], context.parameters::<RangeSlice>(slot)?))
}

impl Operator for RangeSlice {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let rows =
            context.batch_rows(&[DataType::Int64]).min(self.rows as usize).min(demand.rows());
        if rows == 0 {
            return Ok(None);
        }
        let column =
            Column::sequence(&context.stream, DataType::Int64, self.first, self.step, rows)?;
        self.first = self.first.wrapping_add(self.step.wrapping_mul(rows as i64));
        self.rows -= rows as u64;
        context.metrics.count(|totals| totals.input_rows += rows);
        Ok(Some(Batch::new(rows, vec![column])))
    }
}
