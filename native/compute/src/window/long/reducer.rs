//! Reducing frames that span the chunks of a long partition.

use std::ops::Range;
use std::rc::Rc;

use ferro_column::{Batch, Column, Slice};
use ferro_device::{Result, Stream};
use ferro_plan::DataType;

use super::partition::{Partition, gather_small, repeat};
use super::positions::{LongFrames, first_and_last};
use crate::aggregate::{Accumulator, Aggregation};
use crate::kernels::FramePart;

pub struct FrameReducer {
    accumulator: Rc<dyn Accumulator>,
    part: FramePart,
    /// The state of each whole chunk.
    totals: Slice,
}

impl FrameReducer {
    pub(super) fn new(
        stream: &Stream,
        partition: &Partition,
        accumulator: Rc<dyn Accumulator>,
    ) -> Result<Self> {
        let (accumulator, part) =
            accumulator.across_chunks().unwrap_or((accumulator, FramePart::Whole));
        let whole = Aggregation::new(&partition.types, &[], [Rc::clone(&accumulator)])?;
        let (mut totals, mut types) = (Vec::new(), Vec::new());
        for chunk in &partition.chunks {
            let total = whole.update(stream, &chunk.load(stream)?)?;
            types = total.types();
            totals.push(Slice::store(stream, &total)?);
            stream.sync()?;
        }
        Ok(Self { accumulator, part, totals: gather_small(stream, &types, &totals)? })
    }

    /// The result for each frame, from its positions.
    pub(super) fn reduce(
        &self,
        stream: &Stream,
        partition: &Partition,
        long: &LongFrames,
    ) -> Result<Vec<Column>> {
        let LongFrames { begins, ends } = long;
        let within = |position: i64| position.clamp(0, partition.size() as i64) as usize;
        let (first_begin, last_begin) = first_and_last(stream, begins)?;
        let (first_end, last_end) = first_and_last(stream, ends)?;
        let (in_any, in_all) = match self.part {
            FramePart::Whole => {
                (within(first_begin)..within(last_end), within(last_begin)..within(first_end))
            }
            FramePart::FirstRow => (within(first_begin)..within(last_begin) + 1, 0..0),
            FramePart::LastRow => (within(first_end).saturating_sub(1)..within(last_end), 0..0),
        };
        let is_in_all = |chunk: usize| {
            in_all.start <= partition.starts[chunk] && partition.starts[chunk + 1] <= in_all.end
        };

        let frames = Column::sequence(stream, DataType::Int32, 0, 1, begins.rows())?;
        let by_frame = Aggregation::new(&partition.types, &[0], [Rc::clone(&self.accumulator)])?;
        let numbered = |state| Batch::new(frames.rows(), vec![frames.clone()]).with_columns(state);
        let mut chunk = partition.starts[1..].partition_point(|&end| end <= in_any.start);
        let mut merged = None;
        while chunk < partition.chunks.len() && partition.starts[chunk] < in_any.end {
            let covered = (chunk..partition.chunks.len()).take_while(|&at| is_in_all(at)).count();
            let state = numbered(if covered > 0 {
                repeat(
                    stream,
                    &self.total(stream, partition, chunk..chunk + covered)?,
                    frames.rows(),
                )?
            } else {
                self.within_chunk(stream, partition, chunk, long)?
            });
            chunk += covered.max(1);
            merged = Some(match merged {
                Some(before) => {
                    by_frame.merge(stream, &Batch::concat(stream, &[before, state])?)?
                }
                None => state,
            });
        }
        let state = match merged {
            Some(merged) => merged.into_columns().split_off(1),
            // Every frame is empty, so it takes nothing of any chunk.
            None => self.within_chunk(stream, partition, 0, long)?,
        };
        self.accumulator.finish(stream, state)
    }

    /// The result for the whole partition.
    pub(super) fn of_all(&self, stream: &Stream, partition: &Partition) -> Result<Slice> {
        let _reservation = stream.reserve(3 * self.totals.bytes())?;
        let state = self.total(stream, partition, 0..partition.chunks.len())?;
        let result = self.accumulator.finish(stream, state.into_columns())?;
        Slice::store(stream, &Batch::new(1, result))
    }

    /// The state of whole chunks.
    fn total(&self, stream: &Stream, partition: &Partition, chunks: Range<usize>) -> Result<Batch> {
        let whole = Aggregation::new(&partition.types, &[], [Rc::clone(&self.accumulator)])?;
        whole.merge(stream, &self.totals.load(stream)?.slice(chunks))
    }

    /// The state of what each frame takes of one chunk.
    fn within_chunk(
        &self,
        stream: &Stream,
        partition: &Partition,
        chunk: usize,
        frames: &LongFrames,
    ) -> Result<Vec<Column>> {
        let rows = partition.chunks[chunk].load(stream)?;
        partition.clip(stream, frames, self.part, chunk)?.reduce(stream, &*self.accumulator, &rows)
    }
}
