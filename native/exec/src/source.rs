//! How operators connect.
//!
//! Between calls, an operator keeps its rows as spillable [`Slice`]s, but for a batch that it is
//! part of the way through. It never holds a reservation while it asks its input for rows.

use std::collections::VecDeque;
use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_plan::DataType;

use crate::Result;
use crate::context::Context;
use crate::sieve::Test;

pub trait Operator {
    /// The next batch, of any size, or `None` at the end. Not called again after that.
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>>;

    /// Offers a test that the consumer's rows must pass. True promises that all of them will.
    fn sift(&mut self, _test: Test) -> bool {
        false
    }

    /// Asks for just these columns, in this order. True promises them.
    fn keep(&mut self, _columns: &[usize]) -> bool {
        false
    }
}

/// An operator's output as its consumer sees it: batches that are neither empty nor oversized.
pub struct Source {
    context: Rc<Context>,
    types: Vec<DataType>,
    /// Rows that come before the operator's.
    backlog: VecDeque<Slice>,
    /// Dropped at its end, with all that it holds.
    operator: Option<Box<dyn Operator>>,
    is_started: bool,
}

impl Source {
    pub fn new(
        context: &Rc<Context>,
        types: Vec<DataType>,
        operator: impl Operator + 'static,
    ) -> Self {
        let operator: Box<dyn Operator> = Box::new(operator);
        Self { operator: Some(operator), is_started: false, ..Self::replay(context, &types, []) }
    }

    pub fn replay(
        context: &Rc<Context>,
        types: &[DataType],
        rows: impl IntoIterator<Item = Slice>,
    ) -> Self {
        let (context, backlog) = (Rc::clone(context), rows.into_iter().collect());
        Self { context, types: types.to_vec(), backlog, operator: None, is_started: true }
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn next(&mut self) -> Result<Option<Batch>> {
        self.is_started = true;
        let target = self.context.batch_rows(&self.types);
        loop {
            self.context.host.check_interrupt()?;
            if !self.backlog.is_empty() {
                return self.context.take_batch(&self.types, &mut self.backlog).map(Some);
            }
            let Some(operator) = &mut self.operator else { return Ok(None) };
            match operator.next(&self.context)? {
                None => self.operator = None,
                Some(batch) if batch.rows() == 0 => {}
                Some(batch) if batch.rows() <= 2 * target => return Ok(Some(batch)),
                Some(batch) => self.backlog.push_back(Slice::store(&self.context.stream, &batch)?),
            }
        }
    }

    /// Like [`Self::next`], but joins small batches, for a consumer that pays for each.
    pub fn next_full(&mut self) -> Result<Option<Batch>> {
        let (stream, target) = (self.context.stream.clone(), self.context.batch_rows(&self.types));
        let (mut slices, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows < target.div_ceil(2)
            && bytes < stream.device().batch_bytes()
            && let Some(batch) = self.next()?
        {
            if slices.is_empty() && batch.rows() >= target / 4 {
                return Ok(Some(batch));
            }
            let slice = Slice::store(&stream, &batch)?;
            (rows, bytes) = (rows + slice.rows(), bytes + slice.bytes());
            slices.push(slice);
        }
        Ok(if rows == 0 { None } else { Some(Slice::concat(&stream, &self.types, &slices)?) })
    }

    pub fn next_stored(&mut self) -> Result<Option<Slice>> {
        Ok(self.next()?.map(|batch| Slice::store(&self.context.stream, &batch)).transpose()?)
    }

    pub fn store_all(&mut self) -> Result<Vec<Slice>> {
        let mut slices = Vec::new();
        loop {
            slices.extend(self.backlog.drain(..));
            let Some(slice) = self.next_stored()? else { return Ok(slices) };
            slices.push(slice);
        }
    }

    /// Returns rows that were taken, so that they come next.
    pub fn put_back(&mut self, rows: Vec<Slice>) {
        rows.into_iter().rev().for_each(|slice| self.backlog.push_front(slice));
    }

    /// As [`Operator::sift`].
    pub fn sift(&mut self, test: Test) -> bool {
        !self.is_started && self.operator.as_mut().is_some_and(|operator| operator.sift(test))
    }

    /// As [`Operator::keep`].
    pub fn keep(&mut self, columns: &[usize]) -> bool {
        let kept = !self.is_started
            && self.operator.as_mut().is_some_and(|operator| operator.keep(columns));
        if kept {
            self.types = pick(&self.types, columns);
        }
        kept
    }
}

pub fn pick<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&at| items[at]).collect()
}
