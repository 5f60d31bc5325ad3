//! Matching probe rows to build rows by key.

mod band;
mod marks;
mod pairs;
mod table;
mod verdicts;

pub use band::{Inequality, bands};
pub use marks::{Marks, negate};
pub use pairs::{Pairs, Stretch};
pub use table::{JoinTable, Matches, StoredJoinTable};
pub use verdicts::Verdicts;
