//! Device memory, as one stream sees it.

use std::mem::ManuallyDrop;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::lane::Lane;
use crate::memory::{Block, SharedBuffer};

/// Bytes of device memory. Clones and slices share them.
///
/// A buffer may be dropped as soon as the kernels that use it are launched: the memory is not
/// reused before they have run.
#[derive(Clone)]
pub struct Buffer {
    hold: Rc<Hold>,
    address: usize,
    len: usize,
}

impl Buffer {
    /// The lane must already be ordered after the work that wrote the bytes.
    pub(super) fn new(lane: &Rc<Lane>, block: Arc<Block>, address: usize, len: usize) -> Self {
        lane.count_held(block.bytes() as isize);
        block.holds.fetch_add(1, Relaxed);
        let hold = Hold { block: ManuallyDrop::new(block), lane: Rc::clone(lane) };
        Self { hold: Rc::new(hold), address, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device address, for a kernel to read. A whole buffer is aligned to 256.
    pub fn ptr<T>(&self) -> *const T {
        self.address as *const T
    }

    /// The device address, for the kernels that fill a new buffer. Shared data never changes.
    pub fn ptr_mut<T>(&self) -> *mut T {
        self.address as *mut T
    }

    pub fn slice(&self, bytes: Range<usize>) -> Self {
        assert!(bytes.start <= bytes.end && bytes.end <= self.len, "{bytes:?} of {}", self.len);
        Self { hold: Rc::clone(&self.hold), address: self.address + bytes.start, len: bytes.len() }
    }

    pub(crate) fn share(&self) -> SharedBuffer {
        SharedBuffer { block: Arc::clone(&self.hold.block), address: self.address, len: self.len }
    }
}

/// A stream's reference to a block.
struct Hold {
    block: ManuallyDrop<Arc<Block>>,
    lane: Rc<Lane>,
}

impl Drop for Hold {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        block.holds.fetch_sub(1, Relaxed);
        self.lane.count_held(-(block.bytes() as isize));
        match Arc::try_unwrap(block) {
            Ok(block) => self.lane.free(block.into_span()),
            Err(shared) => self.lane.keep_until_done(shared),
        }
    }
}
