//! Buffers on disk. Each block is sealed on its own, so that any range can be read and checked.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tempfile::{NamedTempFile, TempPath};

use super::seal::{Seal, Tag};
use crate::error::{Error, Result};

pub const BLOCK_BYTES: usize = 16 << 10;

/// Where spill files go, and how.
pub struct Disk {
    pub folders: Vec<PathBuf>,
    pub encrypts: bool,
    /// For tests: every write fails.
    pub is_full: bool,
    pub used: Arc<AtomicUsize>,
}

/// A file that is deleted when dropped. It stays closed meanwhile, as there may be thousands.
pub struct SpillFile {
    path: TempPath,
    seal: Seal,
    buffers: Vec<Extent>,
    bytes: usize,
    disk_used: Arc<AtomicUsize>,
}

struct Extent {
    offset: usize,
    len: usize,
    tags: Vec<Tag>,
}

pub struct Writer {
    file: File,
    written: SpillFile,
}

pub struct Reader<'a> {
    file: File,
    of: &'a SpillFile,
}

impl Disk {
    pub fn create(&self) -> Result<Writer> {
        let folder = &self.folders[fastrand::usize(..self.folders.len())];
        let failed = |cause| Error::Spill { folder: folder.display().to_string(), cause };
        let created = NamedTempFile::with_prefix_in("ferro-spill-", folder);
        let (mut file, path) = created.map_err(failed)?.into_parts();
        if self.is_full {
            file = File::create("/dev/full").map_err(failed)?;
        }
        let (seal, disk_used) = (Seal::new(self.encrypts), Arc::clone(&self.used));
        let written = SpillFile { path, seal, buffers: Vec::new(), bytes: 0, disk_used };
        Ok(Writer { file, written })
    }
}

impl SpillFile {
    pub fn open(&self) -> Result<Reader<'_>> {
        Ok(Reader { file: File::open(&self.path).map_err(|cause| self.error(cause))?, of: self })
    }

    fn error(&self, cause: io::Error) -> Error {
        let folder = self.path.parent().unwrap_or(&self.path);
        Error::Spill { folder: folder.display().to_string(), cause }
    }
}

impl Drop for SpillFile {
    fn drop(&mut self) {
        self.disk_used.fetch_sub(self.bytes, Relaxed);
    }
}

impl Reader<'_> {
    pub fn buffer_len(&self, buffer: usize) -> usize {
        self.of.buffers[buffer].len
    }

    /// `start` is that of a block, and `to` ends with one.
    pub fn read(&self, buffer: usize, start: usize, to: &mut [u8]) -> Result<()> {
        let Extent { offset, tags, .. } = &self.of.buffers[buffer];
        let first = offset + start;
        self.file.read_exact_at(to, first as u64).map_err(|cause| self.of.error(cause))?;
        let blocks = (first..).step_by(BLOCK_BYTES).zip(to.chunks_mut(BLOCK_BYTES));
        let mut blocks = blocks.zip(&tags[start / BLOCK_BYTES..]);
        if blocks.all(|((offset, block), tag)| self.of.seal.open(offset, block, tag)) {
            return Ok(());
        }
        Err(self.of.error(io::Error::other("the file is damaged: its checksum differs")))
    }
}

impl Writer {
    pub fn begin_buffer(&mut self) {
        let extent = Extent { offset: self.written.bytes, len: 0, tags: Vec::new() };
        self.written.buffers.push(extent);
    }

    /// Only a buffer's last bytes may end within a block. They are of no use afterwards.
    pub fn append(&mut self, bytes: &mut [u8]) -> Result<()> {
        let written = &mut self.written;
        let extent = written.buffers.last_mut().expect("a buffer was begun");
        let blocks = (written.bytes..).step_by(BLOCK_BYTES).zip(bytes.chunks_mut(BLOCK_BYTES));
        extent.tags.extend(blocks.map(|(offset, block)| written.seal.close(offset, block)));
        extent.len += bytes.len();
        written.bytes += bytes.len();
        written.disk_used.fetch_add(bytes.len(), Relaxed);
        self.file.write_all(bytes).map_err(|cause| written.error(cause))
    }

    pub fn finish(self) -> SpillFile {
        self.written
    }
}
