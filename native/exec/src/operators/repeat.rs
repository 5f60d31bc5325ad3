//! Each row as many times as its last column says, for `explode` and its kin.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_compute::Repeats;
use ferro_plan::DataType;

use crate::context::Context;
use crate::contract::{Demand, Operator, Pace, Source};
use crate::error::{Error, Result};

pub fn open(context: &Rc<Context>, input: Source) -> Result<Source> {
    let [kept @ .., DataType::Int32 | DataType::Int64] = input.types() else {
        return Err(Error::Request("the last column of a repeat is not a count".into()));
    };
    let types = [kept, &[DataType::Int32]].concat();
    let most_rows = context.batch_rows(&types);
    Ok(Source::new(
        context,
        types,
        Repeat { input, most_rows, pace: Pace::default(), current: None },
    ))
}

struct Repeat {
    input: Source,
    most_rows: usize,
    pace: Pace,
    current: Option<Current>,
}

/// An input batch, without its counts, whose copies have not all gone out.
struct Current {
    rows: Batch,
    repeats: Repeats,
    done: usize,
}

impl Operator for Repeat {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        let Current { rows, repeats, done } = match self.current.take() {
            Some(current) => current,
            None => {
                let Some(batch) = self.input.pass(demand)? else { return Ok(None) };
                let last = batch.columns().len() - 1;
                let repeats = Repeats::new(stream, batch.column(last))?;
                Current { rows: batch.project(0..last), repeats, done: 0 }
            }
        };
        let most = self.pace.widen(demand).rows().min(self.most_rows).min(repeats.total() - done);
        let output = self.pace.fit(stream, most, |count| {
            let (sources, copies) = repeats.list(stream, done..done + count)?;
            Ok(rows.gather(stream, &sources)?.with_columns([copies]))
        })?;
        self.pace.count(output.rows());
        let end = done + output.rows();
        self.current = (end < repeats.total()).then_some(Current { rows, repeats, done: end });
        Ok(Some(output))
    }
}
