//! Values that the JVM gives for each row in turn, such as those of `randn`.

use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_plan::SparkCall;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;
use crate::expression::Trip;

pub fn open(context: &Rc<Context>, input: Source, call: &SparkCall) -> Result<Source> {
    let (trip, types) =
        (Trip::new(context, call, input.types())?, [input.types(), &call.types].concat());
    Ok(Source::new(context, types, Ask { input, trip }))
}

/// It passes no test on to its input, since each row that is dropped there would move the others.
struct Ask {
    input: Source,
    trip: Trip,
}

impl Operator for Ask {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        // Not as a step of work, which may be done again with fewer rows.
        let Some(rows) = self.input.pass(demand)? else { return Ok(None) };
        let answered = self.trip.append_once(stream, &rows)?;
        if answered.rows() < rows.rows() {
            self.input
                .put_back(vec![Slice::store(stream, &rows.slice(answered.rows()..rows.rows()))?]);
        }
        Ok(Some(answered))
    }
}
