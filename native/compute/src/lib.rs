//! Join, aggregate, sort, window and partition algorithms.

mod aggregate;
mod bloom;
mod collect;
mod elements;
mod frames;
mod group;
mod join;
mod long_window;
mod marks;
mod partition;
mod reduce;
mod repeat;
mod sketch;
mod sort;
mod statistics;
mod window;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/compute.rs"));
}

pub use aggregate::Aggregation;
pub use join::{JoinTable, Matches, Pairs, StoredJoinTable};
pub use long_window::LongWindow;
pub use marks::{Marks, negate};
pub use partition::{Partitioned, Partitioner};
pub use reduce::result_types;
pub use repeat::Repeats;
pub use sort::sort;
pub use window::{run_starts, window, window_types};
