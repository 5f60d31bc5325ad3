use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Slice};
use ferro_device::Stream;
use ferro_plan::DataType;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::metrics::Recorder;

/// What the operators of one execution share.
pub struct Context {
    pub engine: Arc<Engine>,
    pub stream: Stream,
    pub host: Rc<dyn Host>,
    pub metrics: Recorder,
}

impl Context {
    pub fn parameters<T: ferro_plan::Message>(&self, slot: u32) -> Result<T> {
        ferro_plan::decode(&self.host.parameters(slot)?).map_err(Error::Request)
    }

    pub fn time_zone(&self) -> Result<ferro_plan::JvmZone> {
        ferro_plan::decode(&self.host.time_zone()?).map_err(Error::Request)
    }

    /// How many rows of these types make a batch.
    pub fn batch_rows(&self, types: &[DataType]) -> usize {
        Batch::ideal_rows(self.stream.device(), types)
    }

    pub fn add_checksum(&self, sum: u64) {
        self.metrics.count(|totals| totals.checksum = totals.checksum.wrapping_add(sum));
    }

    /// Loads about so many rows, or a batch's worth of bytes, from the front of a queue.
    pub fn take_rows(
        &self,
        types: &[DataType],
        queue: &mut VecDeque<Slice>,
        rows: usize,
    ) -> Result<Batch> {
        let taken = Slice::take_first(queue, rows, self.stream.device().batch_bytes());
        Ok(Slice::concat(&self.stream, types, &taken)?)
    }
}
