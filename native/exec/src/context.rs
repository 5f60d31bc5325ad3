use std::sync::Arc;

use ferro_device::Stream;

use crate::metrics::Recorder;
use crate::{Engine, Error, Host, Result};

/// What the operators of one execution share.
pub struct Context {
    pub engine: Arc<Engine>,
    pub stream: Stream,
    pub host: Box<dyn Host>,
    pub metrics: Recorder,
}

impl Context {
    pub fn parameters<T: ferro_plan::Message>(&self, slot: u32) -> Result<T> {
        ferro_plan::decode(&self.host.parameters(slot)?).map_err(Error::Request)
    }

    /// How many rows of this many bytes make a batch.
    pub fn batch_rows(&self, row_bytes: usize) -> usize {
        let device = self.stream.device();
        (device.batch_bytes() / row_bytes.max(1)).clamp(1, device.batch_rows())
    }
}
