//! Join, aggregate, sort, window and partition algorithms, each on batches that are in memory.

mod aggregate;
mod bloom;
mod group;
mod join;
mod marks;
mod partition;
mod reduce;
mod sort;
mod window;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/compute.rs"));
}

pub use aggregate::Aggregation;
pub use join::{JoinTable, Matches, Pairs, StoredJoinTable};
pub use marks::{Marks, negate};
pub use partition::{Partitioned, Partitioner};
pub use reduce::result_types;
pub use sort::sort;
pub use window::{window, window_types};
