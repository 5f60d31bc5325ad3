//! File writes.

use std::num::NonZero;

use serde::Deserialize;

use crate::OrcFormat;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SinkFormat {
    /// With the parts that `native/io/src/parquet/write/parts.rs` describes.
    Parquet(ParquetFormat),
    /// With the parts that `native/io/src/orc/write/mod.rs` describes.
    Orc(OrcFormat),
    /// The one column has each row's line, with its end. A part is a count of rows in 8 bytes, and
    /// their lines.
    Lines,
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
    Deflate,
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
