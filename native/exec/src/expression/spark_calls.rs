//! The parts of expressions that Spark evaluates. Only the columns that a part reads go to the JVM,
//! and of those only the rows that reach it.

use std::cell::Cell;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_plan::{DataType, SparkCall};

use super::evaluation::Prefix;
use super::trip::Trip;
use crate::context::Context;
use crate::error::Result;

/// Spark gets few rows at first, so that a limit in Spark does not have it evaluate a whole batch.
const FIRST_ROWS: usize = 1 << 10;
const GROWTH: usize = 8;
const MOST_ROWS: usize = 1 << 20;

pub struct SparkCalls {
    calls: Vec<Trip>,
    /// The input's types, then those of each call's results.
    pub types: Vec<DataType>,
    most_rows: Cell<usize>,
    /// Whether memory has cut some rows short, which wastes what Spark did for the others.
    was_cut: Cell<bool>,
}

impl SparkCalls {
    pub fn new(context: &Context, plans: &[SparkCall], input: &[DataType]) -> Result<Self> {
        let (mut calls, mut types) = (Vec::new(), input.to_vec());
        for plan in plans {
            calls.push(Trip::new(context, plan, &types)?);
            types.extend(&plan.types);
        }
        Ok(Self { calls, types, most_rows: Cell::new(FIRST_ROWS), was_cut: Cell::new(false) })
    }

    /// Has `finish` evaluate some first rows of `input`, with every call's results appended.
    pub fn run(
        &self,
        stream: &Stream,
        input: &Batch,
        finish: impl FnOnce(&Batch) -> Result<Prefix>,
    ) -> Result<Prefix> {
        let offered = input.slice(0..input.rows().min(self.most_rows.get()));
        let mut so_far = Prefix::whole(&offered);
        for call in &self.calls {
            so_far = so_far.then(|rows| call.append_some(stream, rows))?;
        }
        let results = so_far.then(finish)?;

        let (done, most) = (results.rows.rows(), self.most_rows.get());
        if done < offered.rows() {
            self.was_cut.set(true);
            self.most_rows.set(done.max(1));
        } else {
            let grown = if self.was_cut.get() { most + most / 8 + 1 } else { most * GROWTH };
            self.most_rows.set(grown.min(MOST_ROWS));
        }
        Ok(results)
    }
}
