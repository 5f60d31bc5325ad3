use std::sync::Arc;

use ferro_column::Parcel;
use ferro_device::Device;

use crate::neighbours::Neighbours;
use crate::stores::{BroadcastStore, CachedBatch, Kept, ShuffleStore};

/// What the tasks of an executor share.
pub struct Engine {
    pub device: Arc<Device>,
    pub shuffles: ShuffleStore,
    pub neighbours: Neighbours,
    pub broadcasts: BroadcastStore,
    pub cached: Kept<CachedBatch>,
    pub parcels: Kept<Parcel>,
}

impl Engine {
    pub fn new(device: Arc<Device>) -> Self {
        let (shuffles, neighbours, broadcasts, cached, parcels) = Default::default();
        Self { device, shuffles, neighbours, broadcasts, cached, parcels }
    }
}
