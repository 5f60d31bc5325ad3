//! Thrift's compact protocol, in which footers and page headers are written. The `parquet` crate
//! keeps its page header parser private, and refuses some footers that Spark reads. This parser
//! allocates nothing and limits nesting, so no input can abort the process.

use crate::refusal::{Readable, Refusal, damaged_unless};

const MALFORMED: &str = "its metadata is malformed";
const MAX_DEPTH: usize = 32;

// The kinds of value. A boolean field's value is its kind.
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;

/// Bytes yet to be read.
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn take(&mut self, len: usize) -> Readable<&'a [u8]> {
        self.0.split_off(..len).ok_or(Refusal::Damaged("something in it is cut short"))
    }

    /// Bytes that follow their 32-bit size.
    pub fn prefixed(&mut self) -> Readable<&'a [u8]> {
        let len: u32 = bytemuck::pod_read_unaligned(self.take(4)?);
        self.take(len as usize)
    }

    pub fn varint(&mut self) -> Readable<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Refusal::Damaged("a number is too long"))
    }

    pub fn zigzag(&mut self) -> Readable<i64> {
        let value = self.varint()?;
        Ok((value >> 1) as i64 ^ -((value & 1) as i64))
    }

    /// The struct that starts here.
    pub fn root(&mut self) -> Value<'_, 'a> {
        Value { input: self, kind: STRUCT, depth: 0 }
    }
}

/// The value at the front of an input. Exactly one of its methods must read or skip it.
pub struct Value<'i, 'a> {
    input: &'i mut Input<'a>,
    kind: u8,
    depth: usize,
}

impl<'a> Value<'_, 'a> {
    pub fn boolean(self) -> Readable<bool> {
        damaged_unless(matches!(self.kind, TRUE | FALSE), MALFORMED)?;
        Ok(self.kind == TRUE)
    }

    pub fn integer<T: TryFrom<i64>>(self) -> Readable<T> {
        let value = match self.kind {
            BYTE => i64::from(self.input.take(1)?[0] as i8),
            I16..=I64 => self.input.zigzag()?,
            _ => return Err(Refusal::Damaged(MALFORMED)),
        };
        value.try_into().map_err(|_| Refusal::Damaged("a number in its metadata is out of range"))
    }

    /// A size or count that the format declares as `i32`.
    pub fn size(self) -> Readable<usize> {
        usize::try_from(self.integer::<i32>()?).map_err(|_| Refusal::Damaged("a size is negative"))
    }

    pub fn bytes(self) -> Readable<&'a [u8]> {
        damaged_unless(self.kind == BINARY, MALFORMED)?;
        let len = self.input.varint()?;
        self.input.take(len as usize)
    }

    /// Visits each field of a struct, with its id.
    pub fn fields(self, mut visit: impl FnMut(i64, Value<'_, 'a>) -> Readable<()>) -> Readable<()> {
        damaged_unless(self.kind == STRUCT && self.depth < MAX_DEPTH, MALFORMED)?;
        let mut id = 0i64;
        loop {
            let header = self.input.take(1)?[0];
            id = match header >> 4 {
                0 if header == 0 => return Ok(()),
                0 => self.input.zigzag()?,
                step => id.wrapping_add(step.into()),
            };
            visit(id, Value { input: self.input, kind: header & 15, depth: self.depth + 1 })?;
        }
    }

    /// Visits each item of a list.
    pub fn items(self, mut visit: impl FnMut(Value<'_, 'a>) -> Readable<()>) -> Readable<()> {
        damaged_unless(matches!(self.kind, LIST | SET) && self.depth < MAX_DEPTH, MALFORMED)?;
        let header = self.input.take(1)?[0];
        let len = if header >> 4 == 15 { self.input.varint()? } else { (header >> 4).into() };
        // Every item takes a byte or more, booleans too, so a false length soon fails.
        let kind = if matches!(header & 15, TRUE | FALSE) { BYTE } else { header & 15 };
        (0..len).try_for_each(|_| visit(Value { input: self.input, kind, depth: self.depth + 1 }))
    }

    /// The id of the field that a union has.
    pub fn variant(self) -> Readable<i64> {
        let mut variant = 0;
        self.fields(|id, value| {
            variant = id;
            value.skip()
        })?;
        Ok(variant)
    }

    pub fn skip(self) -> Readable<()> {
        match self.kind {
            TRUE | FALSE => Ok(()),
            BYTE..=I64 => self.integer::<i64>().map(drop),
            DOUBLE => self.input.take(8).map(drop),
            BINARY => self.bytes().map(drop),
            LIST | SET => self.items(skip),
            _ => self.fields(skip_field),
        }
    }
}

fn skip(value: Value) -> Readable<()> {
    value.skip()
}

fn skip_field(_: i64, value: Value) -> Readable<()> {
    value.skip()
}

pub fn required<T>(field: Option<T>) -> Readable<T> {
    field.ok_or(Refusal::Damaged("its metadata lacks a required field"))
}
