//! Putting buffers in the device's cache, and taking them out.

use std::any::Any;
use std::sync::Arc;

use super::buffer::Buffer;
use super::handle::Stream;
use crate::error::Result;
use crate::spill::{Cached, Resident};

/// The cache takes at most this share of the pool, which leaves the GPU's other users their room.
const CACHE_SHARE: usize = 4;

impl Stream {
    /// Keeps a buffer, as it will be once the work so far has run, for any task or for those of one query.
    pub fn cache(
        &self,
        key: String,
        query: Option<u64>,
        buffer: &Buffer,
        note: Arc<dyn Any + Send + Sync>,
    ) -> Result<()> {
        let resident = Resident { buffers: vec![buffer.share()], written: self.queue().record()? };
        let bytes = resident.buffers[0].block.bytes();
        let limit = self.device().allocator.capacity() / CACHE_SHARE;
        self.device().cache.insert(key, Cached { data: resident, note, bytes, query }, limit);
        Ok(())
    }

    pub fn recall(&self, Cached { data: resident, .. }: &Cached) -> Result<Buffer> {
        self.queue().wait_for(&resident.written)?;
        Ok(self.adopt(&resident.buffers[0]))
    }
}
