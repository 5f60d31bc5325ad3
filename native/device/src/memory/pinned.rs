//! Host memory that the GPU copies to and from at full speed.

use std::ops::{Deref, DerefMut};
use std::slice;
use std::sync::Arc;

use super::arena::size_class;
use super::free_list::Span;
use super::pool::Pool;
use crate::error::Result;

/// Bytes from the pinned pool, aligned to 256. They start out arbitrary. Any thread may hold them.
pub struct PinnedBuffer {
    pool: Arc<Pool>,
    span: Span,
    len: usize,
}

impl PinnedBuffer {
    /// Gives `None` if the pool is full.
    pub(crate) fn new(pool: &Arc<Pool>, len: usize) -> Result<Option<Self>> {
        Ok(pool.take(size_class(len))?.map(|span| Self { pool: Arc::clone(pool), span, len }))
    }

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
        self.pool.give([self.span]);
    }
}
