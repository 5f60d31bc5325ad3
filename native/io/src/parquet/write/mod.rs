//! The Parquet writer, which encodes on the device.
//!
//! A batch is [`shred`]ded into [`leaf`]s, whose [`pages`] are encoded together. Their bodies
//! are compressed and copied to the host at once, and become the [`parts`] that the JVM adds to a file.

mod leaf;
mod pages;
mod parts;
mod shred;

use std::ops::Range;

use ferro_column::Batch;
use ferro_device::{Result, Stream};
use ferro_plan::{FileField, ParquetFormat};

use crate::sink::{EncodedGroup, FileEncoder, rows_of_a_group};

/// The most column chunks that are encoded together, however small they are.
const MAX_CHUNKS: usize = 16 << 10;
/// The hash tables for dictionaries take this much for each value.
const WORKING_BYTES: usize = 12;

pub struct ParquetEncoder {
    pub format: ParquetFormat,
    pub columns: Vec<FileField>,
}

impl FileEncoder for ParquetEncoder {
    fn group_rows(&self) -> usize {
        self.format.group_rows.get()
    }

    fn most_groups(&self) -> usize {
        MAX_CHUNKS.div_ceil(self.columns.len())
    }

    fn affordable_rows(&self, stream: &Stream, rows: &Batch) -> Result<usize> {
        let most = rows_of_a_group(stream, rows, self.format.group_bytes.get())?;
        let working_bytes = 2 * stream.device().batch_bytes();
        Ok(most.min(1 + working_bytes / (WORKING_BYTES * self.columns.len())))
    }

    fn encode(
        &self,
        stream: &Stream,
        rows: &Batch,
        groups: &[Range<usize>],
    ) -> Result<Vec<EncodedGroup>> {
        assert!(groups.iter().all(|group| !group.is_empty() && group.end <= rows.rows()));
        let entries = shred::leaves(stream, &self.columns, rows)?.into_iter();
        let leaves = entries.map(|entries| leaf::Leaf::new(stream, &self.format, entries));
        let leaves = leaves.collect::<Result<Vec<_>>>()?;
        let encoded = pages::encode(stream, &self.format, &leaves, groups)?;
        parts::make(stream, self.format.compression, &encoded, groups)
    }
}
