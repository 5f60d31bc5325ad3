//! From parts to columns. Whatever the other process wrote, they are sound or refused.

use std::vec;

use ferro_column::{Batch, Column, Note, Parcel, unpack_bits, view_strings};
use ferro_compute::{Items, Repeats};
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::DataType::{Binary, Boolean, Decimal, Int32, Int64};
use ferro_plan::{DataType, Function, Primitive, Scalar, Shape};

use super::{ABSENT, MOST_DIGITS, PLAIN, WIDE, call, compute, primitive, sizes};

pub fn import(stream: &Stream, parcel: &Parcel, shapes: &[Shape]) -> Result<Batch> {
    let mut parts = Parts { stream, parts: parcel.to_parts(stream)?.into_iter() };
    let columns = parts.columns(shapes)?;
    Ok(Batch::new(columns[0].rows(), columns))
}

struct Parts<'a> {
    stream: &'a Stream,
    parts: vec::IntoIter<(Note, Buffer)>,
}

impl Parts<'_> {
    /// At least one, and all of one length.
    fn columns(&mut self, shapes: &[Shape]) -> Result<Vec<Column>> {
        let columns: Vec<_> = shapes.iter().map(|it| self.column(it)).collect::<Result<_>>()?;
        require(!columns.is_empty() && columns.iter().all(|it| it.rows() == columns[0].rows()))?;
        Ok(columns)
    }

    fn column(&mut self, shape: &Shape) -> Result<Column> {
        let (stream, (Note { rows, form }, flags)) = (self.stream, self.next()?);
        let valid = (form != ABSENT).then(|| self.flags(rows, form, flags)).transpose()?;
        let values = match shape {
            Shape::Flat(Boolean) => {
                let (Note { form, .. }, flags) = self.next()?;
                Column::new(Boolean, self.flags(rows, form, flags)?, None)
            }
            &Shape::Flat(text) if text.is_bytes() => {
                let sizes = Repeats::new(stream, &self.sizes(rows)?)?;
                let bytes = self.next()?.1;
                require(sizes.total() == bytes.len())?;
                // SAFETY: the starts are sums of sizes from 0 on, and end where the bytes do.
                unsafe { view_strings(stream, text, sizes.starts(), &bytes, None)? }
            }
            &Shape::Flat(decimal @ Decimal { scale, .. }) => {
                let wide = Decimal { precision: MOST_DIGITS, scale };
                let wide = Column::new(wide, sized(self.next()?.1, rows, wide)?, valid.clone());
                compute(stream, &[wide], |value| call(Function::Reinterpret, decimal, value))?
            }
            &Shape::Flat(of) => Column::new(of, sized(self.next()?.1, rows, of)?, None),
            Shape::Array(element) => {
                let (items, values) =
                    (Items::counted(stream, &self.sizes(rows)?)?, self.column(element)?);
                require(items.owners().len() == values.rows())?;
                items.arrays(stream, &values)?
            }
            Shape::Struct(fields) => {
                let types = fields.iter().map(Shape::data_type).collect();
                let make = |args| primitive(Primitive::MakeStruct, types, Binary, args);
                compute(stream, &self.columns(fields)?, make)?
            }
        };
        require(values.rows() == rows)?;
        Ok(Column::new(shape.data_type(), values.values().clone(), valid).with_heaps_of(&values))
    }

    fn flags(&self, rows: usize, form: i64, flags: Buffer) -> Result<Buffer> {
        match usize::try_from(form) {
            Ok(first) => unpack_bits(self.stream, &flags, first, rows),
            _ => Column::new(Boolean, sized(flags, rows, Boolean)?, None).clean_values(self.stream),
        }
    }

    /// In 32 bits, so that no sum of them overflows.
    fn sizes(&mut self, rows: usize) -> Result<Column> {
        let (stream, (Note { form, .. }, offsets)) = (self.stream, self.next()?);
        let of = match form {
            PLAIN => Int32,
            WIDE => Int64,
            each => {
                require(i32::try_from(each).is_ok())?;
                return Column::repeat(stream, Int32, &Scalar::Int(each.into()), rows);
            }
        };
        let sizes = sizes(stream, &Column::new(of, sized(offsets, rows + 1, of)?, None))?;
        if of == Int32 {
            return Ok(sizes);
        }
        compute(stream, &[sizes], |size| call(Function::Convert, Int32, size))
    }

    fn next(&mut self) -> Result<(Note, Buffer)> {
        self.parts.next().ok_or_else(mismatch)
    }
}

fn sized(buffer: Buffer, rows: usize, of: DataType) -> Result<Buffer> {
    require(buffer.len() == rows * of.width()).map(|()| buffer)
}

fn require(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(mismatch()) }
}

fn mismatch() -> Error {
    Error::BadData("the offsets and lengths of a column from Python do not fit together".into())
}
