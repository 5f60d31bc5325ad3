//! A task's view of a device. [`handle`] has the type, and the files above it add its methods.

mod allocation;
mod buffer;
mod caching;
mod handle;
mod lane;
mod steps;
mod transfer;

pub use buffer::Buffer;
pub use handle::Stream;
pub use lane::Counters;
pub use steps::Reservation;
