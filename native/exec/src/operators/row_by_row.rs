//! Projections and filters.
//!
//! When a row fails, the rows before it go out first, and the error follows only if more are asked
//! for. So a limit above hides the failure, as it does in Spark.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_device::Stream;
use ferro_plan::Expressions;

use crate::context::Context;
use crate::evaluate::Site;
use crate::source::{Operator, Source};
use crate::{Error, Result};

pub fn project(context: &Rc<Context>, input: Source, columns: &Expressions) -> Result<Source> {
    let site = Site::new(&context.stream, columns, input.types())?;
    let types = site.types().to_vec();
    let output = |_: &Stream, _, results| Ok(results);
    Ok(Source::new(context, types, RowByRow { input, site, output, failure: None }))
}

pub fn filter(context: &Rc<Context>, input: Source, condition: &Expressions) -> Result<Source> {
    let site = Site::new(&context.stream, condition, input.types())?;
    let types = input.types().to_vec();
    let output =
        |stream: &Stream, rows: Batch, results: Batch| rows.filter(stream, results.column(0));
    Ok(Source::new(context, types, RowByRow { input, site, output, failure: None }))
}

struct RowByRow {
    input: Source,
    site: Site,
    /// From the input rows and the expressions' results.
    output: fn(&Stream, Batch, Batch) -> ferro_device::Result<Batch>,
    failure: Option<Error>,
}

impl Operator for RowByRow {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let Some(rows) = self.input.next()? else { return Ok(None) };
        let results;
        (results, self.failure) = self.site.evaluate_until_failure(&context.stream, &rows)?;
        Ok(Some((self.output)(&context.stream, rows.slice(0..results.rows()), results)?))
    }
}
