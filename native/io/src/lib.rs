//! File readers.

mod parquet;
mod readers;
mod staged;
mod storage;

pub use parquet::{AllRows, ParquetReader, RowFilter, Scanned, Tuning};
pub use parquet::{EncodedGroup, encode_parquet};
pub use storage::{Bytes, RemoteFiles, Version};
