//! Running [`Accumulator`]s over groups of rows.

mod accumulator;
mod aggregation;
mod folding;

pub use accumulator::{Accumulator, Begun, Phase, Spans, result_types};
pub use aggregation::Aggregation;
pub use folding::{Folding, NO_COLUMN, tree_nodes};
