//! Cuts a split into pieces of whole lines.

use std::io;
use std::ops::Range;

use ferro_plan::{FileSplit, LineEnding};

use super::piece::{Piece, Preamble};
use crate::fetch::{OpenFile, Staged};
use crate::refusal::Readable;
use crate::scan::{FileFormat, Size, Unit, text_bytes};

const MAX_PIECE_BYTES: usize = 4 << 20;

pub struct Lines {
    pub line_end: LineEnding,
    pub preamble: Option<Preamble>,
}

impl FileFormat for Lines {
    /// Each piece's own range.
    type Plan = Vec<Range<u64>>;
    type Part = Piece;

    fn plan(&self, file: &OpenFile, split: &FileSplit) -> Readable<(Self::Plan, Vec<Unit>)> {
        let step = (text_bytes(file.device()) / 4).min(MAX_PIECE_BYTES);
        let end = split.start.saturating_add(split.length).min(file.size());
        let piece = |start: u64| start..end.min(start + step as u64);
        let ranges: Vec<_> = (split.start..end).step_by(step).map(piece).collect();
        let unit = |own: &Range<u64>| Unit {
            resume: own.start,
            size: Size { stored: (own.end - own.start) as usize, ..Size::default() },
            ranges: vec![Some(Piece::first_try(file, own))],
        };
        let units = ranges.iter().map(unit).collect();
        Ok((ranges, units))
    }

    fn prepare(
        &self,
        file: &OpenFile,
        ranges: &Self::Plan,
        unit: usize,
        _: usize,
        bytes: Staged,
    ) -> Readable<Piece> {
        let mut piece = Piece::new(file, &ranges[unit], bytes, self.line_end)?;
        if let Some(preamble) = self.preamble.filter(|_| unit == 0) {
            let starts_file = ranges[0].start == 0;
            let has_record = piece.skip_preamble(preamble, self.line_end, starts_file);
            if !has_record && preamble.has_header && starts_file && ranges.len() > 1 {
                return Err(io::Error::other("its header is too far from its start").into());
            }
        }
        Ok(piece)
    }
}
