use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Slice};
use ferro_device::Stream;
use ferro_plan::DataType;

use crate::metrics::Recorder;
use crate::{Engine, Error, Host, Result};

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

    /// How many rows of these types make a batch.
    pub fn batch_rows(&self, types: &[DataType]) -> usize {
        let row_bytes: usize = types.iter().map(|data_type| data_type.width() + 1).sum();
        let device = self.stream.device();
        (device.batch_bytes() / row_bytes.max(1)).clamp(1, device.batch_rows())
    }

    /// Loads one batch's worth from the front of a queue.
    pub fn take_batch(&self, types: &[DataType], queue: &mut VecDeque<Slice>) -> Result<Batch> {
        let (mut rows, mut bytes) = (self.batch_rows(types), self.stream.device().batch_bytes());
        let mut taken = Vec::new();
        while rows > 0
            && bytes > 0
            && let Some(mut slice) = queue.pop_front()
        {
            let fitting = rows.min(1 + 2 * bytes * slice.rows() / slice.bytes().max(1));
            if slice.rows() > fitting + fitting / 2 {
                queue.push_front(slice.slice(fitting..slice.rows()));
                slice = slice.slice(0..fitting);
            }
            (rows, bytes) =
                (rows.saturating_sub(slice.rows()), bytes.saturating_sub(slice.bytes()));
            taken.push(slice);
        }
        Ok(Slice::concat(&self.stream, types, &taken)?)
    }
}
