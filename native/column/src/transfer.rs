//! Batches to and from the host, in the packed form. Each way is one copy.

use ferro_device::{Buffer, Error, PinnedBuffer, Result, Stream};
use ferro_plan::DataType;
use serde::{Deserialize, Serialize};

use crate::copy::{copy_columns, copy_job};
use crate::packed::{Layout, Packed, Parts, Shape, join, joined_layout};
use crate::strings::{Contiguous, view_strings};
use crate::{Batch, Column, MAX_ROWS};

impl Batch {
    /// How many of the first rows take about `bytes` when packed, but at least one. Strings that
    /// share their text on the device do not when packed, so this waits for their sizes.
    pub fn rows_within(&self, stream: &Stream, bytes: usize) -> Result<usize> {
        let mut rows = (bytes / self.bytes().div_ceil(self.rows().max(1)).max(1)).min(self.rows());
        while rows > 1 {
            let text = self.slice(0..rows).text_bytes(stream)?;
            if text <= bytes {
                break;
            }
            rows /= text.div_ceil(bytes);
        }
        Ok(rows.max(1))
    }

    /// Downloads the batch.
    pub fn pack(&self, stream: &Stream) -> Result<PinnedBuffer> {
        self.to_block(stream)?.download(stream)
    }

    /// Packs the batch where it is.
    pub fn to_block(&self, stream: &Stream) -> Result<Block> {
        let (mut shapes, mut texts) = (Vec::new(), Vec::new());
        for column in self.columns() {
            let data_type = column.data_type();
            let text =
                data_type.is_bytes().then(|| Contiguous::measure(stream, column)).transpose()?;
            let text_bytes = text.as_ref().map_or(0, |text| text.bytes);
            shapes.push(Shape { data_type, nullable: column.valid().is_some(), text_bytes });
            texts.push(text);
        }
        let layout = Layout::new(self.rows(), &shapes);
        // Zeroed, so that no earlier data leaves the device in the padding.
        let packed = stream.filled::<u8>(layout.size, 0)?;

        let mut jobs = Vec::new();
        let mut copy = |data_type, from: &Buffer, to| {
            let column = |buffer| Column::new(data_type, buffer, None);
            jobs.push(copy_job(&column(from.clone()), &column(packed.slice(to))));
        };
        for ((column, text), parts) in self.columns().iter().zip(&texts).zip(layout.columns.clone())
        {
            if let Some(valid) = column.valid() {
                copy(DataType::Boolean, valid, parts.valid);
            }
            if let Some(text) = text {
                copy(DataType::Int64, &text.offsets, parts.values);
                text.copy_to(stream, &packed.slice(parts.bytes))?;
            } else {
                copy(parts.data_type, column.values(), parts.values);
            }
        }
        // SAFETY: the layout gave each part its source's length, and all of them are alive.
        unsafe { copy_columns(stream, &jobs)? };
        Ok(Block { layout, bytes: packed })
    }

    /// Uploads one or more pieces of the same types as one batch.
    pub fn unpack(stream: &Stream, pieces: &[Packed]) -> Result<Self> {
        let layout = joined_layout(pieces);
        if layout.rows > MAX_ROWS {
            return Err(Error::Limit(format!("a batch cannot have more than {MAX_ROWS} rows")));
        }
        let mut bytes = stream.pinned(layout.size)?;
        join(pieces, &layout, &mut bytes);
        Block { layout, bytes: stream.upload_pinned(bytes)? }.into_batch(stream)
    }
}

/// A packed batch in one buffer on the device, so that one copy takes it anywhere.
pub struct Block {
    layout: Layout,
    /// The room for the header may be blank.
    bytes: Buffer,
}

/// With its types, all that decides where a block's parts lie.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    rows: usize,
    /// Whether each column has validity, and the size of its text.
    columns: Vec<(bool, usize)>,
}

impl Block {
    /// # Safety
    /// Its [`Self::bytes`] must get those of a block with this outline and these types, before any other use.
    pub unsafe fn unfilled(stream: &Stream, types: &[DataType], outline: &Outline) -> Result<Self> {
        assert_eq!(types.len(), outline.columns.len());
        let shape =
            |(&data_type, &(nullable, text_bytes))| Shape { data_type, nullable, text_bytes };
        let shapes: Vec<_> = types.iter().zip(&outline.columns).map(shape).collect();
        let layout = Layout::new(outline.rows, &shapes);
        Ok(Self { bytes: stream.alloc::<u8>(layout.size)?, layout })
    }

    pub fn outline(&self) -> Outline {
        let Layout { rows, columns, .. } = &self.layout;
        let columns = columns.iter().map(|parts| (!parts.valid.is_empty(), parts.bytes.len()));
        Outline { rows: *rows, columns: columns.collect() }
    }

    pub fn bytes(&self) -> &Buffer {
        &self.bytes
    }

    pub fn download(&self, stream: &Stream) -> Result<PinnedBuffer> {
        let mut bytes = stream.download_pinned(&self.bytes)?;
        self.layout.write_header(&mut bytes);
        Ok(bytes)
    }

    /// Columns that lie in the block's own memory.
    pub fn into_batch(self, stream: &Stream) -> Result<Batch> {
        let Self { layout, bytes: packed } = self;
        let column = |parts: Parts| {
            let valid = (!parts.valid.is_empty()).then(|| packed.slice(parts.valid));
            let values = packed.slice(parts.values);
            if !parts.data_type.is_bytes() {
                return Ok(Column::new(parts.data_type, values, valid));
            }
            // SAFETY: the offsets were measured here, or joined from pieces that were checked.
            unsafe {
                view_strings(stream, parts.data_type, &values, &packed.slice(parts.bytes), valid)
            }
        };
        Ok(Batch::new(layout.rows, layout.columns.into_iter().map(column).collect::<Result<_>>()?))
    }
}
