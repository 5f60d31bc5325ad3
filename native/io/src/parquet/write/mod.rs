//! The Parquet writer, which encodes on the device.
//!
//! A batch is [`shred`]ded into [`leaf`]s, whose [`pages`] are encoded together and copied to the
//! host at once. The reader threads compress them into the [`parts`] that the JVM adds to a file.

mod leaf;
mod pages;
mod parts;
mod shred;

use std::ops::Range;

use ferro_column::Batch;
use ferro_device::{Result, Stream};
use ferro_plan::{FileField, ParquetFormat};

pub use parts::EncodedGroup;

/// Encodes a row group for each range of rows. No range is empty.
pub fn encode_parquet(
    stream: &Stream,
    format: &ParquetFormat,
    fields: &[FileField],
    rows: &Batch,
    groups: &[Range<usize>],
) -> Result<Vec<EncodedGroup>> {
    assert!(groups.iter().all(|group| !group.is_empty() && group.end <= rows.rows()));
    let entries = shred::leaves(stream, fields, rows)?.into_iter();
    let leaves = entries.map(|entries| leaf::Leaf::new(stream, format, entries));
    let leaves = leaves.collect::<Result<Vec<_>>>()?;
    let encoded = pages::encode(stream, format, &leaves, groups)?;
    Ok(parts::compress(format.compression, encoded, groups))
}
