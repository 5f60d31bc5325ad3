//! Stored data, which moves to host memory and then to disk when the device needs the room.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::buffer::SharedBuffer;
use crate::driver::Event;
use crate::spill_file::SpillFile;
use crate::{Buffer, Device, PinnedBuffer, Result, Stream};

/// Buffers that any thread may load, and that may leave the device while none uses them.
pub struct Spillable {
    device: Arc<Device>,
    id: u64,
    bytes: usize,
    place: Arc<Mutex<Place>>,
}

enum Place {
    Device { buffers: Vec<SharedBuffer>, written: Event },
    Spilled(Vec<SpilledBuffer>),
}

struct SpilledBuffer {
    old_address: usize,
    copy: Copy,
}

enum Copy {
    Host(Arc<PinnedBuffer>),
    Disk { file: Arc<SpillFile>, part: usize },
}

impl Spillable {
    /// Stores buffers as they will be once `stream`'s work so far has run.
    pub fn new(stream: &Stream, buffers: &[Buffer]) -> Result<Self> {
        let device = Arc::clone(stream.device());
        let place = Arc::new(Mutex::new(Place::on_device(stream, buffers)?));
        let id = device.spill.next_id.fetch_add(1, Relaxed);
        device.spill.stored.lock().insert(id, Arc::downgrade(&place));
        Ok(Self { device, id, bytes: buffers.iter().map(Buffer::len).sum(), place })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The buffers, on `stream`. If they had been spilled they come back at new addresses, and
    /// `moved` gets their old addresses and the new buffers, to mend any pointers in them.
    pub fn load(
        &self,
        stream: &Stream,
        moved: impl FnOnce(&[usize], &[Buffer]) -> Result<()>,
    ) -> Result<Vec<Buffer>> {
        let mut place = self.place.lock();
        match &*place {
            Place::Device { buffers, written } => {
                stream.0.queue.wait_for(written)?;
                Ok(buffers.iter().map(|buffer| buffer.on(stream)).collect())
            }
            Place::Spilled(spilled) => {
                let restored = spilled.iter().map(|buffer| buffer.copy.restore(stream));
                let buffers = restored.collect::<Result<Vec<_>>>()?;
                let old: Vec<_> = spilled.iter().map(|buffer| buffer.old_address).collect();
                moved(&old, &buffers)?;
                *place = Place::on_device(stream, &buffers)?;
                Ok(buffers)
            }
        }
    }
}

impl Drop for Spillable {
    fn drop(&mut self) {
        self.device.spill.stored.lock().remove(&self.id);
    }
}

impl Place {
    fn on_device(stream: &Stream, buffers: &[Buffer]) -> Result<Self> {
        let buffers = buffers.iter().map(Buffer::share).collect();
        Ok(Self::Device { buffers, written: stream.0.queue.record()? })
    }
}

impl Copy {
    fn restore(&self, stream: &Stream) -> Result<Buffer> {
        match self {
            Self::Host(bytes) => {
                let buffer = stream.alloc::<u8>(bytes.len())?;
                stream.upload_into(&buffer, bytes, 0..bytes.len())?;
                Ok(buffer)
            }
            Self::Disk { file, part } => file.read(stream, *part),
        }
    }
}

/// Every [`Spillable`] of a device, oldest first.
pub struct SpillStore {
    folders: Vec<PathBuf>,
    next_id: AtomicU64,
    stored: Mutex<BTreeMap<u64, Weak<Mutex<Place>>>>,
}

impl SpillStore {
    pub fn new(mut folders: Vec<PathBuf>) -> Self {
        if folders.is_empty() {
            folders.push(std::env::temp_dir());
        }
        Self { folders, next_id: AtomicU64::new(0), stored: Mutex::default() }
    }

    /// Spills the oldest stored data that would free memory, and says whether there was any.
    pub fn spill_one(&self, stream: &Stream) -> Result<bool> {
        let stored: Vec<_> = self.stored.lock().iter().map(|(id, at)| (*id, at.clone())).collect();
        for (id, place) in stored {
            let Some(place) = place.upgrade() else { continue };
            let Some(mut place) = place.try_lock() else { continue };
            if let Place::Device { buffers, written } = &*place
                && buffers.iter().any(|buffer| buffer.is_only_in(buffers))
            {
                stream.0.queue.wait_for(written)?;
                let spilled = self.copy_out(stream, id, buffers)?;
                // Until this sync the stream holds the blocks that it has just copied.
                stream.sync()?;
                *place = Place::Spilled(spilled);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Uses host memory while half of it stays free for staging, and a file after that.
    fn copy_out(
        &self,
        stream: &Stream,
        id: u64,
        buffers: &[SharedBuffer],
    ) -> Result<Vec<SpilledBuffer>> {
        let bytes: usize = buffers.iter().map(|buffer| buffer.len).sum();
        let pinned = &stream.device().pinned;
        let on_stream: Vec<_> = buffers.iter().map(|buffer| buffer.on(stream)).collect();
        let copies: Vec<_> = if pinned.used() + bytes <= pinned.limit / 2 {
            let copy = |buffer| Ok(Copy::Host(Arc::new(stream.download_pinned(buffer)?)));
            on_stream.iter().map(copy).collect::<Result<_>>()?
        } else {
            let folder = &self.folders[id as usize % self.folders.len()];
            let file = Arc::new(SpillFile::write(stream, folder, &on_stream)?);
            (0..buffers.len()).map(|part| Copy::Disk { file: Arc::clone(&file), part }).collect()
        };
        stream.count(|counters| counters.spilled += bytes);
        let spilled = buffers.iter().zip(copies);
        Ok(spilled
            .map(|(buffer, copy)| SpilledBuffer { old_address: buffer.address, copy })
            .collect())
    }
}
