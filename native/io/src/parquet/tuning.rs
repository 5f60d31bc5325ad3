//! How Snappy pages are shared between the device and the reader threads.

use ferro_device::Device;

use super::header::StoredPage;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The device decompresses the Snappy pages that cost less than this, so none if it is 0.
    ///
    /// One warp takes a page's elements one by one, and the slowest page holds up its launch. A page
    /// has about as many elements as compression saved bytes, or as it has bytes left if those are
    /// fewer. That number is its cost, plus a little for copying.
    pub device_snappy_cost: usize,
}

impl Tuning {
    pub fn for_device(device: &Device) -> Self {
        Self { device_snappy_cost: if device.is_gpu() { 24 << 10 } else { 0 } }
    }

    pub(super) fn suits_device(self, page: &StoredPage) -> bool {
        let (size, stored) = (page.layout.size, page.body.len());
        size.saturating_sub(stored).min(stored) + size / 256 < self.device_snappy_cost
    }
}
