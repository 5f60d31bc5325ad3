//! How decompression is shared between the device and the reader threads.

use ferro_device::Device;

use super::header::StoredPage;
use super::kernels::ZSTD_TABLE_BYTES;
use crate::codec::Codec;

/// A reader thread decompresses and sends about so many bytes while a warp works off a unit of cost.
const HOST_BYTES_PER_COST: usize = 32;
/// The flags of a Zstandard frame that has a checksum or a dictionary.
const ZSTD_EXTRAS: u8 = 0b111;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The device decompresses the pages that cost less than this, so none if it is 0. A warp takes a
    /// page, and the slowest page holds up its launch.
    pub device_cost: usize,
}

/// A codec that the device has.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Snappy,
    Zstd,
}

impl Tuning {
    pub fn for_device(device: &Device) -> Self {
        Self { device_cost: if device.is_gpu() { 48 << 10 } else { 0 } }
    }

    /// The device takes all pages of a chunk at once, so in a large one each may cost more.
    pub(super) fn for_chunk(self, uncompressed_bytes: usize) -> Self {
        let least = if self.device_cost == 0 { 0 } else { uncompressed_bytes };
        Self { device_cost: self.device_cost.max(least / HOST_BYTES_PER_COST) }
    }

    /// Some, if the device should decompress the page.
    pub(super) fn packing(self, page: &StoredPage, codec: &Codec) -> Option<Packing> {
        let (size, stored) = (page.layout.size, page.body.len());
        let (packing, cost) = match codec {
            // It has about as many elements as compression saved bytes, or as it has left if those are fewer.
            Codec::Snappy => {
                (Packing::Snappy, size.saturating_sub(stored).min(stored) + size / 256)
            }
            // A page that is smaller than its tables would waste memory.
            Codec::Zstd(_) if size < ZSTD_TABLE_BYTES as usize => (Packing::Zstd, usize::MAX - 1),
            Codec::Zstd(_) => (Packing::Zstd, stored + size / 8),
            _ => return None,
        };
        let is_plain =
            || packing == Packing::Snappy || is_plain_frame(&page.body[page.layout.levels_size..]);
        (cost < self.device_cost && is_plain()).then_some(packing)
    }
}

fn is_plain_frame(bytes: &[u8]) -> bool {
    zstd::zstd_safe::find_frame_compressed_size(bytes) == Ok(bytes.len())
        && matches!(bytes, [0x28, _, _, _, flags, ..] if flags & ZSTD_EXTRAS == 0)
}
