//! Finding the nth value of frames that span the chunks of a long partition.

use ferro_column::{Batch, Column, Slice};
use ferro_device::{Result, Stream};

use super::partition::Partition;
use super::positions::{LongFrames, first_and_last};
use crate::kernels::FramePart;
use crate::window::frames::{NthSearch, candidates};

pub struct NthFinder {
    input: usize,
    n: i64,
    ignore_nulls: bool,
    /// The chunks with a row that counts, in the order of the search. A long run of nulls would
    /// otherwise be read again for every chunk.
    chunks: Vec<usize>,
}

impl NthFinder {
    pub(super) fn new(
        stream: &Stream,
        partition: &Partition,
        input: usize,
        n: i64,
        ignore_nulls: bool,
    ) -> Result<Self> {
        let mut chunks = Vec::new();
        for (index, chunk) in partition.chunks.iter().enumerate() {
            if !ignore_nulls
                || !candidates(stream, chunk.load(stream)?.column(input), true)?.is_empty()
            {
                chunks.push(index);
            }
            stream.sync()?;
        }
        if n < 0 {
            chunks.reverse();
        }
        Ok(Self { input, n, ignore_nulls, chunks })
    }

    pub(super) fn find(
        &self,
        stream: &Stream,
        partition: &Partition,
        frames: &LongFrames,
    ) -> Result<Column> {
        let (first_begin, _) = first_and_last(stream, &frames.begins)?;
        let (_, last_end) = first_and_last(stream, &frames.ends)?;
        let (data_type, count) = (partition.types[self.input], frames.begins.rows());
        let mut search = NthSearch::new(stream, data_type, self.n, self.ignore_nulls, count)?;
        for &chunk in &self.chunks {
            let extent = partition.extent(chunk);
            if extent.end as i64 <= first_begin || extent.start as i64 >= last_end {
                continue;
            }
            let rows = partition.chunks[chunk].load(stream)?;
            let clipped = partition.clip(stream, frames, FramePart::Whole, chunk)?;
            search.look_in(stream, rows.column(self.input), &clipped)?;
            // Storing lets go of the text of chunks that gave few values.
            search.found = Slice::store(stream, &Batch::new(count, vec![search.found]))?
                .load(stream)?
                .into_columns()
                .remove(0);
            if search.is_finished(stream)? {
                break;
            }
        }
        Ok(search.found)
    }
}
