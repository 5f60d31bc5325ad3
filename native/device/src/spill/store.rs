//! Choosing the data that leaves the device or host memory, and moving it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::entry::{Copy, Entry, Forms, Resident, Spilled};
use super::file::{BLOCK_BYTES, Disk, SpillFile};
use crate::driver::Queue;
use crate::error::Result;
use crate::memory::{PinnedBuffer, Pool, SharedBuffer};

/// How much goes to a file at once.
const PIECE_BYTES: usize = 64 * BLOCK_BYTES;

/// All stored data of a device.
pub struct SpillStore {
    pub disk: Disk,
    pinned: Arc<Pool>,
    clock: AtomicU64,
    /// By their addresses.
    entries: Mutex<HashMap<usize, Weak<Entry>>>,
}

/// What making room came to, in bytes.
#[derive(Default)]
pub struct Room {
    pub freed: usize,
    pub copied: usize,
}

impl SpillStore {
    pub fn new(disk: Disk, pinned: Arc<Pool>) -> Self {
        Self { disk, pinned, clock: AtomicU64::new(1), entries: Mutex::default() }
    }

    /// A time for [`Entry::last_use`], which is never 0.
    pub fn now(&self) -> u64 {
        self.clock.fetch_add(1, Relaxed)
    }

    pub fn add(&self, resident: Resident) -> Arc<Entry> {
        let entry = Arc::new(Entry::new(resident, self.now()));
        self.entries.lock().insert(Arc::as_ptr(&entry).addr(), Arc::downgrade(&entry));
        entry
    }

    pub fn forget(&self, entry: &Arc<Entry>) {
        self.entries.lock().remove(&Arc::as_ptr(entry).addr());
    }

    /// Spills about `bytes` of the data that is not in use, with copies on `queue`.
    pub fn make_room(&self, queue: &Queue, bytes: usize) -> Result<Room> {
        let mut copied = 0;
        let freed = self.evict(bytes, |forms| {
            let Some(resident) = &forms.resident else { return Ok(0) };
            let freed = size(resident.buffers.iter().filter(|buffer| buffer.is_idle()));
            if freed > 0 {
                if forms.spilled.is_none() {
                    forms.spilled = Some(Arc::new(self.copy_out(queue, resident)?));
                    copied += size(&resident.buffers);
                }
                forms.resident = None;
            }
            Ok(freed)
        })?;
        Ok(Room { freed, copied })
    }

    /// Moves about `bytes` of spilled data from host memory to disk.
    pub fn vacate_host(&self, bytes: usize) -> Result<()> {
        let vacate = |forms: &mut Forms| {
            let Some(spilled) = forms.spilled.clone() else { return Ok(0) };
            let Copy::Host(copies) = &spilled.copy else { return Ok(0) };
            let lengths = || copies.iter().map(|bytes| bytes.len());
            let file = self.write(lengths(), |buffer, start, to| {
                to.copy_from_slice(&copies[buffer][start..][..to.len()]);
                Ok(())
            })?;
            let addresses = spilled.addresses.clone();
            forms.spilled = Some(Arc::new(Spilled { addresses, copy: Copy::Disk(file) }));
            Ok(lengths().sum())
        };
        self.evict(bytes, vacate).map(drop)
    }

    /// Offers entries to `free`, the least recently used first, until that has freed `bytes`.
    fn evict(
        &self,
        bytes: usize,
        mut free: impl FnMut(&mut Forms) -> Result<usize>,
    ) -> Result<usize> {
        let mut entries: Vec<_> = self.entries.lock().values().cloned().collect();
        entries.sort_by_cached_key(|entry| entry.upgrade().map(|it| it.last_use.load(Relaxed)));
        let mut freed = 0;
        for entry in entries.iter().filter_map(Weak::upgrade) {
            if let Some(mut turn) = entry.try_turn() {
                freed += free(&mut turn.forms)?;
            }
            if freed >= bytes {
                break;
            }
        }
        Ok(freed)
    }

    fn copy_out(&self, queue: &Queue, Resident { buffers, written }: &Resident) -> Result<Spilled> {
        queue.wait_for(written)?;
        let download = |buffer: usize, start: usize, to: &mut [u8]| {
            let from = (buffers[buffer].address + start) as *const u8;
            // SAFETY: the range lies within a live buffer, and `to` is not touched before the wait.
            unsafe { queue.copy(to.as_mut_ptr(), from, to.len())? };
            queue.synchronize()
        };
        let copy = match self.room_on_host(buffers)? {
            Some(mut copies) => {
                copies.iter_mut().enumerate().try_for_each(|(at, to)| download(at, 0, to))?;
                Copy::Host(copies.into_iter().map(Arc::new).collect())
            }
            None => Copy::Disk(self.write(buffers.iter().map(|buffer| buffer.len), download)?),
        };
        Ok(Spilled { addresses: buffers.iter().map(|buffer| buffer.address).collect(), copy })
    }

    /// Gives `None` if copies would leave less than half of host memory for staging.
    fn room_on_host(&self, buffers: &[SharedBuffer]) -> Result<Option<Vec<PinnedBuffer>>> {
        if self.pinned.used() + size(buffers) > self.pinned.limit / 2 {
            return Ok(None);
        }
        buffers.iter().map(|buffer| PinnedBuffer::new(&self.pinned, buffer.len)).collect()
    }

    /// `fill` supplies the bytes of a buffer from some start on.
    fn write(
        &self,
        lengths: impl Iterator<Item = usize>,
        fill: impl Fn(usize, usize, &mut [u8]) -> Result<()>,
    ) -> Result<SpillFile> {
        // This is what frees pinned memory, so it must not wait for any.
        let (mut pinned, mut pageable) =
            (PinnedBuffer::new(&self.pinned, PIECE_BYTES)?, Vec::new());
        let staging = pinned.as_deref_mut().unwrap_or_else(|| {
            pageable.resize(PIECE_BYTES, 0);
            &mut pageable
        });
        let mut writer = self.disk.create()?;
        for (buffer, len) in lengths.enumerate() {
            writer.begin_buffer();
            for start in (0..len).step_by(PIECE_BYTES) {
                let piece = &mut staging[..PIECE_BYTES.min(len - start)];
                fill(buffer, start, piece)?;
                writer.append(piece)?;
            }
        }
        Ok(writer.finish())
    }
}

fn size<'a>(buffers: impl IntoIterator<Item = &'a SharedBuffer>) -> usize {
    buffers.into_iter().map(|buffer| buffer.len).sum()
}
