//! The GPU, and the host as a stand-in for it.

mod backend;
mod cuda;
mod host;
mod queue;
mod runtime;

pub use backend::{Driver, Memory};
pub use cuda::Gpu;
pub use host::SharedFile;
pub use queue::{Event, Queue};
pub use runtime::{injected_loss, is_gpu_lost};
