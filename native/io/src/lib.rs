//! File readers.

mod parquet;
mod readers;
mod staged;
mod storage;

pub use parquet::{AllRows, ParquetReader, RowFilter, Scanned, Tuning};
pub use storage::{Bytes, RemoteFiles, Version};
