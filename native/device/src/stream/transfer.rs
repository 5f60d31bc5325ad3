//! Copies between the host and the device, all through pinned memory.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use bytemuck::Pod;

use super::buffer::Buffer;
use super::handle::Stream;
use crate::error::Result;
use crate::memory::PinnedBuffer;

/// Small uploads share a pinned buffer of this size.
const STAGING_BYTES: usize = 64 << 10;

impl Stream {
    /// Copies values to the device through pinned memory, without waiting.
    pub fn upload<T: Copy>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.alloc::<T>(values.len())?;
        let staged = self.stage(buffer.len())?;
        // SAFETY: `staged` has room for the values, and is not reused before the next sync.
        unsafe {
            ptr::copy_nonoverlapping(values.as_ptr().cast(), staged, buffer.len());
            self.copy(buffer.ptr_mut(), staged, buffer.len())?;
        }
        Ok(buffer)
    }

    /// Copies a range of `from` over all of `to`, without waiting. The stream keeps `from` until its
    /// next sync.
    pub fn upload_into(
        &self,
        to: &Buffer,
        from: &Arc<PinnedBuffer>,
        range: Range<usize>,
    ) -> Result<()> {
        let bytes = &from[range];
        assert_eq!(bytes.len(), to.len());
        self.0.lane.keep_until_done(Arc::clone(from));
        // SAFETY: both ranges have this length, and nobody can write to a shared pinned buffer.
        unsafe { self.copy(to.ptr_mut(), bytes.as_ptr(), bytes.len()) }
    }

    /// Copies all of `from` to a new buffer, without waiting.
    pub fn upload_pinned(&self, from: PinnedBuffer) -> Result<Buffer> {
        let buffer = self.alloc::<u8>(from.len())?;
        self.upload_into(&buffer, &Arc::new(from), 0..buffer.len())?;
        Ok(buffer)
    }

    /// Copies a buffer to the host, and waits.
    pub fn download_pinned(&self, from: &Buffer) -> Result<PinnedBuffer> {
        let to = self.pinned(from.len())?;
        // SAFETY: both ranges have this length, and `to` is not read before the sync.
        unsafe { self.copy(to.address(), from.ptr(), from.len())? };
        self.sync()?;
        Ok(to)
    }

    /// Copies a buffer's values to the host, and waits.
    pub fn download<T: Pod>(&self, from: &Buffer) -> Result<Vec<T>> {
        Ok(bytemuck::cast_slice(&self.download_pinned(from)?).to_vec())
    }

    /// One value of a buffer. Waits.
    pub fn read<T: Pod>(&self, from: &Buffer, index: usize) -> Result<T> {
        let value = from.slice(index * size_of::<T>()..(index + 1) * size_of::<T>());
        let staged = self.stage(value.len())?;
        // SAFETY: `staged` has room for the value, and lies in the current staging buffer, which
        // the sync keeps. It is read before this thread can stage anything else.
        unsafe {
            self.copy(staged, value.ptr(), value.len())?;
            self.sync()?;
            Ok(staged.cast::<T>().read_unaligned())
        }
    }

    /// # Safety
    /// Both ranges must be device or pinned memory that stays valid until the copy has run.
    unsafe fn copy(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        self.0.lane.count(|counters| counters.copied += bytes);
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.queue().copy(to, from, bytes) }
    }

    /// Pinned room for `bytes`, valid until the next sync.
    fn stage(&self, bytes: usize) -> Result<*mut u8> {
        if let Some((buffer, used)) = &mut *self.0.staging.borrow_mut()
            && *used + bytes <= buffer.len()
        {
            let start = buffer.address().wrapping_add(*used);
            *used += bytes.next_multiple_of(16);
            return Ok(start);
        }
        let fresh = self.pinned(bytes.max(STAGING_BYTES))?;
        let start = fresh.address();
        if let Some((full, _)) = self.0.staging.replace(Some((fresh, bytes.next_multiple_of(16)))) {
            self.0.lane.keep_until_done(Arc::new(full));
        }
        Ok(start)
    }
}
