//! Either device: its memory, and its queues.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::cuda::Gpu;
use super::host::{self, Backlog};
use super::queue::Queue;
use crate::error::Result;

#[derive(Clone)]
pub enum Driver {
    Cuda(Arc<Gpu>),
    Host,
    /// With the backlog of each queue.
    DeferredHost(Arc<Mutex<Vec<Weak<Backlog>>>>),
}

#[derive(Clone, Copy)]
pub enum Memory {
    Device,
    /// Host memory that kernels and copies reach directly.
    Pinned,
}

impl Driver {
    pub fn gpu(&self) -> Option<&Gpu> {
        if let Self::Cuda(gpu) = self { Some(gpu) } else { None }
    }

    pub fn queue(&self) -> Result<Queue> {
        Ok(match self {
            Self::Cuda(gpu) => Queue::Cuda(gpu.stream()?),
            Self::Host => Queue::Immediate,
            Self::DeferredHost(all) => {
                let backlog = Arc::default();
                all.lock().push(Arc::downgrade(&backlog));
                Queue::Deferred(backlog)
            }
        })
    }

    /// Waits for every queue.
    pub fn synchronize(&self) -> Result<()> {
        if let Self::DeferredHost(all) = self {
            let open: Vec<_> = all.lock().iter().filter_map(Weak::upgrade).collect();
            open.iter().for_each(|backlog| backlog.run_until(usize::MAX));
        }
        self.gpu().map_or(Ok(()), Gpu::synchronize)
    }

    /// Gives the address, or `None` if there is too little memory.
    pub fn allocate(&self, memory: Memory, bytes: usize) -> Result<Option<usize>> {
        let Some(gpu) = self.gpu() else { return Ok(host::map_pages(bytes)) };
        let Memory::Pinned = memory else { return gpu.allocate(bytes) };
        let Some(address) = host::map_pages(bytes) else { return Ok(None) };
        // SAFETY: the mapping is new, and stays until it is released or has failed to be pinned.
        unsafe {
            // Faulting the pages in first keeps the slow part of pinning outside the driver's lock.
            host::touch_pages(address, bytes);
            let pinned = gpu.pin(address, bytes);
            if !matches!(pinned, Ok(Some(()))) {
                host::unmap_pages(address, bytes);
            }
            Ok(pinned?.map(|()| address))
        }
    }

    /// If this fails the context is lost, and its memory with it.
    ///
    /// # Safety
    /// The range must be a whole one from [`Self::allocate`], and no work may still use it.
    pub unsafe fn release(&self, memory: Memory, address: usize, bytes: usize) {
        // SAFETY: the caller vouches for the range.
        unsafe {
            match (self.gpu(), memory) {
                (None, _) => host::unmap_pages(address, bytes),
                (Some(gpu), Memory::Device) => drop(gpu.free(address)),
                (Some(gpu), Memory::Pinned) => {
                    if gpu.unpin(address).is_ok() {
                        host::unmap_pages(address, bytes);
                    }
                }
            }
        }
    }
}
