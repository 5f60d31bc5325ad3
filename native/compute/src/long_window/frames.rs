//! Reducing frames that span the chunks of a long partition.

use std::ops::Range;

use ferro_column::{Batch, Column, Indices, Slice};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, Reduction};

use super::positions::first_and_last;
use super::{Partition, gather_small};
use crate::kernels::{ClipFramesArgs, FramePart};
use crate::window::reduce_frames;
use crate::{Aggregation, reduce};

pub struct FrameReducer {
    reduction: Reduction,
    part: FramePart,
    /// The state of each whole chunk.
    totals: Slice,
}

impl FrameReducer {
    pub(super) fn new(
        stream: &Stream,
        partition: &Partition,
        reduction: &Reduction,
    ) -> Result<Self> {
        // A null state must mean "no row here", so these look at just the row that they want.
        let (reduction, part) = match *reduction {
            Reduction::First { input, ignore_nulls: false } => {
                (Reduction::First { input, ignore_nulls: true }, FramePart::FirstRow)
            }
            Reduction::Last { input, ignore_nulls: false } => {
                (Reduction::Last { input, ignore_nulls: true }, FramePart::LastRow)
            }
            other => (other, FramePart::Whole),
        };
        let whole = Aggregation::new(&partition.types, &[], &[reduction]);
        let (mut totals, mut types) = (Vec::new(), Vec::new());
        for chunk in &partition.chunks {
            let total = whole.update(stream, &chunk.load(stream)?)?;
            types = total.types();
            totals.push(Slice::store(stream, &total)?);
            stream.sync()?;
        }
        Ok(Self { reduction, part, totals: gather_small(stream, &types, &totals)? })
    }

    /// The result for each frame, from its positions.
    pub(super) fn reduce(
        &self,
        stream: &Stream,
        partition: &Partition,
        begins: &Column,
        ends: &Column,
    ) -> Result<Vec<Column>> {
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
        let by_frame = Aggregation::new(&partition.types, &[0], &[self.reduction]);
        let numbered = |state| Batch::new(frames.rows(), vec![frames.clone()]).with_columns(state);
        let mut chunk = partition.starts[1..].partition_point(|&end| end <= in_any.start);
        let mut merged = None;
        while chunk < partition.chunks.len() && partition.starts[chunk] < in_any.end {
            let covered = (chunk..partition.chunks.len()).take_while(|&at| is_in_all(at)).count();
            let state = numbered(if covered > 0 {
                self.total(stream, partition, chunk..chunk + covered, frames.rows())?
            } else {
                self.within_chunk(stream, partition, chunk, begins, ends)?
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
            None => self.within_chunk(stream, partition, 0, begins, ends)?,
        };
        reduce::finish(stream, &self.reduction, state)
    }

    /// The state of whole chunks, once for each frame.
    fn total(
        &self,
        stream: &Stream,
        partition: &Partition,
        chunks: Range<usize>,
        frames: usize,
    ) -> Result<Vec<Column>> {
        let whole = Aggregation::new(&partition.types, &[], &[self.reduction]);
        let total = whole.merge(stream, &self.totals.load(stream)?.slice(chunks))?;
        // SAFETY: every index is 0, and the total has one row.
        let repeated = unsafe { Indices::new(stream.filled::<i32>(frames, 0)?, 1) };
        Ok(total.gather(stream, &repeated)?.into_columns())
    }

    /// The state of what each frame takes of one chunk.
    fn within_chunk(
        &self,
        stream: &Stream,
        partition: &Partition,
        chunk: usize,
        frame_begins: &Column,
        frame_ends: &Column,
    ) -> Result<Vec<Column>> {
        let (frames, extent) = (frame_begins.rows(), partition.extent(chunk));
        let (begins, ends) = (stream.alloc::<i32>(frames)?, stream.alloc::<i32>(frames)?);
        let rows = partition.chunks[chunk].load(stream)?;
        // SAFETY: all four have a value for each frame, and the first kernel keeps what it writes
        // within the chunk's rows.
        unsafe {
            stream.launch(ClipFramesArgs {
                frame_begins: frame_begins.values().ptr(),
                frame_ends: frame_ends.values().ptr(),
                frames: frames as i32,
                part: self.part,
                partition_size: partition.size() as i64,
                chunk_start: extent.start as i64,
                chunk_rows: extent.len() as i32,
                begins: begins.ptr_mut(),
                ends: ends.ptr_mut(),
            })?;
            reduce_frames(stream, &self.reduction, &rows, &begins, &ends)
        }
    }
}
