//! The footers of the files that have an identity.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::footer::Footer;
use crate::fetch::OpenFile;
use crate::refusal::Readable;

/// The footers of one generation of the cache take this much in their files, and about three times
/// as much in memory.
const GENERATION_BYTES: usize = 16 << 20;
/// What an entry counts for, besides its footer.
const ENTRY_BYTES: usize = 256;

pub fn footer_of(file: &OpenFile) -> Readable<Arc<Footer>> {
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let Some(identity) = file.identity() else { return Footer::read(file).map(Arc::new) };
    let version = (file.path.clone(), identity.to_owned());
    if let Some(footer) = CACHE.lock().get(&version) {
        return Ok(footer);
    }
    let footer = Arc::new(Footer::read(file)?);
    CACHE.lock().insert(version, Arc::clone(&footer));
    Ok(footer)
}

/// A path, and the identity of the file that is there.
type Key = (String, String);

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
