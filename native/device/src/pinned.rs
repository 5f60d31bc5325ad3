//! Host memory that the GPU copies to and from at full speed.

use std::ops::{Deref, DerefMut};
use std::slice;
use std::sync::Arc;

use crate::arena::size_class;
use crate::free_list::Span;
use crate::{Device, Result};

/// Bytes from the pinned pool, aligned to 256. They start out arbitrary. Any thread may hold them.
pub struct PinnedBuffer {
    device: Arc<Device>,
    span: Span,
    len: usize,
}

impl Device {
    /// Gives `None` if the pinned pool is full. A task thread uses [`Stream::pinned`], which waits.
    ///
    /// [`Stream::pinned`]: crate::Stream::pinned
    pub fn try_pinned(self: &Arc<Self>, len: usize) -> Result<Option<PinnedBuffer>> {
        let span = self.pinned.take(size_class(len))?;
        Ok(span.map(|span| PinnedBuffer { device: Arc::clone(self), span, len }))
    }
}

impl PinnedBuffer {
    /// For writing to one part while a copy reads another.
    pub(crate) fn address(&self) -> *mut u8 {
        self.span.address as *mut u8
    }
}

impl Deref for PinnedBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: this buffer alone owns the span, which is mapped (so initialised) host memory.
        unsafe { slice::from_raw_parts(self.address(), self.len) }
    }
}

impl DerefMut for PinnedBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`. A stream keeps the buffer while a copy of it is in flight.
        unsafe { slice::from_raw_parts_mut(self.address(), self.len) }
    }
}

impl Drop for PinnedBuffer {
    fn drop(&mut self) {
        self.device.pinned.give([self.span]);
    }
}
