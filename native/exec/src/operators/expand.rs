//! Several projections of each row, for grouping sets and distinct aggregates.

use std::collections::VecDeque;
use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_plan::Expressions;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::{Error, Result};
use crate::expression::{Evaluated, Site};

pub fn open(context: &Rc<Context>, input: Source, projections: &[Expressions]) -> Result<Source> {
    let sites = projections.iter().map(|projection| Site::new(context, projection, input.types()));
    let projections: Vec<_> = sites.collect::<Result<_>>()?;
    let first =
        projections.first().ok_or_else(|| Error::Request("an expand has no projection".into()))?;
    Ok(Source::new(
        context,
        first.types().to_vec(),
        Expand { input, projections, waiting: VecDeque::new() },
    ))
}

struct Expand {
    input: Source,
    projections: Vec<Site>,
    /// What remains of an input batch: rows, and the projection that they still need.
    waiting: VecDeque<(Slice, usize)>,
}

impl Operator for Expand {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        if self.waiting.is_empty()
            && let Some(rows) = self.input.store(demand)?
        {
            self.waiting.extend((0..self.projections.len()).map(|index| (rows.clone(), index)));
        }
        let Some((rows, index)) = self.waiting.pop_front() else { return Ok(None) };
        let Evaluated { results, failure } =
            self.projections[index].evaluate_some(stream, &rows.load(stream)?)?;
        let done = results.rows();
        if let Some(failure) = failure {
            // Spark takes each row through all projections, so the others get as far as this row.
            self.waiting
                .iter_mut()
                .for_each(|(all, _)| *all = all.slice(0..all.rows() - rows.rows() + done));
            self.waiting.retain(|(all, _)| all.rows() > 0);
            self.input.end_with(failure);
        } else if done < rows.rows() {
            self.waiting.push_front((rows.slice(done..rows.rows()), index));
        }
        Ok(Some(results))
    }
}
