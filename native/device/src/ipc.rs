//! Device memory that two processes share.

use std::sync::Arc;

use crate::device::Device;
use crate::driver::{Memory, SharedFile};
use crate::error::{Error, Result};
use crate::stream::{Buffer, Stream};

/// CUDA packs smaller allocations into blocks of this size, and exports a block as a whole.
const BLOCK_BYTES: usize = 2 << 20;

/// An allocation of its own, outside the pool, so whoever opens it sees nothing else.
pub struct Exported {
    mapping: Mapping,
    handle: Vec<u8>,
}

impl Exported {
    /// At least `bytes`, which are all zero once `stream`'s work so far has run.
    pub fn zeroed(stream: &Stream, bytes: usize) -> Result<Self> {
        let (device, bytes) = (stream.device(), bytes.max(1).next_multiple_of(BLOCK_BYTES));
        let full = |memory, report| Error::OutOfMemory { memory, bytes, report };
        let Some(gpu) = device.driver.gpu() else {
            let file = SharedFile::create(bytes);
            let file = file.map_err(|cause| full("shared host", cause.to_string()))?;
            return Ok(Self { handle: file.path().into(), mapping: Mapping::of(device, file) });
        };
        let address = gpu.allocate(bytes)?.ok_or_else(|| {
            let report = "what another process is given lies outside the pool, and the GPU is \
                          full. Lower spark.ferro.memory.device";
            full("device", report.into())
        })?;
        let mapping = Mapping { device: Arc::clone(device), address, bytes, owner: Owner::Here };
        // SAFETY: the mapping outlives the fill, since dropping it waits.
        unsafe { stream.queue().fill(address as *mut u8, 0, bytes)? };
        Ok(Self { handle: gpu.export(address)?, mapping })
    }

    /// Copies all of `from` to the bytes from `start` on, without waiting.
    pub fn copy_from(&self, stream: &Stream, start: usize, from: &Buffer) -> Result<()> {
        let to = self.mapping.range(start, from.len())?;
        // SAFETY: the range was just checked, and dropping the mapping waits for the copy.
        unsafe { stream.queue().copy(to, from.ptr(), from.len()) }
    }

    /// The other way.
    pub fn copy_to(&self, stream: &Stream, start: usize, to: &Buffer) -> Result<()> {
        self.mapping.copy_to(stream, start, to)
    }

    /// The GPU's number, or `None` on the host.
    pub fn gpu(&self) -> Option<i32> {
        self.mapping.device.driver.gpu().map(|gpu| gpu.number)
    }

    /// What the other process opens: a CUDA IPC handle or, on the host, a path.
    pub fn handle(&self) -> &[u8] {
        &self.handle
    }
}

/// What another process of this machine has [`Exported`], on this GPU or on a peer of it.
pub struct Imported(Mapping);

impl Imported {
    pub fn open(device: &Arc<Device>, handle: &[u8]) -> Result<Self> {
        let Some(gpu) = device.driver.gpu() else {
            let path = String::from_utf8_lossy(handle);
            let refused = |cause| Error::BadData(format!("cannot open {path}: {cause}"));
            return Ok(Self(Mapping::of(device, SharedFile::open(&path).map_err(refused)?)));
        };
        let (address, bytes) = gpu.import(handle)?;
        Ok(Self(Mapping { device: Arc::clone(device), address, bytes, owner: Owner::Elsewhere }))
    }

    /// Copies the bytes from `start` on over all of `to`, without waiting.
    pub fn copy_to(&self, stream: &Stream, start: usize, to: &Buffer) -> Result<()> {
        self.0.copy_to(stream, start, to)
    }
}

struct Mapping {
    device: Arc<Device>,
    address: usize,
    bytes: usize,
    owner: Owner,
}

enum Owner {
    Here,
    Elsewhere,
    Host { _file: SharedFile },
}

impl Mapping {
    fn of(device: &Arc<Device>, file: SharedFile) -> Self {
        let (address, bytes) = (file.address, file.bytes);
        Self { device: Arc::clone(device), address, bytes, owner: Owner::Host { _file: file } }
    }

    fn copy_to(&self, stream: &Stream, start: usize, to: &Buffer) -> Result<()> {
        let from = self.range(start, to.len())?;
        // SAFETY: the range was just checked, and dropping the mapping waits for the copy.
        unsafe { stream.queue().copy(to.ptr_mut(), from, to.len()) }
    }

    fn range(&self, start: usize, bytes: usize) -> Result<*mut u8> {
        if start > self.bytes || bytes > self.bytes - start {
            return Err(Error::BadData("a range lies past the end of shared memory".into()));
        }
        Ok((self.address + start) as *mut u8)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let driver = &self.device.driver;
        // If this fails the context is lost, and with it all work that could touch the memory.
        let _ = driver.synchronize();
        // SAFETY: the range came from where `owner` says, and no work of this process still uses it.
        unsafe {
            match self.owner {
                Owner::Here => driver.release(Memory::Device, self.address, self.bytes),
                Owner::Elsewhere => drop(driver.gpu().map(|gpu| gpu.close_import(self.address))),
                Owner::Host { .. } => {}
            }
        }
    }
}
