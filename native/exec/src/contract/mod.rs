//! How operators connect, so that the work of each is bounded.
//!
//! An [`Operator`] reads its input only through a [`Source`], which sees to three things:
//!
//! - **Demand.** Under a limit, rows come a few at a time, so no operator works far ahead of it.
//! - **Halving.** A step that runs out of memory is given half of the rows.
//! - **Cancellation.** Each pull fails once the task is killed, as do all launches and waits.
//!
//! An operator that makes many rows of one takes the same steps with a [`Pace`] of its own.
//!
//! Between calls, an operator keeps its rows as spillable slices, but for a batch that it is part of
//! the way through. It never holds a reservation while it asks its input for rows.
//!
//! When a row fails, the rows before it go out first, and the error follows only if more are asked
//! for. So a limit above hides the failure, as it does in Spark.

mod operator;
mod pace;
mod row_test;
mod source;

pub use operator::Operator;
pub use pace::{Demand, Pace};
pub use row_test::{RowTest, TestKind};
pub use source::{Source, pick};
