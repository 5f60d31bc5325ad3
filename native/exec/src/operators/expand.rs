//! Several projections of each row, for grouping sets and distinct aggregates.

use std::rc::Rc;

use ferro_column::{Batch, Stored};
use ferro_plan::Expressions;

use crate::context::Context;
use crate::evaluate::Site;
use crate::source::{Operator, Source};
use crate::{Error, Result};

pub fn open(context: &Rc<Context>, input: Source, projections: &[Expressions]) -> Result<Source> {
    let sites =
        projections.iter().map(|projection| Site::new(&context.stream, projection, input.types()));
    let projections: Vec<_> = sites.collect::<Result<_>>()?;
    let first =
        projections.first().ok_or_else(|| Error::Request("an expand has no projection".into()))?;
    Ok(Source::new(context, first.types().to_vec(), Expand { input, projections, current: None }))
}

struct Expand {
    input: Source,
    projections: Vec<Site>,
    /// An input batch, and its next projection.
    current: Option<(Stored, usize)>,
}

impl Operator for Expand {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        if self.current.is_none() {
            self.current = self.input.next_stored()?.map(|rows| (rows, 0));
        }
        let Some((rows, index)) = self.current.take() else { return Ok(None) };
        let output =
            self.projections[index].evaluate(&context.stream, &rows.load(&context.stream)?)?;
        self.current = (index + 1 < self.projections.len()).then_some((rows, index + 1));
        Ok(Some(output))
    }
}
