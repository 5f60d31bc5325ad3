//! A broadcast's rows.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Stored};
use ferro_plan::DataType;

use super::input;
use crate::Result;
use crate::broadcast::Broadcast;
use crate::context::Context;
use crate::source::{Operator, Source};

pub fn open(context: &Rc<Context>, slot: u32, id: i64, types: Vec<DataType>) -> Source {
    Source::new(context, types.clone(), Some(BroadcastReader::new(context, slot, id, types)))
}

pub struct BroadcastReader {
    pub shared: Arc<Broadcast>,
    pub input: Source,
}

impl BroadcastReader {
    pub fn new(context: &Rc<Context>, slot: u32, id: i64, types: Vec<DataType>) -> Self {
        Self {
            shared: context.engine.broadcasts.entry(id),
            input: input::open(context, slot, types),
        }
    }

    pub fn rows(&mut self, context: &Context) -> Result<Arc<Stored>> {
        self.shared.rows(|| {
            let batches = self.input.store_all()?;
            let rows = Stored::concat(&context.stream, self.input.types(), batches)?;
            Ok(Stored::new(&context.stream, &rows)?)
        })
    }
}

impl Operator for Option<BroadcastReader> {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        let Some(mut reader) = self.take() else { return Ok(None) };
        Ok(Some(reader.rows(context)?.load(&context.stream)?))
    }
}
