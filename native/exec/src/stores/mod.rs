//! What outlives an execution. All of it can be spilled, and any task can read it.

mod broadcasts;
mod cache;
mod once;
mod shuffles;

pub use broadcasts::{Broadcast, BroadcastStore, Built};
pub use cache::{CachedBatch, Kept};
pub use shuffles::{BlockRun, Chunk, ShuffleStore};
