//! How a task, and the kernel that it waits for, learn that it has been killed.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::memory::PinnedBuffer;

/// A flag that any thread may raise. It lies in pinned memory, where a running kernel sees it
/// without a call to the driver, which could queue behind that very kernel. Clones are the same flag.
#[derive(Clone)]
pub struct Cancellation(Arc<PinnedBuffer>);

impl Cancellation {
    pub fn new(device: &Device) -> Result<Self> {
        let bytes = size_of::<i32>();
        let mut flag = PinnedBuffer::new(&device.flags, bytes)?.ok_or_else(|| {
            Error::OutOfMemory { memory: "host", bytes, report: "it cannot be pinned".into() }
        })?;
        flag.fill(0);
        Ok(Self(Arc::new(flag)))
    }

    pub fn cancel(&self) {
        self.flag().store(1, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.flag().load(Relaxed) != 0
    }

    /// For a kernel to read.
    pub fn address(&self) -> *const i32 {
        self.flag().as_ptr()
    }

    fn flag(&self) -> &AtomicI32 {
        // SAFETY: the buffer is aligned, lives as long as `self`, and is only accessed atomically.
        unsafe { AtomicI32::from_ptr(self.0.address().cast()) }
    }
}
