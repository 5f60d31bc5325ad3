//! Files of lines, as CSV and JSON are.
//!
//! The [`format`] cuts each split into ranges, each of which gives a [`piece`] of whole lines. The
//! [`decoder`] joins pieces into a [`text`] on the device and finds its lines, which a
//! [`LineParser`] makes into rows. The [`encoder`] writes lines that the plan has made.

mod decoder;
mod encoder;
mod format;
mod piece;
mod text;

pub mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/csv.rs"));
}

pub use decoder::{LineDecoder, LineParser, WholeLines};
pub use encoder::LineEncoder;
pub use format::Lines;
pub use piece::Preamble;
pub use text::{Text, view};
