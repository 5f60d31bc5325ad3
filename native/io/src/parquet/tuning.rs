//! How Snappy pages are shared between the device and the reader threads.

use ferro_device::Device;

use super::header::StoredPage;

/// A reader thread decompresses and sends about so many bytes while a warp works off a unit of cost.
const HOST_BYTES_PER_COST: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The device decompresses the Snappy pages that cost less than this, so none if it is 0.
    ///
    /// A warp takes a page, and the slowest page holds up its launch. A page has about as many elements
    /// as compression saved bytes, or as it has bytes left if those are fewer. That number is its cost,
    /// plus a little for copying.
    pub device_snappy_cost: usize,
}

impl Tuning {
    pub fn for_device(device: &Device) -> Self {
        Self { device_snappy_cost: if device.is_gpu() { 48 << 10 } else { 0 } }
    }

    /// The device takes all pages of a chunk at once, so in a large one each may cost more.
    pub(super) fn for_chunk(self, uncompressed_bytes: usize) -> Self {
        let least = if self.device_snappy_cost == 0 { 0 } else { uncompressed_bytes };
        Self { device_snappy_cost: self.device_snappy_cost.max(least / HOST_BYTES_PER_COST) }
    }

    pub(super) fn suits_device(self, page: &StoredPage) -> bool {
        let (size, stored) = (page.layout.size, page.body.len());
        size.saturating_sub(stored).min(stored) + size / 256 < self.device_snappy_cost
    }
}
