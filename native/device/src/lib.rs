//! Devices, streams and memory.
//!
//! A [`Device`] is a GPU or the host. Each task opens a [`Stream`] on it, which orders that task's
//! kernels and has an arena for its [`Buffer`]s. Neither is `Send`. Data that outlives a batch, or
//! goes to another task, becomes [`Spillable`].
//!
//! From the bottom: `driver` reaches the GPU or stands in for it, `memory` and `spill` are what a
//! `device` shares among its tasks, and a `stream` is one task's view of all that.

pub mod abi;
mod cancellation;
mod device;
mod driver;
mod error;
mod faults;
mod ipc;
mod memory;
mod spill;
mod spillable;
mod stream;
pub mod testing;

pub use cancellation::Cancellation;
pub use device::{Device, DeviceKind, Options, Usage};
pub use driver::is_gpu_lost;
pub use error::{Error, Result};
pub use faults::Faults;
pub use ipc::{Exported, Imported};
pub use memory::PinnedBuffer;
pub use spill::Cached;
pub use spillable::Spillable;
pub use stream::{Buffer, Counters, Reservation, Stream};
