//! Stored data, which moves to host memory and then to disk when the device needs the room.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::device::Device;
use crate::error::Result;
use crate::spill::{BLOCK_BYTES, Copy, Entry, Found, Resident, SpillFile, Spilled};
use crate::stream::{Buffer, Stream};

/// Buffers that any task may load, and that may leave the device while none uses them.
pub struct Spillable {
    device: Arc<Device>,
    lengths: Vec<usize>,
    entry: Arc<Entry>,
}

impl Spillable {
    /// Stores buffers as they will be once `stream`'s work so far has run.
    pub fn new(stream: &Stream, buffers: &[Buffer]) -> Result<Self> {
        let device = Arc::clone(stream.device());
        let entry = device.spill.add(resident(stream, buffers)?);
        Ok(Self { device, lengths: buffers.iter().map(Buffer::len).collect(), entry })
    }

    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    pub fn bytes(&self) -> usize {
        self.lengths.iter().sum()
    }

    /// Makes this the first to be spilled, until it is next loaded.
    pub fn retire(&self) {
        self.entry.last_use.store(0, Relaxed);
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
        // Whole buffers come back for all tasks, so one fetches them and the others wait.
        let is_whole = parts.iter().map(Range::len).eq(self.lengths.iter().copied());
        let found = loop {
            match self.entry.find(self.device.spill.now(), is_whole) {
                Some(found) => break found,
                None => stream.check_cancelled()?,
            }
        };
        match found {
            Found::Resident(resident) => {
                stream.queue().wait_for(&resident.written)?;
                let parts = resident.buffers.iter().zip(parts);
                Ok(parts.map(|(all, part)| stream.adopt(all).slice(part.clone())).collect())
            }
            Found::Spilled(spilled, turn) => {
                let buffers = restore(stream, &spilled, parts)?;
                moved(&spilled.addresses, &buffers)?;
                if let Some(mut turn) = turn {
                    turn.forms.resident = Some(Arc::new(resident(stream, &buffers)?));
                }
                Ok(buffers)
            }
        }
    }
}

impl Drop for Spillable {
    fn drop(&mut self) {
        self.device.spill.forget(&self.entry);
    }
}

fn resident(stream: &Stream, buffers: &[Buffer]) -> Result<Resident> {
    let buffers = buffers.iter().map(Buffer::share).collect();
    Ok(Resident { buffers, written: stream.queue().record()? })
}

fn restore(stream: &Stream, spilled: &Spilled, parts: &[Range<usize>]) -> Result<Vec<Buffer>> {
    let buffers = parts.iter().map(|part| stream.alloc::<u8>(part.len()));
    let buffers: Vec<_> = buffers.collect::<Result<_>>()?;
    match &spilled.copy {
        Copy::Disk(file) => read(stream, file, parts, &buffers)?,
        Copy::Host(copies) => {
            for ((to, from), part) in buffers.iter().zip(copies).zip(parts) {
                stream.upload_into(to, from, part.clone())?;
            }
        }
    }
    Ok(buffers)
}

fn read(stream: &Stream, file: &SpillFile, parts: &[Range<usize>], to: &[Buffer]) -> Result<()> {
    // Runs of whole blocks, small enough that every task can stage one at the same time.
    let step = stream.device().transfer_bytes().min(8 << 20).next_multiple_of(BLOCK_BYTES);
    let reader = file.open()?;
    for (index, (part, to)) in parts.iter().zip(to).enumerate() {
        let end = part.end.next_multiple_of(BLOCK_BYTES).min(reader.buffer_len(index));
        for start in (part.start / BLOCK_BYTES * BLOCK_BYTES..end).step_by(step) {
            let mut bytes = stream.pinned(step.min(end - start))?;
            reader.read(index, start, &mut bytes)?;
            let wanted = start.max(part.start)..(start + bytes.len()).min(part.end);
            let from = |origin: usize| wanted.start - origin..wanted.end - origin;
            stream.upload_into(&to.slice(from(part.start)), &Arc::new(bytes), from(start))?;
            stream.sync()?;
        }
    }
    Ok(())
}
