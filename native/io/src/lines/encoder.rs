//! Writes a column of lines, end to end.

use std::ops::Range;

use ferro_column::Batch;
use ferro_column::packed::Packed;
use ferro_device::{Result, Stream};

use crate::sink::{EncodedGroup, FileEncoder};
use crate::threads::Pending;

/// A part passes through the JVM's heap.
const MAX_PART_BYTES: usize = 8 << 20;
const MAX_GROUPS: usize = 4096;

pub struct LineEncoder;

impl FileEncoder for LineEncoder {
    fn group_rows(&self) -> usize {
        usize::MAX
    }

    fn most_groups(&self) -> usize {
        MAX_GROUPS
    }

    fn affordable_rows(&self, stream: &Stream, rows: &Batch) -> Result<usize> {
        rows.rows_within(stream, stream.device().transfer_bytes().min(MAX_PART_BYTES))
    }

    fn encode(
        &self,
        stream: &Stream,
        rows: &Batch,
        groups: &[Range<usize>],
    ) -> Result<Vec<EncodedGroup>> {
        let lines = rows.project([0]);
        let bytes = lines.pack(stream)?;
        let packed = Packed::parse(&bytes, &lines.types())?;
        let group = |rows: &Range<usize>| {
            let count = (rows.len() as u64).to_le_bytes();
            let part = [&count, packed.slice(rows.clone()).all_text(0)].concat();
            EncodedGroup(vec![Pending::deferred(|| Ok(part))])
        };
        Ok(groups.iter().map(group).collect())
    }
}
