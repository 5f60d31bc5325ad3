//! The ORC writer. Each group of rows is a stripe, whose [`streams`] are encoded on the device and
//! compressed in blocks. `OrcStripes.scala` adds its index and its footer.
//!
//! A part is some little-endian `i64`s, the first of which is its [`Part`], and perhaps some bytes.

mod streams;
mod summary;

use std::io;
use std::ops::Range;

use ferro_column::{Batch, Column};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, FileField, OrcFormat};

use self::streams::Encoder;
use super::blocks;
use super::messages::StreamKind;
use crate::codec;
use crate::ranges::pieces;
use crate::sink::{EncodedGroup, FileEncoder, rows_of_a_group};
use crate::threads::{Pending, WORKERS};

/// A reader thread finishes about so much at once.
const PIECE_BYTES: usize = 1 << 20;
/// Each stripe takes launches of its own.
const MOST_GROUPS: usize = 64;

enum Part {
    /// A column's id and a stream's kind, then its next bytes.
    Bytes,
    /// As `summary` describes it.
    Column,
    /// The stripe's rows.
    End,
}

fn part(kind: Part, numbers: &[i64]) -> Vec<u8> {
    [kind as i64].iter().chain(numbers).flat_map(|number| number.to_le_bytes()).collect()
}

pub struct OrcEncoder {
    pub format: OrcFormat,
    pub columns: Vec<FileField>,
}

impl FileEncoder for OrcEncoder {
    fn group_rows(&self) -> usize {
        self.format.stripe_rows.get()
    }

    fn most_groups(&self) -> usize {
        MOST_GROUPS
    }

    fn affordable_rows(&self, stream: &Stream, rows: &Batch) -> Result<usize> {
        rows_of_a_group(stream, rows, self.format.stripe_bytes.get())
    }

    fn encode(
        &self,
        stream: &Stream,
        rows: &Batch,
        groups: &[Range<usize>],
    ) -> Result<Vec<EncodedGroup>> {
        groups.iter().map(|group| self.stripe(stream, &rows.slice(group.clone()))).collect()
    }
}

impl OrcEncoder {
    fn stripe(&self, stream: &Stream, rows: &Batch) -> Result<EncodedGroup> {
        let mut encoder = Encoder::new(stream, &self.format);
        for (field, column) in self.columns.iter().zip(rows.columns()) {
            encoder.column(column, &field.file_type)?;
        }
        let mut parts = self.compress(stream, &encoder.streams)?;
        let columns =
            encoder.summaries.iter().map(|it| [part(Part::Column, &[]), it.encode()].concat());
        let ready = columns.chain([part(Part::End, &[rows.rows() as i64])]);
        parts.extend(ready.map(|part| Pending::deferred(|| Ok(part))));
        Ok(EncodedGroup(parts))
    }

    /// The parts of all streams, which are compressed together.
    fn compress(
        &self,
        stream: &Stream,
        streams: &[(i64, StreamKind, Buffer)],
    ) -> Result<Vec<Pending<io::Result<Vec<u8>>>>> {
        let (codec, block_bytes) = (self.format.compression, self.format.block_bytes.get());
        let padding = stream.filled::<u8>(codec::PADDING, 0)?;
        let rows_of = |bytes: &Buffer| {
            Batch::new(bytes.len(), vec![Column::new(DataType::Int8, bytes.clone(), None)])
        };
        let all = streams.iter().map(|(.., bytes)| bytes).chain([&padding]).map(rows_of);
        let all = Batch::concat(stream, &all.collect::<Vec<_>>())?;

        let (mut ranges, mut end) = (Vec::new(), 0);
        for (.., bytes) in streams {
            ranges.extend(pieces(end..end + bytes.len(), block_bytes));
            end += bytes.len();
        }
        let mut bodies =
            codec::download(stream, codec, all.column(0).values(), &ranges)?.into_iter();

        let (mut parts, step) = (Vec::new(), PIECE_BYTES.div_ceil(block_bytes));
        for (column, kind, bytes) in streams {
            let count = bytes.len().div_ceil(block_bytes);
            for first in (0..count.max(1)).step_by(step) {
                let piece: Vec<_> = bodies.by_ref().take(step.min(count - first)).collect();
                let mut part = part(Part::Bytes, &[*column, *kind as i64]);
                parts.push(WORKERS.spawn(move || {
                    piece.iter().try_for_each(|body| blocks::append(body, &mut part))?;
                    Ok(part)
                }));
            }
        }
        Ok(parts)
    }
}
