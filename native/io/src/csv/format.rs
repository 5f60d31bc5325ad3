//! Cuts a split into pieces of whole lines.

use std::io;
use std::ops::Range;

use ferro_device::Device;
use ferro_plan::{CsvFormat, FileSplit};

use super::piece::Piece;
use crate::fetch::{OpenFile, Staged};
use crate::refusal::Readable;
use crate::scan::{FileFormat, Size, Unit};

const MAX_PIECE_BYTES: usize = 4 << 20;

pub struct Csv(pub CsvFormat);

/// The size of the pieces that are joined on the device.
pub fn text_bytes(device: &Device) -> usize {
    device.transfer_bytes().min(device.batch_bytes() / 2)
}

impl FileFormat for Csv {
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
        let Self(format) = self;
        let mut piece = Piece::new(file, &ranges[unit], bytes, format.line_end)?;
        if unit == 0 {
            let wants_header = format.has_header && ranges[0].start == 0;
            match piece.skip_to_record(format) {
                Some(line) if wants_header => piece.take_header(line, format),
                None if wants_header && ranges.len() > 1 => {
                    return Err(io::Error::other("its header is too far from its start").into());
                }
                _ => {}
            }
        }
        Ok(piece)
    }
}
