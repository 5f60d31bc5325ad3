//! A broadcast's rows.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Slice};
use ferro_plan::DataType;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;
use crate::exchange::Reader;
use crate::stores::Broadcast;

pub fn open(context: &Rc<Context>, slot: u32, id: i64, types: Vec<DataType>) -> Source {
    Source::new(context, types.clone(), BroadcastReader::new(context, slot, id, types))
}

pub struct BroadcastReader {
    pub shared: Arc<Broadcast>,
    /// Read only by the executor's first task to ask.
    input: Source,
    replay: Option<Source>,
}

impl BroadcastReader {
    pub fn new(context: &Rc<Context>, slot: u32, id: i64, types: Vec<DataType>) -> Self {
        let input = Reader::open(context, slot, types);
        Self { shared: context.engine.broadcasts.entry(id), input, replay: None }
    }

    pub fn types(&self) -> &[DataType] {
        self.input.types()
    }

    pub fn rows(&mut self, context: &Context) -> Result<Vec<Slice>> {
        self.shared.rows.get_or_make(&context.stream, || self.input.store_all())
    }
}

impl Operator for BroadcastReader {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        if self.replay.is_none() {
            let rows = self.rows(context)?;
            self.replay = Some(Source::replay(context, self.types(), rows));
        }
        self.replay.as_mut().map_or(Ok(None), |rows| rows.pass(demand))
    }
}
