//! Devices, streams and memory.
//!
//! A [`Device`] is a GPU or the host. Each task thread opens a [`Stream`] on it, which orders that
//! thread's kernels and has an arena for its [`Buffer`]s. Neither can leave the thread. Data that
//! outlives a batch, or goes to another thread, becomes [`Spillable`].

pub mod abi;
mod admission;
mod allocator;
mod arena;
mod buffer;
mod device;
mod driver;
mod error;
mod exported;
mod faults;
mod free_list;
mod holders;
mod pinned;
mod pool;
mod pressure;
mod spill;
mod spill_file;
mod stream;
pub mod testing;

pub use admission::Reservation;
pub use buffer::Buffer;
pub use device::{Device, DeviceKind, Options, Usage};
pub use driver::is_gpu_lost;
pub use error::{Error, Result};
pub use exported::Exported;
pub use faults::Faults;
pub use pinned::PinnedBuffer;
pub use spill::Spillable;
pub use stream::{Counters, Stream};
