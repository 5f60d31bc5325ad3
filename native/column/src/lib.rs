//! Columns and batches on a device, and the kernels that move their rows.
//!
//! Every column has a fixed width. A string is a view into a *heap* that its column keeps alive, so
//! filters, joins and sorts move 16 bytes for it, and rows decoded from a Parquet dictionary share
//! the dictionary's bytes. Validity is a byte for each row, which any thread can write on its own.

mod batch;
mod column;
pub mod compact;
mod copy;
pub mod packed;
mod parcel;
mod scalars;
mod scan;
mod slice;
mod stored;
mod strings;
mod transfer;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/column.rs"));
}

pub use batch::{Batch, MAX_ROWS, Table};
pub use column::{Column, storage};
pub use copy::Indices;
pub use parcel::{Note, Parcel, pack_bits, unpack_bits};
pub use scan::{prefix_sum, scratch};
pub use slice::Slice;
pub use stored::Stored;
pub use strings::{Contiguous, copy_strings, view_strings};
pub use transfer::{Block, Outline};
