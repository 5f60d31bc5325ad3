//! Window functions, over [`whole`] partitions or over a [`long`] one.

mod frames;
mod function;
mod long;
mod whole;

pub use function::{Bound, WindowFunction};
pub use long::LongWindow;
pub use whole::{run_starts, window, window_types};
