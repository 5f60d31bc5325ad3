//! Where in a long partition the frames of a chunk's rows begin and end.

use ferro_column::{Batch, Column, Table};
use ferro_device::{Result, Stream};
use ferro_plan::DataType;

use super::partition::{Current, Partition};
use crate::kernels::{ClipFramesArgs, CountBeforeArgs, FramePart};
use crate::sort::{directions, key_table};
use crate::window::frames::Frames;
use crate::window::function::Bound;
use crate::window::whole::clamp;

/// The `Int64` positions of the frames of a chunk's rows.
pub(super) struct LongFrames {
    pub begins: Column,
    pub ends: Column,
}

impl Partition {
    pub(super) fn frames(
        &self,
        stream: &Stream,
        current: &Current,
        lower: Bound,
        upper: Bound,
    ) -> Result<LongFrames> {
        let begins = self.positions(stream, current, lower, false)?;
        Ok(LongFrames { begins, ends: self.positions(stream, current, upper, true)? })
    }

    /// What that part of each frame takes of one chunk.
    pub(super) fn clip(
        &self,
        stream: &Stream,
        long: &LongFrames,
        part: FramePart,
        chunk: usize,
    ) -> Result<Frames> {
        let (frames, extent) = (long.begins.rows(), self.extent(chunk));
        let (begins, ends) = (stream.alloc::<i32>(frames)?, stream.alloc::<i32>(frames)?);
        // SAFETY: all four have a value for each frame, and the kernel keeps what it writes within
        // the chunk's rows.
        unsafe {
            stream.launch(ClipFramesArgs {
                frame_begins: long.begins.values().ptr(),
                frame_ends: long.ends.values().ptr(),
                frames: frames as i32,
                part,
                partition_size: self.size() as i64,
                chunk_start: extent.start as i64,
                chunk_rows: extent.len() as i32,
                begins: begins.ptr_mut(),
                ends: ends.ptr_mut(),
            })?;
            Ok(Frames::new(begins, ends, extent.len()))
        }
    }

    /// For each row, the position of its frame's first row or, with `upper`, of the row after its
    /// last. Positions never fall from row to row, and may lie outside the partition.
    pub(super) fn positions(
        &self,
        stream: &Stream,
        current: &Current,
        bound: Bound,
        upper: bool,
    ) -> Result<Column> {
        let rows = current.rows.rows();
        let sequence = |first, step| Column::sequence(stream, DataType::Int64, first, step, rows);
        let bounds = match bound {
            Bound::Rows(distance) => {
                return sequence(current.start as i64 + clamp(distance) + i64::from(upper), 1);
            }
            Bound::Peers if !self.order_by.is_empty() => {
                key_table(stream, &current.rows, &self.order_by)?
            }
            Bound::Value(column) => current.rows.project([column]).table(stream)?,
            Bound::Unbounded | Bound::Peers => {
                return sequence(if upper { self.size() as i64 } else { 0 }, 0);
            }
        };

        let chunks_before = sequence(0, 0)?;
        self.count_before(stream, &bounds, &self.last_rows.load(stream)?, upper, &chunks_before)?;
        let (first, last) = first_and_last(stream, &chunks_before)?;
        let positions = sequence(self.starts[first as usize] as i64, 0)?;
        for chunk in self.chunks.iter().take(last as usize + 1).skip(first as usize) {
            self.count_before(stream, &bounds, &chunk.load(stream)?, upper, &positions)?;
            stream.sync()?;
        }
        Ok(positions)
    }

    fn count_before(
        &self,
        stream: &Stream,
        bounds: &Table,
        chunk: &Batch,
        inclusive: bool,
        positions: &Column,
    ) -> Result<()> {
        let keys = key_table(stream, chunk, &self.order_by)?;
        let directions = directions(stream, &self.order_by)?;
        assert_eq!(keys.batch().storages(), bounds.batch().storages());
        // SAFETY: keys and bounds have the same storages, with a direction for each, and there is a
        // position for each bound.
        unsafe {
            stream.launch(CountBeforeArgs {
                bounds: bounds.view(),
                rows: positions.rows() as i32,
                chunk: keys.view(),
                chunk_rows: chunk.rows() as i32,
                directions: directions.ptr(),
                inclusive,
                positions: positions.values().ptr_mut(),
            })
        }
    }
}

pub fn first_and_last(stream: &Stream, positions: &Column) -> Result<(i64, i64)> {
    let at = |row| stream.read::<i64>(positions.values(), row);
    Ok((at(0)?, at(positions.rows() - 1)?))
}
