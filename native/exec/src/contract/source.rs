//! An operator's output as its consumer sees it.

use std::collections::VecDeque;
use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_plan::DataType;

use super::operator::Operator;
use super::pace::{Demand, Pace};
use super::row_test::RowTest;
use crate::context::Context;
use crate::error::{Error, Result};

/// Gives batches that are not empty, and not much larger than the device and the demand call for.
pub struct Source {
    context: Rc<Context>,
    types: Vec<DataType>,
    /// Rows that come before the operator's.
    backlog: VecDeque<Slice>,
    /// Dropped at its end, with all that it holds.
    operator: Option<Box<dyn Operator>>,
    /// What comes in place of the end.
    failure: Option<Error>,
    pace: Pace,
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
        Self {
            context: Rc::clone(context),
            types: types.to_vec(),
            backlog: rows.into_iter().filter(|slice| slice.rows() > 0).collect(),
            operator: None,
            failure: None,
            pace: Pace::default(),
            is_started: true,
        }
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    /// Gives `step` the next rows, or fewer if memory runs out, as [`Pace::fit`] does. With its outcome,
    /// it says how many of the first rows it has dealt with. The others come again.
    pub fn work<T>(
        &mut self,
        demand: Demand,
        step: impl FnMut(&Batch) -> Result<(T, usize)>,
    ) -> Result<Option<T>> {
        self.pass(demand)?.map(|rows| self.take(&rows, step)).transpose()
    }

    /// The same for a consumer that wants all rows and pays for each batch. Small ones are joined.
    pub fn work_in_bulk<T>(
        &mut self,
        step: impl FnMut(&Batch) -> Result<(T, usize)>,
    ) -> Result<Option<T>> {
        self.pass_in_bulk()?.map(|rows| self.take(&rows, step)).transpose()
    }

    fn take<T>(
        &mut self,
        rows: &Batch,
        mut step: impl FnMut(&Batch) -> Result<(T, usize)>,
    ) -> Result<T> {
        let stream = &self.context.stream;
        let (outcome, done) =
            self.pace.fit(stream, rows.rows(), |count| step(&rows.slice(0..count)))?;
        if done < rows.rows() {
            self.backlog.push_front(Slice::store(stream, &rows.slice(done..rows.rows()))?);
        }
        Ok(outcome)
    }

    /// The next rows, for a consumer that takes little memory for them.
    pub fn pass(&mut self, demand: Demand) -> Result<Option<Batch>> {
        self.is_started = true;
        let (demand, ideal) = (self.pace.widen(demand), self.context.batch_rows(&self.types));
        let wanted = demand.rows().min(ideal);
        let rows = loop {
            self.context.stream.check_cancelled()?;
            if !self.backlog.is_empty() {
                break self.context.take_rows(&self.types, &mut self.backlog, wanted)?;
            }
            let Some(operator) = &mut self.operator else {
                return self.failure.take().map_or(Ok(None), Err);
            };
            match operator.next(&self.context, demand)? {
                None => self.operator = None,
                Some(batch) if batch.rows() == 0 => {}
                Some(batch) if batch.rows() <= 2 * wanted => break batch,
                Some(batch) => self.backlog.push_back(Slice::store(&self.context.stream, &batch)?),
            }
        };
        self.pace.count(rows.rows());
        Ok(Some(rows))
    }

    fn pass_in_bulk(&mut self) -> Result<Option<Batch>> {
        let (stream, ideal) = (self.context.stream.clone(), self.context.batch_rows(&self.types));
        let (mut slices, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows < ideal.div_ceil(2) && bytes < stream.device().batch_bytes() {
            let batch = match self.pass(Demand::ALL) {
                // The rows before one that fails are consumed first, as in Spark.
                Err(failure @ Error::Row { .. }) if rows > 0 => {
                    self.end_with(failure);
                    None
                }
                batch => batch?,
            };
            let Some(batch) = batch else { break };
            if slices.is_empty() && batch.rows() >= ideal / 4 {
                return Ok(Some(batch));
            }
            let slice = Slice::store(&stream, &batch)?;
            (rows, bytes) = (rows + slice.rows(), bytes + slice.bytes());
            slices.push(slice);
        }
        Ok(if rows == 0 { None } else { Some(Slice::concat(&stream, &self.types, &slices)?) })
    }

    /// The next rows, in the form that can be kept.
    pub fn store(&mut self, demand: Demand) -> Result<Option<Slice>> {
        Ok(self.pass(demand)?.map(|rows| Slice::store(&self.context.stream, &rows)).transpose()?)
    }

    pub fn store_all(&mut self) -> Result<Vec<Slice>> {
        let mut slices = Vec::new();
        loop {
            slices.extend(self.backlog.drain(..));
            let Some(slice) = self.store(Demand::ALL)? else { return Ok(slices) };
            slices.push(slice);
        }
    }

    /// Returns rows that were taken, so that they come next.
    pub fn put_back(&mut self, rows: Vec<Slice>) {
        rows.into_iter().rev().for_each(|slice| self.backlog.push_front(slice));
    }

    /// For a consumer that has met a row that fails: the next pull gets the error, in place of rows.
    pub fn end_with(&mut self, failure: Error) {
        (self.backlog, self.operator, self.failure) = (VecDeque::new(), None, Some(failure));
    }

    /// As [`Operator::push_test`].
    pub fn push_test(&mut self, test: RowTest) -> bool {
        !self.is_started && self.operator.as_mut().is_some_and(|operator| operator.push_test(test))
    }

    /// As [`Operator::push_columns`].
    pub fn push_columns(&mut self, columns: &[usize]) -> bool {
        let promises = !self.is_started
            && self.operator.as_mut().is_some_and(|operator| operator.push_columns(columns));
        if promises {
            self.types = pick(&self.types, columns);
        }
        promises
    }
}

pub fn pick<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&at| items[at]).collect()
}
