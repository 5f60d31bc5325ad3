//! Device memory that no one stream owns.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::allocator::Allocator;
use super::free_list::Span;

/// One allocation. Each stream lets go of it only when its own work is done, so whoever drops the
/// last reference knows that the memory is idle.
pub struct Block {
    allocator: Arc<Allocator>,
    span: Span,
    /// How many streams have it in a buffer.
    pub holds: AtomicUsize,
}

impl Block {
    pub fn new(allocator: &Arc<Allocator>, span: Span) -> Self {
        Self { allocator: Arc::clone(allocator), span, holds: AtomicUsize::new(0) }
    }

    pub fn bytes(&self) -> usize {
        self.span.bytes
    }

    /// Leaves the freeing to the caller, whose stream may still be using the memory.
    pub fn into_span(mut self) -> Span {
        mem::replace(&mut self.span, Span { address: 0, bytes: 0 })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.span.bytes > 0 {
            self.allocator.free_idle(self.span);
        }
    }
}

/// A buffer between streams.
pub struct SharedBuffer {
    pub block: Arc<Block>,
    pub address: usize,
    pub len: usize,
}

impl SharedBuffer {
    /// Whether its block is only stored, and in no task's hands.
    pub fn is_idle(&self) -> bool {
        self.block.holds.load(Relaxed) == 0
    }
}
