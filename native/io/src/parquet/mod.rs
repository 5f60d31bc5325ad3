//! The Parquet scan, which decodes on the device, and the [`write`]r.
//!
//! Reader threads plan each [`split`] from its [`footer`], and read each [`chunk`] [`ahead`] of the
//! task. The task's [`reader`] copies chunks to the device, where a [`load`] of row groups is decoded
//! by a few [`launch`]es, and [`nested`] columns are put together. Whatever might come out differently
//! from Spark is a [`refusal`].

mod ahead;
mod chunk;
mod codec;
mod conversion;
mod element;
mod file;
mod footer;
mod header;
mod launch;
mod load;
mod nested;
mod prefixes;
mod reader;
mod refusal;
mod row_filter;
mod schema;
mod split;
mod statistics;
mod status;
mod thrift;
mod treatment;
mod tuning;
mod write;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/parquet.rs"));
}

pub use reader::{ParquetReader, Scanned};
pub use row_filter::{AllRows, RowFilter};
pub use tuning::Tuning;
pub use write::{EncodedGroup, encode_parquet};
