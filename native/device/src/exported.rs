//! Device memory that another process can open.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::ptr::null_mut;
use std::sync::Arc;
use std::{io, process};

use crate::driver::Driver;
use crate::driver::runtime::{ExportArgs, FillArgs, IPC_HANDLE_BYTES, Memory};
use crate::free_list::Span;
use crate::{Device, Error, Result, Stream, pool};

/// CUDA packs smaller allocations into blocks of this size, and exports a block as a whole.
const BLOCK_BYTES: usize = 2 << 20;

/// An allocation of its own, outside the pool, so whoever opens it sees nothing else.
pub struct Exported {
    device: Arc<Device>,
    span: Span,
    handle: Vec<u8>,
    /// On the host, the file in memory that the span maps.
    file: Option<File>,
}

impl Exported {
    /// At least `bytes`, which are all zero once `stream`'s work so far has run.
    pub fn zeroed(stream: &Stream, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(1).next_multiple_of(BLOCK_BYTES);
        if stream.device().is_gpu() {
            return Self::on_gpu(stream, bytes);
        }
        Self::on_host(stream.device(), bytes).map_err(|cause| Error::OutOfMemory {
            memory: "shared host",
            bytes,
            report: cause.to_string(),
        })
    }

    /// Aligned to 256. The other process may write anything here, at any time.
    pub fn address(&self) -> *mut u8 {
        self.span.address as *mut u8
    }

    /// The GPU's number, or `None` on the host.
    pub fn gpu(&self) -> Option<i32> {
        match self.device.queues.driver {
            Driver::Cuda { gpu, .. } => Some(gpu),
            Driver::Host => None,
        }
    }

    /// What the other process opens: a CUDA IPC handle or, on the host, a path.
    pub fn handle(&self) -> &[u8] {
        &self.handle
    }

    fn on_gpu(stream: &Stream, bytes: usize) -> Result<Self> {
        let (device, driver) = (Arc::clone(stream.device()), stream.device().queues.driver);
        let span = pool::allocate(driver, Memory::Device, bytes)?.ok_or_else(|| {
            let report = "what Python is given lies outside the pool, and the GPU is full. \
                          Lower spark.ferro.memory.device";
            Error::OutOfMemory { memory: "device", bytes, report: report.into() }
        })?;
        let handle = vec![0; IPC_HANDLE_BYTES as usize];
        let mut memory = Self { device, span, handle, file: None };
        let address = memory.address().cast();
        // SAFETY: the span is a whole allocation that outlives the fill, since dropping it waits.
        // The export writes only the handle, and before it returns.
        unsafe {
            stream.launch(FillArgs { to: address, byte: 0, bytes })?;
            driver.call(ExportArgs { address, handle: memory.handle.as_mut_ptr() })?;
        }
        Ok(memory)
    }

    fn on_host(device: &Arc<Device>, bytes: usize) -> io::Result<Self> {
        let checked =
            |result| if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) };
        let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
        // SAFETY: the name is a C string, and the new descriptor has no other owner.
        let file =
            unsafe { File::from_raw_fd(checked(libc::memfd_create(c"ferro".as_ptr(), flags))?) };
        file.set_len(bytes as u64)?;
        let (descriptor, access) = (file.as_raw_fd(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the mapping is new, and the seal keeps anyone from cutting the file short of it.
        let address = unsafe {
            checked(libc::fcntl(descriptor, libc::F_ADD_SEALS, libc::F_SEAL_SHRINK))?;
            libc::mmap(null_mut(), bytes, access, libc::MAP_SHARED, descriptor, 0)
        };
        if address == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self {
            device: Arc::clone(device),
            span: Span { address: address as usize, bytes },
            handle: format!("/proc/{}/fd/{descriptor}", process::id()).into_bytes(),
            file: Some(file),
        })
    }
}

impl Drop for Exported {
    fn drop(&mut self) {
        // If this fails the context is lost, and with it all work that could touch the memory.
        let _ = self.device.queues.synchronize_all();
        // SAFETY: the span came from `cudaMalloc` or, on the host, from `mmap`, as the driver's own
        // do. No work of this process still uses it.
        let _ = unsafe { self.device.queues.driver.call(pool::release(Memory::Device, self.span)) };
        drop(self.file.take());
    }
}
