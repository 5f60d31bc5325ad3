//! File writes.

use std::num::NonZero;

use serde::Deserialize;

use crate::{FileField, Operator};

/// Encodes Parquet files, which the JVM puts together.
///
/// The input has `columns` and then the partition columns, whose equal rows are next to each other.
/// The output has a row of partition values for each file. After each such row, and before the
/// next, the slot is sent that file's parts, as `native/io/src/parquet/write/parts.rs` describes.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParquetWrite {
    pub input: Box<Operator>,
    pub slot: u32,
    pub columns: Vec<FileField>,
    /// The most rows in a file.
    pub file_rows: Option<NonZero<usize>>,
    pub format: ParquetFormat,
}

/// The sizes are targets, before compression.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParquetFormat {
    pub compression: Compression,
    pub timestamps: TimestampForm,
    pub group_bytes: NonZero<usize>,
    pub group_rows: NonZero<usize>,
    pub page_bytes: NonZero<usize>,
    pub page_rows: NonZero<usize>,
    /// A chunk with a larger dictionary is written plain.
    pub dictionary_bytes: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compression {
    Uncompressed,
    Snappy,
    Gzip,
    Lz4Raw,
    /// With its level.
    Zstd(i32),
}

/// How a timestamp with a time zone is written.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimestampForm {
    Int96,
    TimestampMicros,
    TimestampMillis,
}
