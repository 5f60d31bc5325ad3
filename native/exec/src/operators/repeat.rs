//! Each row as many times as its last column says, for `explode` and its kin.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_compute::Repeats;
use ferro_plan::DataType;

use crate::context::Context;
use crate::source::{Operator, Source};
use crate::{Error, Result};

pub fn open(context: &Rc<Context>, input: Source) -> Result<Source> {
    let [kept @ .., DataType::Int32 | DataType::Int64] = input.types() else {
        return Err(Error::Request("the last column of a repeat is not a count".into()));
    };
    let types = [kept, &[DataType::Int32]].concat();
    let most_rows = context.batch_rows(&types);
    Ok(Source::new(context, types, Repeat { input, most_rows, current: None }))
}

struct Repeat {
    input: Source,
    most_rows: usize,
    current: Option<Current>,
}

/// An input batch, without its counts, whose copies have not all gone out.
struct Current {
    rows: Batch,
    repeats: Repeats,
    done: usize,
}

impl Operator for Repeat {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let stream = &context.stream;
        let Current { rows, repeats, done } = match self.current.take() {
            Some(current) => current,
            None => {
                let Some(batch) = self.input.next()? else { return Ok(None) };
                let last = batch.columns().len() - 1;
                let repeats = Repeats::new(stream, batch.column(last))?;
                Current { rows: batch.project(0..last), repeats, done: 0 }
            }
        };
        let end = repeats.total().min(done + self.most_rows);
        let (sources, copies) = repeats.list(stream, done..end)?;
        let output = rows.gather(stream, &sources)?.with_columns([copies]);
        self.current = (end < repeats.total()).then_some(Current { rows, repeats, done: end });
        Ok(Some(output))
    }
}
