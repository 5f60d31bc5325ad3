//! Projections and filters.
//!
//! When a row fails, the rows before it go out first, and the error follows only if more are asked
//! for. So a limit above hides the failure, as it does in Spark.

use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_plan::Expressions;

use crate::context::Context;
use crate::evaluate::{Evaluated, Site};
use crate::sieve::Test;
use crate::source::{Operator, Source, pick};
use crate::{Error, Result};

pub fn project(context: &Rc<Context>, mut input: Source, columns: &Expressions) -> Result<Source> {
    let site = Site::new(context, columns, input.types())?;
    if site.as_columns().is_some_and(|columns| input.keep(&columns)) {
        return Ok(input);
    }
    let types = site.types().to_vec();
    Ok(Source::new(context, types, Project(RowByRow { input, site, failure: None })))
}

pub fn filter(context: &Rc<Context>, mut input: Source, condition: &Expressions) -> Result<Source> {
    let site = Site::new(context, condition, input.types())?;
    if site.as_test().is_some_and(|test| input.sift(test)) {
        return Ok(input);
    }
    let types = input.types().to_vec();
    let output = (0..types.len()).collect();
    Ok(Source::new(
        context,
        types,
        Filter { rows: RowByRow { input, site, failure: None }, output },
    ))
}

struct RowByRow {
    input: Source,
    site: Site,
    failure: Option<Error>,
}

impl RowByRow {
    /// Some input rows, and the expressions' results for them.
    fn next(&mut self, context: &Context) -> Result<Option<(Batch, Batch)>> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let Some(rows) = self.input.next()? else { return Ok(None) };
        let Evaluated { results, failure } = self.site.evaluate_some(&context.stream, &rows)?;
        if failure.is_none() && results.rows() < rows.rows() {
            let rest = rows.slice(results.rows()..rows.rows());
            self.input.put_back(vec![Slice::store(&context.stream, &rest)?]);
        }
        self.failure = failure;
        Ok(Some((rows.slice(0..results.rows()), results)))
    }

    fn sift(&mut self, test: Option<Test>) -> bool {
        !self.site.raises() && test.is_some_and(|test| self.input.sift(test))
    }
}

struct Project(RowByRow);

impl Operator for Project {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        Ok(self.0.next(context)?.map(|(_, results)| results))
    }

    fn sift(&mut self, test: Test) -> bool {
        self.0.sift(test.through(|column| self.0.site.origin(column)))
    }
}

struct Filter {
    rows: RowByRow,
    output: Vec<usize>,
}

impl Operator for Filter {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let Some((rows, results)) = self.rows.next(context)? else { return Ok(None) };
        let rows = rows.project(self.output.iter().copied());
        Ok(Some(rows.filter(&context.stream, results.column(0))?))
    }

    fn sift(&mut self, test: Test) -> bool {
        self.rows.sift(test.through(|column| Some(self.output[column])))
    }

    fn keep(&mut self, columns: &[usize]) -> bool {
        self.output = pick(&self.output, columns);
        true
    }
}
