//! The CSV scan, which parses on the device.
//!
//! Reader threads read each split [`ahead`] of the task, a [`piece`] of whole lines at a time. The
//! task's [`reader`] joins pieces into a [`text`] on the device and finds its lines, which the
//! [`parser`] makes into [`rows`]. A line whose meaning is not certain is *odd*, and Spark's parser
//! supplies its row.

mod ahead;
mod parser;
mod piece;
mod reader;
mod rows;
mod text;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/csv.rs"));
}

pub use reader::{CsvReader, CsvScanned};
pub use rows::CsvRows;
