//! The file cache: chunks that stay on the device after a scan, as they were uploaded. Those of remote
//! files also stay on the host, as the kernel keeps local ones.

use std::ops::Range;
use std::sync::Arc;

use ferro_device::{Cached, Result, Stream};
use ferro_plan::{Caching, ParquetScan};

use super::binding::Binding;
use super::chunk::{Chunk, Contents, HostChunk};
use crate::fetch::{OpenFile, Staged};

pub enum ReadyChunk {
    Read(HostChunk, Option<Key>),
    Cached(Arc<Cached>),
    OnHost(Arc<Cached<Vec<u8>>>, Key),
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

    pub fn find(self, file: &OpenFile) -> Option<ReadyChunk> {
        if let Some(cached) = file.device().cached(&self.name, self.query) {
            return Some(ReadyChunk::Cached(cached));
        }
        let on_host = file.device().cached_on_host(&self.name).filter(|_| self.query.is_none());
        on_host.map(|cached| ReadyChunk::OnHost(cached, self))
    }
}

impl ReadyChunk {
    pub fn new(file: &OpenFile, chunk: HostChunk, key: Option<Key>) -> Self {
        if let Some(key) = key.as_ref().filter(|key| key.query.is_none() && file.is_remote()) {
            file.device().cache_on_host(key.name.clone(), chunk.to_vec(), chunk.contents.clone());
        }
        Self::Read(chunk, key)
    }

    /// Does not wait.
    pub fn upload(self, stream: &Stream) -> Result<Chunk> {
        match self {
            Self::Cached(cached) => {
                Ok(Chunk { bytes: stream.recall(&cached)?, contents: contents_of(&cached) })
            }
            Self::OnHost(cached, key) => {
                let mut bytes = Staged::new(stream.device(), cached.data.len());
                bytes.copy_from_slice(&cached.data);
                Self::Read(HostChunk::of(bytes, contents_of(&cached)), Some(key)).upload(stream)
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

fn contents_of<T>(cached: &Cached<T>) -> Arc<Contents> {
    Arc::clone(&cached.note).downcast().expect("a key names its note")
}
