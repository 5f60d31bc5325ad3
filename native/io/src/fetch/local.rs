//! Local files, which are read without the JVM.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use super::bytes::Bytes;

/// A file system's clock ticks at least this often.
const COARSEST_TICK_SECONDS: i64 = 2;

pub struct LocalFile {
    file: File,
    size: u64,
    identity: Option<String>,
    checksums: Option<Checksums>,
}

/// The hidden `.NAME.crc` that Hadoop writes beside a local file, and checks whenever it reads one:
/// `crc\0`, a block size, and each block's CRC-32, all big-endian.
struct Checksums {
    file: File,
    block: u64,
}

const CHECKSUMS_HEADER: u64 = 8;

impl LocalFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (now, file) = (SystemTime::now(), File::open(path)?);
        let (metadata, checksums) = (file.metadata()?, Checksums::beside(path)?);
        Ok(Self { file, size: metadata.len(), identity: identity(&metadata, now), checksums })
    }

    /// `bytes` were read at `offset`. The rest of their first and last block is read here.
    fn verify(&self, checksums: &Checksums, bytes: &[u8], offset: u64) -> io::Result<()> {
        let (block, end) = (checksums.block, offset + bytes.len() as u64);
        let blocks = offset / block..end.div_ceil(block);
        let mut sums = vec![[0; 4]; (blocks.end - blocks.start) as usize];
        checksums
            .file
            .read_exact_at(sums.as_flattened_mut(), CHECKSUMS_HEADER + 4 * blocks.start)?;
        let blank = crc32fast::Hasher::new();
        for (index, sum) in blocks.zip(sums) {
            let (from, until) = (index * block, ((index + 1) * block).min(self.size));
            let mut hasher = blank.clone();
            if offset <= from && from <= until && until <= end {
                hasher.update(&bytes[(from - offset) as usize..(until - offset) as usize]);
            } else {
                let mut whole = vec![0; until.saturating_sub(from) as usize];
                self.file.read_exact_at(&mut whole, from)?;
                hasher.update(&whole);
            }
            if hasher.finalize() != u32::from_be_bytes(sum) {
                return Err(io::Error::other("it is damaged: it differs from its .crc file"));
            }
        }
        Ok(())
    }
}

/// Any write sets the change time, and no program can set it back. But a second write within the
/// same tick leaves it as it is, so it counts only once that tick is over.
fn identity(file: &Metadata, now: SystemTime) -> Option<String> {
    let now = now.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64;
    let words = [file.dev(), file.ino(), file.len(), file.ctime() as u64, file.ctime_nsec() as u64];
    (now > file.ctime() + COARSEST_TICK_SECONDS).then(|| format!("{words:?}"))
}

impl Bytes for LocalFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn identity(&self) -> Option<&str> {
        self.identity.as_deref()
    }

    fn read(&self, parts: &mut [(u64, &mut [u8])]) -> io::Result<()> {
        parts.iter_mut().try_for_each(|(offset, to)| {
            self.file.read_exact_at(to, *offset)?;
            self.checksums.as_ref().map_or(Ok(()), |checksums| self.verify(checksums, to, *offset))
        })
    }
}

impl Checksums {
    fn beside(path: &Path) -> io::Result<Option<Self>> {
        let name = format!(".{}.crc", path.file_name().unwrap_or_default().display());
        let Ok(file) = File::open(path.with_file_name(name)) else { return Ok(None) };
        let mut header = [[0; 4]; 2];
        file.read_exact_at(header.as_flattened_mut(), 0)?;
        let block = u64::from(u32::from_be_bytes(header[1]));
        if &header[0] != b"crc\0" || !(1..=1 << 26).contains(&block) {
            return Err(io::Error::other("its .crc file is damaged"));
        }
        Ok(Some(Self { file, block }))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_file_has_an_identity_only_once_its_change_time_has_settled() {
        let (file, now) = (tempfile::tempfile().unwrap().metadata().unwrap(), SystemTime::now());
        assert_eq!(identity(&file, now), None);
        assert!(identity(&file, now + Duration::from_secs(4)).is_some());
    }
}
