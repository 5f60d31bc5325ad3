//! Counts values as the rows pass, for the metrics of a table format's commands.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_compute::accumulators::Count;
use ferro_compute::{Accumulator, Aggregation};
use ferro_plan::Scalar;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

pub fn open(context: &Rc<Context>, input: Source, counts: &[(usize, usize)]) -> Result<Source> {
    let count = |&(column, _): &_| Rc::new(Count { input: Some(column) }) as Rc<dyn Accumulator>;
    let aggregation = Aggregation::new(input.types(), &[], counts.iter().map(count))?;
    let ids: Vec<_> = counts.iter().map(|&(_, id)| id).collect();
    ids.iter().for_each(|&id| context.metrics.declare(id));
    Ok(Source::new(context, input.types().to_vec(), Counting { input, aggregation, ids }))
}

struct Counting {
    input: Source,
    aggregation: Aggregation,
    ids: Vec<usize>,
}

impl Operator for Counting {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let (Context { stream, metrics, .. }, all) = (&**context, &self.aggregation);
        self.input.work(demand, |rows| {
            for (&id, count) in self.ids.iter().zip(all.of(stream, rows)?.to_rows(stream)?.concat())
            {
                let Scalar::Int(count) = count else { unreachable!("a count is an integer") };
                metrics.add_rows(id, count as usize);
            }
            Ok((rows.clone(), rows.rows()))
        })
    }
}
