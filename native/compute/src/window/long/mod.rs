//! Window functions over one partition that is too large to be in memory at once.
//!
//! The partition lies in stored chunks, and results come a chunk at a time. Each row's peers and
//! frames are found as [`positions`] in the whole partition. An aggregate then merges what
//! the frames take of the chunks at their edges with the totals of the chunks between.

mod chunks;
mod nth;
mod partition;
mod positions;
mod reducer;

pub use chunks::LongWindow;
