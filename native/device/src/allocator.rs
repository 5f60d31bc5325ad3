//! The two ways to allocate device memory: arenas over one pool, and `cudaMallocAsync`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::Result;
use crate::arena::{Arena, size_class};
use crate::driver::runtime::Memory;
use crate::driver::{Driver, Queue, Queues};
use crate::free_list::Span;
use crate::pool::{self, ALIGNMENT, Pool};

/// An arena hands everything back when it holds more than this share of the pool.
const ARENA_SHARE: usize = 64;
const ARENA_SHARE_WHEN_TIGHT: usize = 4096;

/// Only its stream locks an arena, unless the pool has run out.
pub type StreamArena = Arc<Mutex<Arena>>;

pub enum Allocator {
    Arenas { pool: Box<Pool>, arenas: Mutex<Vec<Weak<Mutex<Arena>>>> },
    Async { driver: Driver, limit: usize, used: AtomicUsize },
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

    pub fn new_arena(&self) -> StreamArena {
        let arena = StreamArena::default();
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
                let reused = arena.lock().take(sizes.clone());
                if reused.is_some() { Ok(reused) } else { pool.take(*sizes.start()) }
            }
            Self::Async { driver, limit, used } => {
                // The host's `aligned_alloc` wants a multiple of the alignment. On the GPU, sizes
                // stay nearly exact so that compute-sanitizer sees an overrun.
                let unit = if matches!(driver, Driver::Host) { ALIGNMENT } else { 16 };
                let bytes = bytes.max(1).next_multiple_of(unit);
                let fits = used.fetch_add(bytes, Relaxed) + bytes <= *limit;
                let span = if fits {
                    pool::allocate(*driver, Memory::StreamOrdered, bytes)
                } else {
                    Ok(None)
                };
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

    /// Frees a span that only `queue`'s work may still touch.
    pub fn free_on(&self, queue: &Queue, arena: &StreamArena, span: Span) {
        match self {
            Self::Arenas { pool, .. } => {
                let mut arena = arena.lock();
                arena.give(span);
                let share = if pool.is_tight() { ARENA_SHARE_WHEN_TIGHT } else { ARENA_SHARE };
                if arena.bytes() > pool.limit / share
                    && let Ok(event) = queue.record()
                {
                    pool.give_after(event, arena.drain());
                }
            }
            Self::Async { used, .. } => {
                // SAFETY: the span is live, and the release is ordered after the work that uses it.
                let _ = unsafe { queue.submit(pool::release(Memory::StreamOrdered, span)) };
                used.fetch_sub(span.bytes, Relaxed);
            }
        }
    }

    /// Frees a span that no stream will touch again.
    pub fn free_idle(&self, span: Span) {
        match self {
            Self::Arenas { pool, .. } => pool.give([span]),
            Self::Async { driver, used, .. } => {
                // SAFETY: the span is live and unused.
                let _ = unsafe { driver.call(pool::release(Memory::StreamOrdered, span)) };
                used.fetch_sub(span.bytes, Relaxed);
            }
        }
    }

    /// Empties every arena into the pool. No thread can record an event on another's default
    /// stream, so this waits for the whole device.
    pub fn reclaim(&self, queues: &Queues) -> Result<()> {
        let Self::Arenas { pool, arenas } = self else { return Ok(()) };
        let arenas: Vec<_> = arenas.lock().iter().filter_map(Weak::upgrade).collect();
        let spans: Vec<_> = arenas.iter().flat_map(|arena| arena.lock().drain()).collect();
        queues.synchronize_all()?;
        pool.give(spans);
        pool.collect_cooled().map(drop)
    }
}
