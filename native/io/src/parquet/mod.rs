//! The Parquet scan, which decodes on the device, and the [`write`]r.
//!
//! The [`format`] plans each split from its [`footer`], and prepares each column [`chunk`] of a row
//! group. The [`decoder`] copies chunks to the device, where a [`load`] of row groups is decoded by a
//! few [`launch`]es, and [`nested`] columns are put together. Whatever might come out differently
//! from Spark is refused.

mod binding;
mod bloom;
mod chunk;
mod chunk_cache;
mod conversion;
mod decoder;
mod element;
mod fill;
mod footer;
mod footer_cache;
mod format;
mod header;
mod launch;
mod levels;
mod load;
mod nested;
mod page_index;
mod prefixes;
mod schema;
mod skipping;
mod statistics;
mod status;
mod thrift;
mod treatment;
mod tuning;
mod write;
#[cfg(test)]
mod zstd_tests;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/parquet.rs"));
}

pub use decoder::ParquetDecoder;
pub use tuning::Tuning;
pub use write::ParquetEncoder;
