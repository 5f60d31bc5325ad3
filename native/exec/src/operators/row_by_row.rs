//! Projections and filters.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_plan::Expressions;

use crate::context::Context;
use crate::contract::{Demand, Operator, RowTest, Source, pick};
use crate::error::Result;
use crate::expression::Site;

pub fn project(context: &Rc<Context>, mut input: Source, columns: &Expressions) -> Result<Source> {
    let site = Site::new(context, columns, input.types())?;
    if site.as_columns().is_some_and(|columns| input.push_columns(&columns)) {
        return Ok(input);
    }
    Ok(Source::new(context, site.types().to_vec(), Project { input, site }))
}

pub fn filter(context: &Rc<Context>, mut input: Source, condition: &Expressions) -> Result<Source> {
    let site = Site::new(context, condition, input.types())?;
    if !site.is_slow() && site.as_test().is_some_and(|test| input.push_test(test)) {
        return Ok(input);
    }
    let types = input.types().to_vec();
    let output = (0..types.len()).collect();
    Ok(Source::new(context, types, Filter { input, site: Some(site), output }))
}

/// Just some columns of the input.
pub fn columns(context: &Rc<Context>, input: Source, output: Vec<usize>) -> Source {
    Source::new(context, pick(input.types(), &output), Filter { input, site: None, output })
}

struct Project {
    input: Source,
    site: Site,
}

impl Operator for Project {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let evaluated = self.site.next(&context.stream, &mut self.input, demand)?;
        Ok(evaluated.map(|(_, results)| results))
    }

    fn push_test(&mut self, test: RowTest) -> bool {
        let below = test.through(|column| self.site.origin(column));
        !self.site.raises() && below.is_some_and(|test| self.input.push_test(test))
    }
}

struct Filter {
    input: Source,
    /// The condition, unless the input applies it.
    site: Option<Site>,
    output: Vec<usize>,
}

impl Filter {
    /// A scan tests whole batches, so it gets a slow condition only if all rows are wanted.
    fn hand_down(&mut self) {
        if self.site.as_ref().and_then(Site::as_test).is_some_and(|test| self.input.push_test(test))
        {
            self.site = None;
            if self.input.push_columns(&self.output) {
                self.output = (0..self.output.len()).collect();
            }
        }
    }
}

impl Operator for Filter {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        if demand == Demand::ALL {
            self.hand_down();
        }
        let (stream, output) = (&context.stream, |rows: Batch| rows.project(self.output.clone()));
        let Some(site) = &self.site else { return Ok(self.input.pass(demand)?.map(output)) };
        let Some((rows, results)) = site.next(stream, &mut self.input, demand)? else {
            return Ok(None);
        };
        Ok(Some(output(rows).filter(stream, results.column(0))?))
    }

    fn push_test(&mut self, test: RowTest) -> bool {
        let below = test.through(|column| Some(self.output[column]));
        !self.site.as_ref().is_some_and(Site::raises)
            && below.is_some_and(|test| self.input.push_test(test))
    }

    fn push_columns(&mut self, columns: &[usize]) -> bool {
        self.output = pick(&self.output, columns);
        true
    }
}
