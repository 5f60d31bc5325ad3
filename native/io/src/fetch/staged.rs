//! Bytes that a reader thread prepares for the device.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use ferro_device::{Buffer, Device, PinnedBuffer, Result, Stream, Usage};

/// Pageable bytes pass through pinned memory in pieces of at most this size.
const PIECE_BYTES: usize = 1 << 20;

pub enum Staged {
    Pinned(PinnedBuffer),
    /// For when pinned memory is scarce. A reader thread must not wait for it, since the tasks that
    /// hold it may be waiting for reader threads.
    Pageable(Vec<u8>),
}

impl Staged {
    /// Room for `len` bytes, with arbitrary contents.
    pub fn new(device: &Arc<Device>, len: usize) -> Self {
        // Reading ahead leaves a quarter of the pool to the tasks themselves.
        let has_room = |usage: Usage| usage.host_used + len <= usage.host_limit / 4 * 3;
        if len > 0
            && has_room(device.usage())
            && let Ok(Some(pinned)) = device.try_pinned(len)
        {
            return Self::Pinned(pinned);
        }
        Self::Pageable(vec![0; len])
    }

    pub fn followed_by(&self, device: &Arc<Device>, more: &[u8]) -> Self {
        let mut both = Self::new(device, self.len() + more.len());
        both[..self.len()].copy_from_slice(self);
        both[self.len()..].copy_from_slice(more);
        both
    }

    /// Copies `range` over all of `to`, without waiting.
    pub fn upload(self, stream: &Stream, range: Range<usize>, to: &Buffer) -> Result<()> {
        let bytes = match self {
            Self::Pinned(pinned) => return stream.upload_into(to, &Arc::new(pinned), range),
            Self::Pageable(bytes) => bytes,
        };
        let step = (stream.device().usage().host_limit / 64).clamp(1, PIECE_BYTES);
        for (piece, at) in bytes[range].chunks(step).zip((0..).step_by(step)) {
            let mut pinned = stream.pinned(piece.len())?;
            pinned.copy_from_slice(piece);
            stream.upload_into(
                &to.slice(at..at + piece.len()),
                &Arc::new(pinned),
                0..piece.len(),
            )?;
        }
        Ok(())
    }
}

impl Deref for Staged {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Pinned(pinned) => pinned,
            Self::Pageable(bytes) => bytes,
        }
    }
}

impl DerefMut for Staged {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Pinned(pinned) => pinned,
            Self::Pageable(bytes) => bytes,
        }
    }
}
