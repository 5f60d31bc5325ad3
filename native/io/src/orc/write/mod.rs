//! The ORC writer. Each group of rows is a stripe, whose [`streams`] are encoded on the device and
//! compressed by reader threads. `OrcStripes.scala` adds its index and its footer.
//!
//! A part is some little-endian `i64`s, the first of which is its [`Part`], and perhaps some bytes.

mod streams;
mod summary;

use std::ops::Range;
use std::sync::Arc;

use ferro_column::Batch;
use ferro_device::{Result, Stream};
use ferro_plan::{FileField, OrcFormat};

use self::streams::Encoder;
use super::blocks;
use crate::sink::{EncodedGroup, FileEncoder, rows_of_a_group};
use crate::threads::{Pending, WORKERS};

/// A reader thread compresses about so much at once.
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
        let (codec, block_bytes) = (self.format.compression, self.format.block_bytes.get());
        let (mut parts, step) = (Vec::new(), PIECE_BYTES.next_multiple_of(block_bytes));
        for (column, kind, encoded) in encoder.streams {
            let bytes = Arc::new(stream.download_pinned(&encoded)?);
            for start in (0..bytes.len().max(1)).step_by(step) {
                let bytes = Arc::clone(&bytes);
                parts.push(WORKERS.spawn(move || {
                    let mut part = part(Part::Bytes, &[column, kind as i64]);
                    let piece = &bytes[start..bytes.len().min(start + step)];
                    blocks::append(codec, block_bytes, piece, &mut part).map(|()| part)
                }));
            }
        }
        let columns =
            encoder.summaries.iter().map(|it| [part(Part::Column, &[]), it.encode()].concat());
        let ready = columns.chain([part(Part::End, &[rows.rows() as i64])]);
        parts.extend(ready.map(|part| Pending::deferred(|| Ok(part))));
        Ok(EncodedGroup(parts))
    }
}
