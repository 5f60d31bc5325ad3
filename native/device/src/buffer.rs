//! Device memory, as one stream sees it.

use std::mem::{self, ManuallyDrop};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::free_list::Span;
use crate::{Device, Stream};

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
    pub(crate) fn allocated(stream: &Stream, span: Span, len: usize) -> Self {
        let device = Arc::clone(stream.device());
        let block = Arc::new(Block { device, span, holds: AtomicUsize::new(0) });
        SharedBuffer { block, address: span.address, len }.on(stream)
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

/// One allocation. Each stream lets go of it only when its own work is done, so whoever drops the
/// last reference knows that the memory is idle.
pub struct Block {
    device: Arc<Device>,
    span: Span,
    /// How many [`Hold`]s there are, on all streams.
    holds: AtomicUsize,
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.span.bytes > 0 {
            self.device.allocator.free_idle(self.span);
        }
    }
}

/// A stream's reference to a block.
struct Hold {
    block: ManuallyDrop<Arc<Block>>,
    stream: Stream,
}

impl Drop for Hold {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        block.holds.fetch_sub(1, Relaxed);
        self.stream.count_held(-(block.span.bytes as isize));
        match Arc::try_unwrap(block) {
            Ok(mut block) => {
                let span = mem::replace(&mut block.span, Span { address: 0, bytes: 0 });
                self.stream.free(span);
            }
            Err(shared) => self.stream.keep_until_done(shared),
        }
    }
}

/// A buffer between streams.
pub struct SharedBuffer {
    block: Arc<Block>,
    pub address: usize,
    pub len: usize,
}

impl SharedBuffer {
    /// `stream` must already be ordered after the work that wrote the bytes.
    pub fn on(&self, stream: &Stream) -> Buffer {
        stream.count_held(self.block.span.bytes as isize);
        self.block.holds.fetch_add(1, Relaxed);
        let block = ManuallyDrop::new(Arc::clone(&self.block));
        let hold = Rc::new(Hold { block, stream: stream.clone() });
        Buffer { hold, address: self.address, len: self.len }
    }

    /// Whether its block is only stored, and in no task's hands.
    pub fn is_idle(&self) -> bool {
        self.block.holds.load(Relaxed) == 0
    }
}
