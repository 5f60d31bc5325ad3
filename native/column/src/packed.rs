//! The packed batch: the one form in which rows lie in host memory, whether for the JVM or a
//! broadcast. A shuffle block is a [compact](crate::compact) one.
//!
//! All numbers are little-endian. The header is 64-bit words: the rows, the columns, and three for
//! each column, which are offsets from the start of the batch.
//!
//! | Word | Points to |
//! |---|---|
//! | valid | a byte for each row, 0 for null and 1 otherwise; the word is 0 if no row is null |
//! | values | a value for each row; for strings and binaries, `rows + 1` 64-bit offsets from `bytes` |
//! | bytes | the bytes of strings and binaries; the word is 0 for other types |
//!
//! Each part starts at a multiple of 16. A boolean takes a byte, and a decimal is its unscaled value
//! in 8 bytes up to 18 digits and in 16 beyond. The value of a null is arbitrary, but a null string
//! is empty. The types are not stored: the plan has them.

use std::ops::Range;

use ferro_device::{Error, Result};
use ferro_plan::{DataType, Scalar};

use crate::MAX_ROWS;

const WORD: usize = 8;
const PART_ALIGNMENT: usize = 16;

/// Where one column's parts lie. A part that is absent is `0..0`.
#[derive(Clone)]
pub(crate) struct Parts {
    pub data_type: DataType,
    pub valid: Range<usize>,
    pub values: Range<usize>,
    pub bytes: Range<usize>,
}

#[derive(Clone)]
pub(crate) struct Layout {
    pub rows: usize,
    pub columns: Vec<Parts>,
    pub size: usize,
}

/// What decides the room that a column takes.
pub(crate) struct Shape {
    pub data_type: DataType,
    pub nullable: bool,
    pub text_bytes: usize,
}

impl Layout {
    pub fn new(rows: usize, shapes: &[Shape]) -> Self {
        let mut size = header_size(shapes.len());
        let mut part = |present: bool, bytes: usize| {
            if !present {
                return 0..0;
            }
            let start = size.next_multiple_of(PART_ALIGNMENT);
            size = start + bytes;
            start..size
        };
        let columns = shapes.iter().map(|&Shape { data_type, nullable, text_bytes }| Parts {
            data_type,
            valid: part(nullable, rows),
            values: part(true, values_size(data_type, rows)),
            bytes: part(data_type.is_bytes(), text_bytes),
        });
        Self { rows, columns: columns.collect(), size }
    }

    pub fn write_header(&self, to: &mut [u8]) {
        let starts =
            self.columns.iter().flat_map(|at| [at.valid.start, at.values.start, at.bytes.start]);
        for (index, value) in [self.rows, self.columns.len()].into_iter().chain(starts).enumerate()
        {
            set_word(to, index, value);
        }
    }
}

/// Some rows of a packed batch whose offsets have been checked.
#[derive(Clone)]
pub struct Packed<'a> {
    data: &'a [u8],
    layout: Layout,
    rows: Range<usize>,
}

impl<'a> Packed<'a> {
    pub fn parse(data: &'a [u8], types: &[DataType]) -> Result<Self> {
        let damaged = |what: &str| Error::BadData(format!("a packed batch is damaged: {what}"));
        if data.len() < header_size(types.len()) || word(data, 1) != types.len() {
            return Err(damaged("its header does not fit the plan's columns"));
        }
        let rows = word(data, 0);
        if rows > MAX_ROWS {
            return Err(damaged("it claims too many rows"));
        }
        let part = |index: usize, bytes: usize| match word(data, index) {
            start if start <= data.len() && bytes <= data.len() - start => Ok(start..start + bytes),
            _ => Err(damaged("a column lies past its end")),
        };
        let mut columns = Vec::new();
        for (column, &data_type) in types.iter().enumerate() {
            let first = 2 + 3 * column;
            let valid = if word(data, first) == 0 { 0..0 } else { part(first, rows)? };
            let values = part(first + 1, values_size(data_type, rows))?;
            let mut bytes = 0..0;
            if data_type.is_bytes() {
                let offsets = &data[values.clone()];
                if !(0..=rows).map(|row| word(offsets, row)).is_sorted() {
                    return Err(damaged("its string offsets are out of order"));
                }
                bytes = part(first + 2, word(offsets, rows))?;
            }
            columns.push(Parts { data_type, valid, values, bytes });
        }
        Ok(Self { data, layout: Layout { rows, columns, size: data.len() }, rows: 0..rows })
    }

