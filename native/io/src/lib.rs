//! File readers.

mod csv;
mod parquet;
mod readers;
mod staged;
mod storage;

pub use csv::{CsvReader, CsvRows, CsvScanned};
pub use parquet::{AllRows, ParquetReader, RowFilter, Scanned, Tuning};
pub use parquet::{EncodedGroup, encode_parquet};
pub use storage::{Bytes, RemoteFiles, Version};
