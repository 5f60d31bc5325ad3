//! The file cache: chunks that stay on the device after a scan, as they were uploaded.

use std::ops::Range;
use std::sync::Arc;

use ferro_device::{Cached, Result, Stream};
use ferro_plan::{Caching, ParquetScan};

use super::binding::Binding;
use super::chunk::{Chunk, HostChunk};
use crate::fetch::OpenFile;

#[expect(clippy::large_enum_variant, reason = "there is one for each column of a step")]
pub enum ReadyChunk {
    Read(HostChunk, Option<Key>),
    Cached(Arc<Cached>),
}

/// All that a chunk's bytes, pages and checks depend on.
pub struct Key {
    name: String,
    query: Option<u64>,
}

impl Key {
    /// Gives `None` if the chunk is not to be cached.
    pub fn new(
        scan: &ParquetScan,
        file: &OpenFile,
        range: Range<u64>,
        binding: Binding,
    ) -> Option<Self> {
        let query = match scan.caching {
            Caching::Never => return None,
            Caching::WithinQuery(query) => Some(query),
            Caching::Always => None,
        };
        let checks = (scan.checks_pages, scan.split_streams);
        let all = (&file.path, file.identity()?, range, binding.leaf, binding.conversion, checks);
        Some(Self { name: format!("{all:?}"), query })
    }

    pub fn find(&self, file: &OpenFile) -> Option<ReadyChunk> {
        file.device().cached(&self.name, self.query).map(ReadyChunk::Cached)
    }
}

impl ReadyChunk {
    /// Does not wait.
    pub fn upload(self, stream: &Stream) -> Result<Chunk> {
        match self {
            Self::Cached(cached) => {
                let contents = Arc::clone(&cached.note).downcast().expect("a key names its note");
                Ok(Chunk { bytes: stream.recall(&cached)?, contents })
            }
            Self::Read(chunk, key) => {
                let chunk = chunk.upload(stream)?;
                if let Some(Key { name, query }) = key {
                    stream.cache(name, query, &chunk.bytes, chunk.contents.clone())?;
                }
                Ok(chunk)
            }
        }
    }
}
