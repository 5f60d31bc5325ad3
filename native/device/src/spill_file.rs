//! Buffers on disk. Each block has its own checksum, so that any range can be read and checked.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tempfile::{NamedTempFile, TempPath};

use crate::{Buffer, Device, Error, Result, Stream};

const BLOCK_BYTES: usize = 16 << 10;

/// A file that is deleted when dropped. It stays closed meanwhile, as there may be thousands.
pub struct SpillFile {
    path: TempPath,
    buffers: Vec<Extent>,
    bytes: usize,
    disk_bytes: Arc<AtomicUsize>,
}

struct Extent {
    offset: usize,
    len: usize,
    checksums: Vec<u32>,
}

pub struct SpillWriter {
    file: File,
    written: SpillFile,
}

impl SpillFile {
    pub fn create(device: &Device, folder: &Path) -> Result<SpillWriter> {
        let failed = |cause| Error::Spill { folder: folder.display().to_string(), cause };
        let created = NamedTempFile::with_prefix_in("ferro-spill-", folder);
        let (mut file, path) = created.map_err(failed)?.into_parts();
        if device.faults.faults.full_disk {
            file = File::create("/dev/full").map_err(failed)?;
        }
        let disk_bytes = Arc::clone(&device.spill.disk_bytes);
        Ok(SpillWriter { file, written: Self { path, buffers: Vec::new(), bytes: 0, disk_bytes } })
    }

    pub fn write(stream: &Stream, folder: &Path, buffers: &[Buffer]) -> Result<Self> {
        let mut writer = Self::create(stream.device(), folder)?;
        for buffer in buffers {
            writer.begin_buffer();
            for piece in pieces(stream, 0..buffer.len()) {
                writer.append(&stream.download_pinned(&buffer.slice(piece))?)?;
            }
        }
        Ok(writer.finish())
    }

    /// A range of each buffer.
    pub fn read(&self, stream: &Stream, parts: &[Range<usize>]) -> Result<Vec<Buffer>> {
        let file = File::open(&self.path).map_err(|cause| self.error(cause))?;
        let read = |(extent, part): (&Extent, &Range<usize>)| {
            let buffer = stream.alloc::<u8>(part.len())?;
            let start = part.start / BLOCK_BYTES * BLOCK_BYTES;
            for piece in
                pieces(stream, start..part.end.next_multiple_of(BLOCK_BYTES).min(extent.len))
            {
                let mut bytes = stream.pinned(piece.len())?;
                extent.read(&file, piece.start, &mut bytes).map_err(|cause| self.error(cause))?;
                let wanted = piece.start.max(part.start)..piece.end.min(part.end);
                let from = |origin: usize| wanted.start - origin..wanted.end - origin;
                let to = buffer.slice(from(part.start));
                stream.upload_into(&to, &Arc::new(bytes), from(piece.start))?;
                stream.sync()?;
            }
            Ok(buffer)
        };
        self.buffers.iter().zip(parts).map(read).collect()
    }

    fn error(&self, cause: io::Error) -> Error {
        let folder = self.path.parent().unwrap_or(&self.path);
        Error::Spill { folder: folder.display().to_string(), cause }
    }
}

impl Drop for SpillFile {
    fn drop(&mut self) {
        self.disk_bytes.fetch_sub(self.bytes, Relaxed);
    }
}

impl Extent {
    /// `start` is that of a block, and `to` ends with one.
    fn read(&self, file: &File, start: usize, to: &mut [u8]) -> io::Result<()> {
        file.read_exact_at(to, (self.offset + start) as u64)?;
        let mut blocks = to.chunks(BLOCK_BYTES).zip(&self.checksums[start / BLOCK_BYTES..]);
        if blocks.all(|(block, &checksum)| crc32fast::hash(block) == checksum) {
            return Ok(());
        }
        Err(io::Error::other("the file is damaged: its checksum differs"))
    }
}

impl SpillWriter {
    pub fn begin_buffer(&mut self) {
        let extent = Extent { offset: self.written.bytes, len: 0, checksums: Vec::new() };
        self.written.buffers.push(extent);
    }

    /// Only a buffer's last bytes may end within a block.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let written = &mut self.written;
        self.file.write_all(bytes).map_err(|cause| written.error(cause))?;
        let extent = written.buffers.last_mut().expect("a buffer was begun");
        extent.checksums.extend(bytes.chunks(BLOCK_BYTES).map(crc32fast::hash));
        extent.len += bytes.len();
        written.bytes += bytes.len();
        written.disk_bytes.fetch_add(bytes.len(), Relaxed);
        Ok(())
    }

    pub fn finish(self) -> SpillFile {
        self.written
    }
}

/// Runs of whole blocks, small enough that every task can stage one at the same time.
fn pieces(stream: &Stream, all: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let size = stream.device().transfer_bytes().min(8 << 20).next_multiple_of(BLOCK_BYTES);
    all.clone().step_by(size).map(move |start| start..all.end.min(start + size))
}
