//! Open files, and the cache of their footers.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::footer::Footer;
use super::refusal::Readable;
use crate::storage::{self, Bytes, RemoteFiles, Version};

/// The footers of one generation of the cache take this much in their files, and about three times
/// as much in memory.
const GENERATION_BYTES: usize = 16 << 20;
/// What an entry counts for, besides its footer.
const ENTRY_BYTES: usize = 256;

pub struct ParquetFile {
    pub file: Box<dyn Bytes>,
    pub len: u64,
    pub footer: Arc<Footer>,
}

impl ParquetFile {
    pub fn open(path: &str, remote: Option<&dyn RemoteFiles>) -> Readable<Self> {
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let file = storage::open(path, remote)?;
        let (len, version) = (file.version().len, (path.to_owned(), file.version()));
        if let Some(footer) = CACHE.lock().get(&version) {
            return Ok(Self { file, len, footer });
        }
        let footer = Arc::new(Footer::read(&*file, len)?);
        CACHE.lock().insert(version, Arc::clone(&footer));
        Ok(Self { file, len, footer })
    }
}

/// A path, and the version of the file that is there.
type Key = (String, Version);

/// When the young generation is full it replaces the old, so footers that are in use stay.
#[derive(Default)]
struct Cache {
    young: HashMap<Key, Arc<Footer>>,
    young_bytes: usize,
    old: HashMap<Key, Arc<Footer>>,
}

impl Cache {
    fn get(&mut self, version: &Key) -> Option<Arc<Footer>> {
        if let Some((version, footer)) = self.old.remove_entry(version) {
            self.insert(version, footer);
        }
        self.young.get(version).cloned()
    }

    fn insert(&mut self, version: Key, footer: Arc<Footer>) {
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
