//! Data that could be fetched again, and so is dropped before anything is spilled.

use std::any::Any;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::entry::Resident;

pub struct Cache<T>(Mutex<State<T>>);

struct State<T> {
    entries: LruCache<String, Arc<Cached<T>>>,
    bytes: usize,
    latest_query: u64,
}

pub struct Cached<T = Resident> {
    pub data: T,
    /// What its maker knows of it.
    pub note: Arc<dyn Any + Send + Sync>,
    pub(crate) bytes: usize,
    /// If it is of use to just one query. A later one drops it.
    pub(crate) query: Option<u64>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::new(State { entries: LruCache::unbounded(), bytes: 0, latest_query: 0 }))
    }
}

impl<T> Cache<T> {
    pub fn bytes(&self) -> usize {
        self.0.lock().bytes
    }

    pub fn get(&self, key: &str, query: Option<u64>) -> Option<Arc<Cached<T>>> {
        self.0.lock().entries.get(key).filter(|cached| cached.query == query).cloned()
    }

    /// Drops the least recently used data, to stay within `limit`.
    pub fn insert(&self, key: String, cached: Cached<T>, limit: usize) {
        let mut state = self.0.lock();
        let mut dropped = Vec::new();
        if let Some(query) = cached.query.filter(|&query| query > state.latest_query) {
            state.latest_query = query;
            let stale = state.entries.iter().filter(|(_, it)| it.query.is_some());
            let stale: Vec<_> = stale.map(|(key, _)| key.clone()).collect();
            dropped.extend(stale.iter().filter_map(|key| state.entries.pop(key)));
        }
        state.bytes += cached.bytes;
        dropped.extend(state.entries.put(key, Arc::new(cached)));
        state.bytes -= dropped.iter().map(|it| it.bytes).sum::<usize>();
        dropped.extend(state.shrink_to(limit));
        // The memory is freed after the lock.
        drop(state);
    }

    /// Drops about so much, and says whether there was any.
    pub fn evict(&self, bytes: usize) -> bool {
        let mut state = self.0.lock();
        let left = state.bytes.saturating_sub(bytes);
        let dropped = state.shrink_to(left);
        drop(state);
        !dropped.is_empty()
    }
}

impl<T> State<T> {
    fn shrink_to(&mut self, bytes: usize) -> Vec<Arc<Cached<T>>> {
        let mut dropped = Vec::new();
        while self.bytes > bytes
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.bytes;
            dropped.push(oldest);
        }
        dropped
    }
}
