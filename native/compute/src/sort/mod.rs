//! Sorting rows by their keys, and by small integer ids.

mod keys;
mod members;
mod rows;

pub use keys::{direction, directions, key_table};
pub use members::Members;
pub use rows::{sort, sorted_order};
