//! How operators connect.

use std::rc::Rc;

use ferro_column::{Batch, Stored};
use ferro_plan::DataType;

use crate::Result;
use crate::context::Context;

pub trait Operator {
    /// The next batch, of any size, or `None` at the end. Not called again after that.
    fn next(&mut self, context: &Context) -> Result<Option<Batch>>;
}

/// An operator's output as its consumer sees it: batches that are neither empty nor oversized.
pub struct Source {
    context: Rc<Context>,
    types: Vec<DataType>,
    /// Dropped at its end, with all that it holds.
    operator: Option<Box<dyn Operator>>,
    /// An oversized batch, and how many of its rows have been handed out.
    rest: Option<(Stored, usize)>,
}

impl Source {
    pub fn new(
        context: &Rc<Context>,
        types: Vec<DataType>,
        operator: impl Operator + 'static,
    ) -> Self {
        Self { context: Rc::clone(context), types, operator: Some(Box::new(operator)), rest: None }
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn next(&mut self) -> Result<Option<Batch>> {
        let (context, target) = (&self.context, self.batch_rows());
        loop {
            context.host.check_interrupt()?;
            if let Some((stored, start)) = self.rest.take() {
                let end = stored.rows().min(start + target);
                let batch = stored.load(&context.stream)?.slice(start..end);
                self.rest = (end < stored.rows()).then_some((stored, end));
                return Ok(Some(batch));
            }
            let Some(operator) = &mut self.operator else { return Ok(None) };
            match operator.next(context)? {
                None => self.operator = None,
                Some(batch) if batch.rows() == 0 => {}
                Some(batch) if batch.rows() <= 2 * target => return Ok(Some(batch)),
                Some(batch) => self.rest = Some((Stored::new(&context.stream, &batch)?, 0)),
            }
        }
    }

    /// Like [`Self::next`], but joins small batches, for a consumer that pays for each.
    pub fn next_full(&mut self) -> Result<Option<Batch>> {
        let stream = self.context.stream.clone();
        let (mut batches, mut rows) = (Vec::new(), 0);
        while let Some(batch) = self.next()? {
            rows += batch.rows();
            if batches.is_empty() && rows >= self.batch_rows() / 4 {
                return Ok(Some(batch));
            }
            batches.push(Stored::new(&stream, &batch)?);
            if rows >= self.batch_rows() / 2 {
                break;
            }
        }
        Ok(if rows == 0 { None } else { Some(Stored::concat(&stream, &self.types, batches)?) })
    }

    pub fn next_stored(&mut self) -> Result<Option<Stored>> {
        Ok(self.next()?.map(|batch| Stored::new(&self.context.stream, &batch)).transpose()?)
    }

    pub fn store_all(&mut self) -> Result<Vec<Stored>> {
        std::iter::from_fn(|| self.next_stored().transpose()).collect()
    }

    fn batch_rows(&self) -> usize {
        self.context.batch_rows(row_bytes(&self.types))
    }
}

pub fn row_bytes(types: &[DataType]) -> usize {
    types.iter().map(|data_type| data_type.width() + 1).sum()
}

/// What to reserve for working on stored rows all at once: the rows, a joined copy, a reordered
/// copy, and indices.
pub fn working_bytes(batches: &[Stored]) -> usize {
    batches.iter().map(|batch| 3 * batch.bytes() + 32 * batch.rows()).sum()
}
