//! Stored data, which moves to host memory and then to disk when the device needs the room.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::buffer::SharedBuffer;
use crate::driver::Event;
use crate::spill_file::SpillFile;
use crate::{Buffer, Device, PinnedBuffer, Result, Stream};

/// Buffers that any thread may load, and that may leave the device while none uses them.
pub struct Spillable {
    device: Arc<Device>,
    lengths: Vec<usize>,
    state: Arc<Mutex<State>>,
}

/// At least one form is present. Data that comes back keeps its copy, so it leaves again for free.
struct State {
    resident: Option<Resident>,
    spilled: Option<Spilled>,
    /// The key in [`SpillStore::by_use`].
    last_use: u64,
}

struct Resident {
    buffers: Vec<SharedBuffer>,
    written: Event,
}

struct Spilled {
    /// Where the buffers were, which is what pointers in the copy refer to.
    addresses: Vec<usize>,
    copy: Copy,
}

enum Copy {
    Host(Vec<Arc<PinnedBuffer>>),
    Disk(SpillFile),
}

impl Spillable {
    /// Stores buffers as they will be once `stream`'s work so far has run.
    pub fn new(stream: &Stream, buffers: &[Buffer]) -> Result<Self> {
        let resident = Some(Resident::new(stream, buffers)?);
        let state = Arc::new(Mutex::new(State { resident, spilled: None, last_use: 0 }));
        stream.device().spill.touch(&state, &mut state.lock());
        let lengths = buffers.iter().map(Buffer::len).collect();
        Ok(Self { device: Arc::clone(stream.device()), lengths, state })
    }

    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    pub fn bytes(&self) -> usize {
        self.lengths.iter().sum()
    }

    /// The buffers, on `stream`. If they had been spilled they come back at new addresses, and
    /// `moved` gets their old addresses and the new buffers, to mend any pointers in them.
    pub fn load(
        &self,
        stream: &Stream,
        moved: impl FnOnce(&[usize], &[Buffer]) -> Result<()>,
    ) -> Result<Vec<Buffer>> {
        let whole: Vec<_> = self.lengths.iter().map(|&len| 0..len).collect();
        self.load_parts(stream, &whole, moved)
    }

    /// Like [`Self::load`], for a range of each buffer. Of spilled data, only those come back.
    pub fn load_parts(
        &self,
        stream: &Stream,
        parts: &[Range<usize>],
        moved: impl FnOnce(&[usize], &[Buffer]) -> Result<()>,
    ) -> Result<Vec<Buffer>> {
        let mut state = self.state.lock();
        self.device.spill.touch(&self.state, &mut state);
        if let Some(Resident { buffers, written }) = &state.resident {
            stream.0.queue.wait_for(written)?;
            let parts = buffers.iter().zip(parts);
            return Ok(parts.map(|(all, part)| all.on(stream).slice(part.clone())).collect());
        }
        let Spilled { addresses, copy } = state.spilled.as_ref().expect("data is somewhere");
        let buffers = copy.restore(stream, parts)?;
        moved(addresses, &buffers)?;
        if buffers.iter().map(Buffer::len).eq(self.lengths.iter().copied()) {
            state.resident = Some(Resident::new(stream, &buffers)?);
        }
        Ok(buffers)
    }
}

impl Drop for Spillable {
    fn drop(&mut self) {
        let last_use = self.state.lock().last_use;
        self.device.spill.by_use.lock().remove(&last_use);
    }
}

impl Resident {
    fn new(stream: &Stream, buffers: &[Buffer]) -> Result<Self> {
        let buffers = buffers.iter().map(Buffer::share).collect();
        Ok(Self { buffers, written: stream.0.queue.record()? })
    }
}

impl Copy {
    fn restore(&self, stream: &Stream, parts: &[Range<usize>]) -> Result<Vec<Buffer>> {
        match self {
            Self::Disk(file) => file.read(stream, parts),
            Self::Host(copies) => {
                let upload = |(bytes, part): (_, &Range<usize>)| {
                    let buffer = stream.alloc::<u8>(part.len())?;
                    stream.upload_into(&buffer, bytes, part.clone())?;
                    Ok(buffer)
                };
                copies.iter().zip(parts).map(upload).collect()
            }
        }
    }
}

/// Every [`Spillable`] of a device.
pub struct SpillStore {
    folders: Vec<PathBuf>,
    clock: AtomicU64,
    /// The least recently used first.
    by_use: Mutex<BTreeMap<u64, Weak<Mutex<State>>>>,
    pub disk_bytes: Arc<AtomicUsize>,
}

