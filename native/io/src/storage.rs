//! Where a file's bytes come from: the local file system, or one that only Hadoop knows.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

/// Hadoop's file systems. Any thread may call these.
pub trait RemoteFiles: Send + Sync {
    fn open(&self, uri: &str) -> io::Result<Box<dyn Bytes>>;
}

/// An open file.
pub trait Bytes: Send + Sync {
    fn version(&self) -> Version;
    fn read_exact_at(&self, to: &mut [u8], offset: u64) -> io::Result<()>;
}

/// What changes if a file's contents do.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Version {
    pub len: u64,
    pub modified: (i64, i64),
    pub inode: u64,
    /// A copy may keep the old modification time, but not this.
    pub changed: (i64, i64),
}

pub fn open(path: &str, remote: Option<&dyn RemoteFiles>) -> io::Result<Box<dyn Bytes>> {
    match remote {
        Some(remote) if !path.starts_with('/') => remote.open(path),
        _ => Ok(Box::new(LocalFile::open(Path::new(path))?)),
    }
}

struct LocalFile {
    file: File,
    version: Version,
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
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let version = Version {
            len: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            inode: metadata.ino(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        };
        Ok(Self { file, version, checksums: Checksums::beside(path)? })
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
            let (from, until) = (index * block, ((index + 1) * block).min(self.version.len));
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

impl Bytes for LocalFile {
    fn version(&self) -> Version {
        self.version
    }

    fn read_exact_at(&self, to: &mut [u8], offset: u64) -> io::Result<()> {
        self.file.read_exact_at(to, offset)?;
        self.checksums.as_ref().map_or(Ok(()), |checksums| self.verify(checksums, to, offset))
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
