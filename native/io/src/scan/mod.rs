//! The scan that all formats share.
//!
//! A [`format`] cuts each of a task's [`splits`] into *units*, which are read [`ahead`] of the task.
//! The [`reader`] has the format's decoder make batches of them, and leaves to Spark's own reader
//! whatever a format refuses.

mod ahead;
mod format;
mod reader;
mod row_filter;
mod splits;
mod statistics;

pub use ahead::{Position, ReadAhead, Reading};
pub use format::{FileFormat, Size, Unit};
pub use reader::{Decoder, FileReader, OddRecords, Scanned, text_bytes};
pub use row_filter::{AllRows, RowFilter};
pub use splits::Splits;
pub use statistics::{Bound, Summary, may_hold};
