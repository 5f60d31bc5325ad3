//! File readers.

mod parquet;
mod readers;
mod staged;

pub use parquet::{ParquetReader, Scanned, Tuning};
