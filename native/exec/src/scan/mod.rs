//! The operator that reads [`files`] of any format, and the [`sieve`] that drops rows meanwhile.

mod files;
mod sieve;

pub use files::open;
