//! Where stored data goes when the device needs the room: to host memory, and then to disk.

mod cache;
mod entry;
mod file;
mod seal;
mod store;

pub use cache::{Cache, Cached};
pub use entry::{Copy, Entry, Found, Resident, Spilled};
pub use file::{BLOCK_BYTES, Disk, SpillFile};
pub use store::SpillStore;
