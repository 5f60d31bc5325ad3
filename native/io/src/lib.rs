//! Files.
//!
//! One [`scan`] reads every format. It [`fetch`]es ranges of bytes, has a format prepare them on
//! reader [`threads`], and has that format's decoder make batches on the device. Likewise one
//! [`sink`] writes every format. A format is a folder, and a line in [`formats`].

mod assembly;
mod calendar;
mod codec;
mod csv;
mod fetch;
mod formats;
mod lines;
mod orc;
mod parquet;
mod ranges;
mod refusal;
mod scan;
mod sink;
mod threads;

pub use fetch::{Bytes, RemoteFiles};
pub use formats::{encoder, reader, tuned_reader};
pub use parquet::Tuning;
pub use ranges::pieces;
pub use scan::{AllRows, FileReader, OddRecords, RowFilter, Scanned};
pub use sink::{EncodedGroup, FileEncoder};
pub use threads::{Pending, WORKERS};
