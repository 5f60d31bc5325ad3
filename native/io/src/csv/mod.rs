//! The CSV scan, which parses on the device.
//!
//! The [`format`] cuts each split into ranges, each of which gives a [`piece`] of whole lines. The
//! [`decoder`] joins pieces into a [`text`] on the device and finds its lines, which the
//! [`parser`] makes into [`rows`]. A line whose meaning is not certain is *odd*, and Spark's parser
//! supplies its row.

mod decoder;
mod format;
mod parser;
mod piece;
mod rows;
mod text;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/csv.rs"));
}

pub use decoder::CsvDecoder;
