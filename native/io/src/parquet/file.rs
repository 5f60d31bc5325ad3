//! Open files, and the cache of their footers.

use std::collections::HashMap;
use std::fs::File;
use std::mem;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::footer::Footer;
use super::refusal::Readable;

/// The footers of one generation of the cache take this much in their files, and about three times
/// as much in memory.
const GENERATION_BYTES: usize = 16 << 20;
/// What an entry counts for, besides its footer.
const ENTRY_BYTES: usize = 256;

pub struct ParquetFile {
    pub file: File,
    pub len: u64,
    pub footer: Arc<Footer>,
}

impl ParquetFile {
    pub fn open(path: &str) -> Readable<Self> {
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let len = metadata.len();
        let version = Version {
            path: path.to_owned(),
            len,
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        };
        if let Some(footer) = CACHE.lock().get(&version) {
            return Ok(Self { file, len, footer });
        }
        let footer = Arc::new(Footer::read(&file, len)?);
        CACHE.lock().insert(version, Arc::clone(&footer));
        Ok(Self { file, len, footer })
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Version {
    path: String,
    len: u64,
    inode: u64,
    modified: (i64, i64),
    /// A copy may keep the old modification time, but not this.
    changed: (i64, i64),
}

/// When the young generation is full it replaces the old, so footers that are in use stay.
#[derive(Default)]
struct Cache {
    young: HashMap<Version, Arc<Footer>>,
    young_bytes: usize,
    old: HashMap<Version, Arc<Footer>>,
}

impl Cache {
    fn get(&mut self, version: &Version) -> Option<Arc<Footer>> {
        if let Some((version, footer)) = self.old.remove_entry(version) {
            self.insert(version, footer);
        }
        self.young.get(version).cloned()
    }

    fn insert(&mut self, version: Version, footer: Arc<Footer>) {
        let bytes = footer.bytes + ENTRY_BYTES;
        if self.young_bytes + bytes > GENERATION_BYTES {
            self.old = mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        if self.young.insert(version, footer).is_none() {
            self.young_bytes += bytes;
        }
    }
}
