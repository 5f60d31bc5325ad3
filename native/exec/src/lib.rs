//! Runs a plan.
//!
//! An executor has one [`Engine`]. A task opens an [`Execution`] on it: a tree of operators that
//! pull batches from their inputs, with a [`Host`] for what only the JVM can supply.

mod broadcast;
mod context;
mod error;
mod evaluate;
mod execution;
mod host;
mod kept;
mod kernels;
mod metrics;
mod operators;
mod shuffle;
mod sieve;
mod source;
mod spark_calls;
mod split;

use std::sync::Arc;

use ferro_column::Parcel;
use ferro_device::Device;

pub use error::{Error, Result};
pub use execution::Execution;
pub use ferro_io::{Bytes, RemoteFiles, Version};
pub use host::{Host, Piece};
pub use kept::{CachedBatch, Kept};
pub use metrics::Metrics;
pub use shuffle::{BlockRun, ShuffleStore};

/// What the tasks of an executor share.
pub struct Engine {
    pub device: Arc<Device>,
    pub shuffles: ShuffleStore,
    pub broadcasts: broadcast::BroadcastStore,
    pub cached: Kept<CachedBatch>,
    pub parcels: Kept<Parcel>,
}

impl Engine {
    pub fn new(device: Arc<Device>) -> Self {
        let (shuffles, broadcasts, cached, parcels) = Default::default();
        Self { device, shuffles, broadcasts, cached, parcels }
    }
}