    /// The rows that a header states, before anything is checked.
    pub fn claimed_rows(data: &[u8]) -> usize {
        if data.len() < WORD { 0 } else { word(data, 0) }
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows());
        Self { rows: self.rows.start + rows.start..self.rows.start + rows.end, ..self.clone() }
    }

    /// Those parts of a column, for these rows. Offsets of strings need not start at 0.
    pub(crate) fn valid_and_values(&self, column: usize) -> (&'a [u8], &'a [u8]) {
        let Parts { data_type, valid, values, .. } = &self.layout.columns[column];
        let width = if data_type.is_bytes() { WORD } else { data_type.width() };
        let values = &self.data[values.start + self.rows.start * width..];
        let valid = self.data[valid.clone()].get(self.rows.clone()).unwrap_or_default();
        (valid, &values[..values_size(*data_type, self.rows())])
    }

    pub fn scalar(&self, column: usize, row: usize) -> Scalar {
        let (parts, row) = (&self.layout.columns[column], self.rows.start + row);
        if self.data[parts.valid.clone()].get(row) == Some(&0) {
            return Scalar::Null;
        }
        if parts.data_type.is_bytes() {
            return Scalar::Bytes(self.text(parts, row..row + 1).to_vec());
        }
        Scalar::of_stored(
            parts.data_type,
            &self.data[parts.values.start + row * parts.data_type.width()..],
        )
    }

    /// A column's strings, end to end.
    pub fn all_text(&self, column: usize) -> &'a [u8] {
        self.text(&self.layout.columns[column], self.rows.clone())
    }

    fn offset(&self, parts: &Parts, row: usize) -> usize {
        word(&self.data[parts.values.start..], row)
    }

    fn text(&self, parts: &Parts, rows: Range<usize>) -> &'a [u8] {
        &self.data[parts.bytes.start..]
            [self.offset(parts, rows.start)..self.offset(parts, rows.end)]
    }
}

/// The layout of one or more pieces of the same types, end to end.
pub(crate) fn joined_layout(pieces: &[Packed]) -> Layout {
    let shape = |(column, parts): (usize, &Parts)| {
        let mut shape = Shape { data_type: parts.data_type, nullable: false, text_bytes: 0 };
        for piece in pieces {
            let parts = &piece.layout.columns[column];
            shape.nullable |= !parts.valid.is_empty();
            if parts.data_type.is_bytes() {
                shape.text_bytes += piece.text(parts, piece.rows.clone()).len();
            }
        }
        shape
    };
    let shapes: Vec<_> = pieces[0].layout.columns.iter().enumerate().map(shape).collect();
    Layout::new(pieces.iter().map(Packed::rows).sum(), &shapes)
}

pub(crate) fn join(pieces: &[Packed], layout: &Layout, out: &mut [u8]) {
    layout.write_header(out);
    for (column, to) in layout.columns.iter().enumerate() {
        let (mut row, mut text_end) = (0, 0);
        for piece in pieces {
            let (from, rows) = (&piece.layout.columns[column], piece.rows.clone());
            if !from.valid.is_empty() {
                put(out, to.valid.start + row, &piece.data[from.valid.clone()][rows.clone()]);
            } else if !to.valid.is_empty() {
                out[to.valid.start + row..][..rows.len()].fill(1);
            }
            if to.data_type.is_bytes() {
                let first = piece.offset(from, rows.start);
                for (i, from_row) in (rows.start..=rows.end).enumerate() {
                    let offset = text_end + piece.offset(from, from_row) - first;
                    set_word(&mut out[to.values.start..], row + i, offset);
                }
                let text = piece.text(from, rows.clone());
                put(out, to.bytes.start + text_end, text);
                text_end += text.len();
            } else {
                let width = to.data_type.width();
                let values = &piece.data[from.values.start..][rows.start * width..rows.end * width];
                put(out, to.values.start + row * width, values);
            }
            row += rows.len();
        }
    }
}

fn header_size(columns: usize) -> usize {
    (2 + 3 * columns) * WORD
}

fn values_size(data_type: DataType, rows: usize) -> usize {
    if data_type.is_bytes() { (rows + 1) * WORD } else { rows * data_type.width() }
}

fn word(data: &[u8], index: usize) -> usize {
    bytemuck::pod_read_unaligned(&data[index * WORD..][..WORD])
}

fn set_word(data: &mut [u8], index: usize, value: usize) {
    put(data, index * WORD, &value.to_le_bytes());
}

fn put(out: &mut [u8], at: usize, bytes: &[u8]) {
    out[at..at + bytes.len()].copy_from_slice(bytes);
}
