//! Join, aggregate, sort, window and partition algorithms. `kernels/compute` has the same folders.

pub mod accumulators;
mod aggregate;
mod group;
mod items;
mod join;
mod partition;
mod repeat;
mod sort;
mod window;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/compute.rs"));
}

pub use accumulators::Reduction;
pub use aggregate::{Accumulator, Aggregation};
pub use group::Groups;
pub use items::Items;
pub use join::{
    Inequality, JoinTable, Marks, Matches, Pairs, StoredJoinTable, Stretch, Verdicts, bands, negate,
};
pub use partition::{Partitioned, Partitioner, checksum};
pub use repeat::Repeats;
pub use sort::sort;
pub use window::{Bound, LongWindow, WindowFunction, run_starts, window, window_types};
