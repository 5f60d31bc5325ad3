//! The memory that a device's tasks share, and the rules by which they share it.

mod admission;
mod allocator;
mod arena;
mod block;
mod free_list;
mod holders;
mod pinned;
mod pool;

pub use admission::Admission;
pub use allocator::{Allocator, StreamArena};
pub use block::{Block, SharedBuffer};
pub use free_list::Span;
pub use holders::{Holder, Holders};
pub use pinned::PinnedBuffer;
pub use pool::Pool;
