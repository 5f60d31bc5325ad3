//! The two ways to allocate device memory: arenas over one pool, and `cudaMallocAsync`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::arena::{Arena, size_class};
use super::free_list::Span;
use super::pool::{ALIGNMENT, Pool};
use crate::driver::Queue;
use crate::error::Result;

/// An arena hands everything back when it holds more than this share of the pool.
const ARENA_SHARE: usize = 64;
const ARENA_SHARE_WHEN_TIGHT: usize = 4096;

/// How long one attempt to reclaim memory waits for the work that still uses it.
const RECLAIM_PATIENCE: Duration = Duration::from_millis(100);

/// A queue, and the spans that it has freed. Only its stream locks them, unless the pool runs out.
pub struct StreamArena {
    pub queue: Queue,
    spans: Mutex<Arena>,
}

pub enum Allocator {
    Arenas {
        pool: Box<Pool>,
        arenas: Mutex<Vec<Weak<StreamArena>>>,
    },
    Async {
        /// Frees the spans that no stream has work for.
        idle: Queue,
        limit: usize,
        used: AtomicUsize,
    },
}

impl Allocator {
    pub fn limit(&self) -> usize {
        match self {
            Self::Arenas { pool, .. } => pool.limit,
            Self::Async { limit, .. } => *limit,
        }
    }

    /// The limit, or less if other processes have taken part of it.
    pub fn capacity(&self) -> usize {
        match self {
            Self::Arenas { pool, .. } => pool.capacity(),
            Self::Async { limit, .. } => *limit,
        }
    }

    /// Takes the pool's first region, so that no query waits for it.
    pub fn warm_up(&self) {
        if let Self::Arenas { pool, .. } = self {
            let _ = pool.grow(ALIGNMENT);
        }
    }

    /// Bytes in buffers or arenas.
    pub fn used(&self) -> usize {
        match self {
            Self::Arenas { pool, .. } => {
                let _ = pool.collect_cooled();
                pool.used()
            }
            Self::Async { used, .. } => used.load(Relaxed),
        }
    }

    pub fn new_arena(&self, queue: Queue) -> Arc<StreamArena> {
        let arena = Arc::new(StreamArena { queue, spans: Mutex::default() });
        if let Self::Arenas { arenas, .. } = self {
            let mut arenas = arenas.lock();
            arenas.retain(|arena| arena.strong_count() > 0);
            arenas.push(Arc::downgrade(&arena));
        }
        arena
    }

    /// Gives `None` if there is no room.
    pub fn allocate(&self, arena: &StreamArena, bytes: usize) -> Result<Option<Span>> {
        match self {
            Self::Arenas { pool, .. } => {
                // Loose sizes make reuse likely, but a pool that is filling up cannot afford them.
                let exact = bytes.max(1).next_multiple_of(ALIGNMENT);
                let sizes = if !pool.is_tight() {
                    size_class(bytes)..=size_class(bytes) + bytes / 4
                } else {
                    exact..=exact + bytes / 128
                };
                let reused = arena.spans.lock().take(sizes.clone());
                if reused.is_some() { Ok(reused) } else { pool.take(*sizes.start()) }
            }
            Self::Async { limit, used, .. } => {
                // Sizes stay nearly exact, so that compute-sanitizer sees an overrun.
                let bytes = bytes.max(1).next_multiple_of(16);
                let fits = used.fetch_add(bytes, Relaxed) + bytes <= *limit;
                let address = if fits { arena.queue.allocate(bytes, ALIGNMENT) } else { Ok(None) };
                let span = address.map(|found| found.map(|address| Span { address, bytes }));
                if !matches!(span, Ok(Some(_))) {
                    used.fetch_sub(bytes, Relaxed);
                }
                span
            }
        }
    }

    /// For a request that only fragmentation stands in the way of.
    pub fn borrow(&self, bytes: usize) -> Result<Option<Span>> {
        match self {
            Self::Arenas { pool, .. } => pool.borrow(size_class(bytes)),
            Self::Async { .. } => Ok(None),
        }
    }

    /// Frees a span that only the work of the arena's queue may still touch.
    pub fn free_on(&self, arena: &StreamArena, span: Span) {
        match self {
            Self::Arenas { pool, .. } => {
                let mut spans = arena.spans.lock();
                spans.give(span);
                let share = if pool.is_tight() { ARENA_SHARE_WHEN_TIGHT } else { ARENA_SHARE };
                if spans.bytes() > pool.limit / share
                    && let Ok(event) = arena.queue.record()
                {
                    pool.give_after(event, spans.drain());
                }
            }
            Self::Async { used, .. } => {
                // SAFETY: the span is live, and the release is ordered after the work that uses it.
                let _ = unsafe { arena.queue.free(span.address) };
                used.fetch_sub(span.bytes, Relaxed);
            }
        }
    }

    /// Frees a span that no stream will touch again.
    pub fn free_idle(&self, span: Span) {
        match self {
            Self::Arenas { pool, .. } => pool.give([span]),
            Self::Async { idle, used, .. } => {
                // SAFETY: the span is live and unused.
                let _ = unsafe { idle.free(span.address) };
                used.fetch_sub(span.bytes, Relaxed);
            }
        }
    }

    /// Takes back the spans of an arena whose queue is idle.
    pub fn close(&self, arena: &StreamArena) {
        if let Self::Arenas { pool, .. } = self {
            pool.give(arena.spans.lock().drain());
        }
    }

    /// Empties every arena into the pool. This waits only for queues that had spans, and briefly.
    pub fn reclaim(&self) -> Result<()> {
        let Self::Arenas { pool, arenas } = self else { return Ok(()) };
        let arenas: Vec<_> = arenas.lock().iter().filter_map(Weak::upgrade).collect();
        for arena in arenas {
            let mut spans = arena.spans.lock();
            if spans.bytes() > 0 {
                pool.give_after(arena.queue.record()?, spans.drain());
            }
        }
        pool.await_cooled(Instant::now() + RECLAIM_PATIENCE)
    }
}
