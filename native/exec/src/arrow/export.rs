//! From columns to parts, which hold nothing but the columns' values.

use ferro_column::{Batch, Column, Contiguous, Indices, Note, Parcel, pack_bits};
use ferro_compute::{Items, Repeats};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType::{Boolean, Decimal, Int32, Int64};
use ferro_plan::{Comparison, Function, Primitive, Shape};

use super::{ABSENT, MOST_DIGITS, PLAIN, call, compute, number, primitive, sizes};

/// # Safety
/// Each column's values must have its shape.
pub unsafe fn export(stream: &Stream, batch: &Batch, shapes: &[Shape]) -> Result<Parcel> {
    let mut out = Parts { stream, parts: Vec::new() };
    for (column, shape) in batch.columns().iter().zip(shapes) {
        // SAFETY: the caller vouches for the shape.
        unsafe { out.column(column, shape)? };
    }
    Parcel::of(stream, &out.parts)
}

struct Parts<'a> {
    stream: &'a Stream,
    parts: Vec<(Note, Buffer)>,
}

impl Parts<'_> {
    /// # Safety
    /// The values must have the shape.
    unsafe fn column(&mut self, column: &Column, shape: &Shape) -> Result<()> {
        let (stream, rows) = (self.stream, column.rows());
        self.flags(rows, column.clean_validity(stream)?)?;
        match shape {
            Shape::Flat(Boolean) => self.flags(rows, Some(column.clean_values(stream)?))?,
            Shape::Flat(text) if text.is_bytes() => {
                let text = Contiguous::measure(stream, column)?;
                let bytes = stream.alloc::<u8>(text.bytes)?;
                text.copy_to(stream, &bytes)?;
                self.offsets(&text.offsets, text.bytes)?;
                self.add(rows, PLAIN, bytes);
            }
            &Shape::Flat(Decimal { scale, .. }) => {
                let wide = Decimal { precision: MOST_DIGITS, scale };
                let values = compute(stream, std::slice::from_ref(column), |value| {
                    call(Function::Reinterpret, wide, value)
                })?;
                self.add(rows, PLAIN, values.clean_values(stream)?);
            }
            Shape::Flat(_) => self.add(rows, PLAIN, column.clean_values(stream)?),
            Shape::Array(element) => {
                let size = |array| primitive(Primitive::Size, Vec::new(), Int32, array);
                let counts =
                    Repeats::new(stream, &compute(stream, std::slice::from_ref(column), size)?)?;
                self.offsets(counts.starts(), counts.total())?;
                // SAFETY: these are arrays of such elements.
                unsafe {
                    self.column(&Items::of(stream, column, element.data_type())?.1, element)?
                };
            }
            Shape::Struct(fields) => {
                for (at, field) in fields.iter().enumerate() {
                    let (of, place) = (field.data_type(), [at, fields.len()]);
                    let values = compute(stream, std::slice::from_ref(column), |mut args| {
                        args.extend(place.map(|it| number(it, Int32)));
                        primitive(Primitive::Field, vec![of], of, args)
                    })?;
                    // SAFETY: these are structs with such a field.
                    unsafe { self.column(&values, field)? };
                }
            }
        }
        Ok(())
    }

    fn flags(&mut self, rows: usize, flags: Option<Buffer>) -> Result<()> {
        let Some(flags) = flags else {
            let nothing = self.stream.alloc::<u8>(0)?;
            self.add(rows, ABSENT, nothing.clone());
            self.add(rows, ABSENT, nothing);
            return Ok(());
        };
        let bits = pack_bits(self.stream, &flags)?;
        self.add(rows, PLAIN, flags);
        self.add(rows, 0, bits);
        Ok(())
    }

    fn offsets(&mut self, starts: &Buffer, total: usize) -> Result<()> {
        let (stream, wide) = (self.stream, Column::new(Int64, starts.clone(), None));
        let offsets = compute(stream, &[wide], |start| call(Function::Convert, Int32, start))?;
        let rows = offsets.rows() - 1;
        let each = total / rows.max(1);
        let is_longer = compute(stream, &[sizes(stream, &offsets)?], |mut args| {
            args.push(number(each, Int32));
            call(Function::Compare(Comparison::Greater), Boolean, args)
        })?;
        let is_even = Indices::select(stream, &is_longer)?.is_empty();
        self.add(rows, if is_even { each as i64 } else { PLAIN }, offsets.values().clone());
        Ok(())
    }

    fn add(&mut self, rows: usize, form: i64, buffer: Buffer) {
        self.parts.push((Note { rows, form }, buffer));
    }
}