impl SpillStore {
    pub fn new(mut folders: Vec<PathBuf>) -> Self {
        if folders.is_empty() {
            folders.push(std::env::temp_dir());
        }
        let (by_use, disk_bytes) = Default::default();
        Self { folders, clock: AtomicU64::new(1), by_use, disk_bytes }
    }

    fn touch(&self, shared: &Arc<Mutex<State>>, state: &mut State) {
        let mut by_use = self.by_use.lock();
        by_use.remove(&state.last_use);
        state.last_use = self.clock.fetch_add(1, Relaxed);
        by_use.insert(state.last_use, Arc::downgrade(shared));
    }

    /// Spills about `bytes` of the data that is not in use, and says whether there was any.
    pub fn make_room(&self, stream: &Stream, bytes: usize) -> Result<bool> {
        self.evict(bytes, |state| {
            let Some(resident) = &state.resident else { return Ok(0) };
            let idle = resident.buffers.iter().filter(|buffer| buffer.is_idle());
            let freed: usize = idle.map(|buffer| buffer.len).sum();
            if freed > 0 {
                if state.spilled.is_none() {
                    state.spilled = Some(self.copy_out(stream, resident, state.last_use)?);
                }
                state.resident = None;
            }
            Ok(freed)
        })
    }

    /// Moves about `bytes` of spilled data from host memory to disk.
    pub fn vacate_host(&self, stream: &Stream, bytes: usize) -> Result<bool> {
        self.evict(bytes, |state| {
            let Some(Spilled { copy, .. }) = &mut state.spilled else { return Ok(0) };
            let Copy::Host(copies) = copy else { return Ok(0) };
            let freed = copies.iter().map(|bytes| bytes.len()).sum();
            let mut file = SpillFile::create(stream.device(), self.folder(state.last_use))?;
            for bytes in copies {
                file.begin_buffer();
                file.append(bytes)?;
            }
            *copy = Copy::Disk(file.finish());
            Ok(freed)
        })
    }

    /// Offers each entry that no other thread has locked to `free`, until that has freed `bytes`.
    fn evict(&self, bytes: usize, free: impl Fn(&mut State) -> Result<usize>) -> Result<bool> {
        let entries: Vec<_> = self.by_use.lock().values().cloned().collect();
        let mut freed = 0;
        for entry in entries.iter().filter_map(Weak::upgrade) {
            if let Some(mut state) = entry.try_lock() {
                freed += free(&mut state)?;
            }
            if freed >= bytes {
                break;
            }
        }
        Ok(freed > 0)
    }

    fn copy_out(&self, stream: &Stream, resident: &Resident, turn: u64) -> Result<Spilled> {
        stream.0.queue.wait_for(&resident.written)?;
        let buffers: Vec<_> = resident.buffers.iter().map(|buffer| buffer.on(stream)).collect();
        let bytes: usize = buffers.iter().map(Buffer::len).sum();
        let copy = match to_host(stream, &buffers, bytes)? {
            Some(copies) => Copy::Host(copies),
            None => Copy::Disk(SpillFile::write(stream, self.folder(turn), &buffers)?),
        };
        drop(buffers);
        // Until this sync the stream holds the blocks that it has just copied.
        stream.sync()?;
        stream.count(|counters| counters.spilled += bytes);
        let addresses = resident.buffers.iter().map(|buffer| buffer.address).collect();
        Ok(Spilled { addresses, copy })
    }

    fn folder(&self, turn: u64) -> &PathBuf {
        &self.folders[turn as usize % self.folders.len()]
    }
}

/// Starts copies to host memory, unless that would leave less than half of it for staging.
fn to_host(
    stream: &Stream,
    buffers: &[Buffer],
    bytes: usize,
) -> Result<Option<Vec<Arc<PinnedBuffer>>>> {
    let device = stream.device();
    if device.pinned.used() + bytes > device.pinned.limit / 2 {
        return Ok(None);
    }
    let mut copies = Vec::new();
    for buffer in buffers {
        let Some(copy) = device.try_pinned(buffer.len())?.map(Arc::new) else { return Ok(None) };
        stream.keep_until_done(Arc::clone(&copy));
        // SAFETY: both ranges have this length. The stream keeps `copy`, and it is not read before
        // the caller's sync.
        unsafe { stream.copy(copy.address(), buffer.ptr(), buffer.len())? };
        copies.push(copy);
    }
    Ok(Some(copies))
}
