//! Buffers on disk.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

use crate::{Buffer, Error, Result, Stream};

/// A file that is deleted when dropped. It stays closed meanwhile, as there may be thousands.
pub struct SpillFile {
    path: TempPath,
    parts: Vec<Part>,
}

struct Part {
    offset: u64,
    len: usize,
    checksum: u32,
}

impl SpillFile {
    pub fn write(stream: &Stream, folder: &Path, buffers: &[Buffer]) -> Result<Self> {
        let failed = |cause| spill_error(folder, cause);
        let mut file = NamedTempFile::with_prefix_in("ferro-spill-", folder).map_err(failed)?;
        let (mut parts, mut offset) = (Vec::new(), 0);
        for buffer in buffers {
            let mut checksum = crc32fast::Hasher::new();
            for chunk in chunks(stream, buffer.len()) {
                let bytes = stream.download_pinned(&buffer.slice(chunk))?;
                checksum.update(&bytes);
                file.write_all(&bytes).map_err(failed)?;
            }
            parts.push(Part { offset, len: buffer.len(), checksum: checksum.finalize() });
            offset += buffer.len() as u64;
        }
        Ok(Self { path: file.into_temp_path(), parts })
    }

    pub fn read(&self, stream: &Stream, part: usize) -> Result<Buffer> {
        let failed = |cause| spill_error(self.path.parent().unwrap_or(&self.path), cause);
        let part = &self.parts[part];
        let file = File::open(&self.path).map_err(failed)?;
        let buffer = stream.alloc::<u8>(part.len)?;
        let mut checksum = crc32fast::Hasher::new();
        for chunk in chunks(stream, part.len) {
            let mut bytes = stream.pinned(chunk.len())?;
            file.read_exact_at(&mut bytes, part.offset + chunk.start as u64).map_err(failed)?;
            checksum.update(&bytes);
            let whole = 0..bytes.len();
            stream.upload_into(&buffer.slice(chunk), &Arc::new(bytes), whole)?;
            stream.sync()?;
        }
        if checksum.finalize() != part.checksum {
            return Err(failed(io::Error::other("the file is damaged: its checksum differs")));
        }
        Ok(buffer)
    }
}

/// Pieces small enough that every task can stage one at the same time.
fn chunks(stream: &Stream, len: usize) -> impl Iterator<Item = Range<usize>> {
    let size = (stream.device().pinned.limit / 64).clamp(4096, 16 << 20);
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

fn spill_error(folder: &Path, cause: io::Error) -> Error {
    Error::Spill { folder: folder.display().to_string(), cause }
}
