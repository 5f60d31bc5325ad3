//! Whole lines on the device, and where each starts.

use ferro_column::{Batch, Column, Indices, prefix_sum};
use ferro_device::abi::Bytes;
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, LineEnding};

use super::kernels::{LineEnd, ListLines, MarkLines, TILE_BYTES, ViewLines};
use super::piece::Piece;

pub struct Text {
    pub bytes: Buffer,
    /// An `i32` for each line.
    pub starts: Buffer,
    line_end: LineEnd,
    /// How many lines of the split come before these.
    first_rank: usize,
}

impl Text {
    /// Waits for the number of lines.
    pub fn upload(
        stream: &Stream,
        pieces: Vec<Piece>,
        line_end: LineEnding,
        first_rank: usize,
    ) -> Result<Self> {
        let bytes = stream.alloc::<u8>(pieces.iter().map(|piece| piece.lines.len()).sum())?;
        let mut filled = 0;
        for Piece { bytes: staged, lines, .. } in pieces {
            let to = bytes.slice(filled..filled + lines.len());
            filled += lines.len();
            staged.upload(stream, lines, &to)?;
        }

        let (line_end, tiles) = (line_end.into(), bytes.len().div_ceil(TILE_BYTES as usize));
        let (marks, counts) = (stream.alloc::<u64>(tiles)?, stream.alloc::<i64>(tiles + 1)?);
        // SAFETY: there is a mark for each tile, and one more count.
        unsafe {
            let (marks, counts) = (marks.ptr_mut(), counts.ptr_mut());
            stream.launch(MarkLines { text: view(&bytes), line_end, marks, counts })?;
        }
        prefix_sum(stream, &counts)?;
        let starts = stream.alloc::<i32>(stream.read::<i64>(&counts, tiles)? as usize)?;
        // SAFETY: there is a start for each bit of the marks.
        unsafe {
            let (marks, before, tiles) = (marks.ptr(), counts.ptr(), tiles as i64);
            stream.launch(ListLines { marks, before, tiles, starts: starts.ptr_mut() })?;
        }
        Ok(Self { bytes, starts, line_end, first_rank })
    }

    pub fn lines(&self) -> usize {
        self.starts.len() / size_of::<i32>()
    }

    /// Splits off up to `lines` of the first lines.
    pub fn take(&mut self, lines: usize) -> Self {
        let lines = lines.min(self.lines());
        let cut = lines * size_of::<i32>();
        let first = Self { bytes: self.bytes.clone(), starts: self.starts.slice(0..cut), ..*self };
        self.starts = self.starts.slice(cut..self.starts.len());
        self.first_rank += lines;
        first
    }

    /// The rank and the bytes of some of the lines.
    pub fn describe(&self, stream: &Stream, lines: &Indices) -> Result<Batch> {
        assert_eq!(lines.source_rows(), self.lines());
        let ranks = Column::alloc(stream, DataType::Int64, lines.len(), false)?;
        let views = Column::alloc(stream, DataType::Binary, lines.len(), false)?;
        // SAFETY: each index is a line, which has its end, and both columns have a row for it.
        unsafe {
            stream.launch(ViewLines {
                text: self.bytes.ptr(),
                starts: self.starts.ptr(),
                line_end: self.line_end,
                lines: lines.ptr(),
                count: lines.len() as i32,
                first_rank: self.first_rank as i64,
                views: views.values().ptr_mut(),
                ranks: ranks.values().ptr_mut(),
            })?;
        }
        Ok(Batch::new(lines.len(), vec![ranks, views.with_heaps([&self.bytes])]))
    }
}

pub fn view(buffer: &Buffer) -> Bytes {
    Bytes { data: buffer.ptr(), size: buffer.len() as i64 }
}

impl From<LineEnding> for LineEnd {
    fn from(line_end: LineEnding) -> Self {
        match line_end {
            LineEnding::Any => Self { first: 0, last: 0 },
            LineEnding::CrLf => Self { first: b'\r', last: b'\n' },
            LineEnding::Byte(last) => Self { first: 0, last },
        }
    }
}
