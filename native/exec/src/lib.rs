//! Runs a plan.
//!
//! An executor has one [`Engine`]. A task opens an [`Execution`] on it: a tree of `operators` that
//! pull batches from their inputs as the `contract` says, with a [`Host`] for what only the JVM can
//! supply. Rows come from a `scan` or an `exchange`, and may go to another.

pub mod arrow;
mod context;
mod contract;
mod engine;
mod error;
mod exchange;
mod execution;
mod expression;
mod host;
mod metrics;
mod neighbours;
mod operators;
pub mod plan;
mod scan;
mod stores;

pub use engine::Engine;
pub use error::{Error, Result};
pub use exchange::{MapSummary, listen};
pub use execution::Execution;
pub use ferro_io::{Bytes, RemoteFiles};
pub use host::{Host, Piece};
pub use metrics::{Metrics, Totals};
pub use neighbours::wire::Address;
pub use stores::{BlockRun, CachedBatch, Kept};
