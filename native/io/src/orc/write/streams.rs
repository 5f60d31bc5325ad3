//! From a stripe's columns to their streams, in the order of the file's types.

use std::ptr::null_mut;

use ferro_column::{Batch, Column, Contiguous, Indices, prefix_sum};
use ferro_compute::{Groups, Items};
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_expr::Evaluator;
use ferro_plan::{
    DataType, Expr, FileField, FileType, Function, OnError, Op, OrcFormat, Primitive, Scalar,
};

use super::summary::{Summary, totals};
use crate::orc::kernels::{
    EncodeBytesArgs, EncodeRunsArgs, EncodeTimestampsArgs, EncodeVarintsArgs, LITERAL_BYTES,
    RUN_VALUES,
};
use crate::orc::messages::Encoding;
use crate::orc::messages::StreamKind::{self, Data, Dictionary, Length, Present, Secondary};

pub struct Encoder<'a> {
    stream: &'a Stream,
    format: &'a OrcFormat,
    /// Each with its column's id.
    pub streams: Vec<(i64, StreamKind, Buffer)>,
    /// Of the columns so far, whose ids start at 1.
    pub summaries: Vec<Summary>,
}

impl<'a> Encoder<'a> {
    pub fn new(stream: &'a Stream, format: &'a OrcFormat) -> Self {
        Self { stream, format, streams: Vec::new(), summaries: Vec::new() }
    }

    pub fn column(&mut self, column: &Column, file_type: &FileType) -> Result<()> {
        let all = column.clone().with_type(file_type.data_type());
        let values = self.without_nulls(&all)?;
        self.summaries.push(Summary {
            encoding: Encoding { kind: Encoding::DIRECT_V2, dictionary_size: 0 },
            values: values.rows(),
            has_null: values.rows() < all.rows(),
            totals: [Scalar::Null, Scalar::Null, Scalar::Null],
        });
        if let Some(valid) = all.valid().filter(|_| values.rows() < all.rows()) {
            self.add_bytes(Present, valid, true)?;
        }
        match file_type {
            FileType::Leaf(_) => self.leaf(&values),
            FileType::Struct(fields) => self.fields(&values, fields),
            FileType::Array(element) => self.arrays(&[(values, element)]),
            FileType::Map(pair) => {
                let part = |function| self.apply(function, &[], &values, &[], DataType::Binary);
                self.arrays(&[
                    (part(Primitive::MapKeys)?, &pair[0]),
                    (part(Primitive::MapValues)?, &pair[1]),
                ])
            }
            FileType::Variant(_) => Err(Error::Internal("ORC has no variants".into())),
        }
    }

    fn without_nulls(&self, all: &Column) -> Result<Column> {
        let mut rows = Batch::new(all.rows(), vec![all.clone()]);
        if let Some(valid) = all.valid() {
            rows =
                rows.filter(self.stream, &Column::new(DataType::Boolean, valid.clone(), None))?;
        }
        Ok(Column::new(all.data_type(), rows.column(0).values().clone(), None).with_heaps_of(all))
    }

    fn summary(&mut self) -> &mut Summary {
        self.summaries.last_mut().expect("a column has begun")
    }

    fn fields(&mut self, structs: &Column, fields: &[FileField]) -> Result<()> {
        self.summary().encoding.kind = Encoding::DIRECT;
        for (at, FileField { file_type, .. }) in fields.iter().enumerate() {
            let of = file_type.data_type();
            self.column(
                &self.apply(Primitive::Field, &[of], structs, &[at, fields.len()], of)?,
                file_type,
            )?;
        }
        Ok(())
    }

    /// Of a list, or of a map's keys and its values.
    fn arrays(&mut self, parts: &[(Column, &FileField)]) -> Result<()> {
        let sizes = self.apply(Primitive::Size, &[], &parts[0].0, &[], DataType::Int32)?;
        self.add_runs(Length, &sizes, false)?;
        self.summary().totals = totals(self.stream, &sizes, Some(sizes.clone()))?;
        for (arrays, FileField { file_type, .. }) in parts {
            // SAFETY: the plan gives the column's type.
            let (_, elements) = unsafe { Items::of(self.stream, arrays, file_type.data_type())? };
            self.column(&elements, file_type)?;
        }
        Ok(())
    }

    fn leaf(&mut self, values: &Column) -> Result<()> {
        let (stream, data_type) = (self.stream, values.data_type());
        let mut summed = Some(values.clone());
        match data_type {
            DataType::Boolean | DataType::Int8 => {
                self.summary().encoding.kind = Encoding::DIRECT;
                self.add_bytes(Data, values.values(), data_type == DataType::Boolean)?;
            }
            DataType::Float32 | DataType::Float64 => {
                self.summary().encoding.kind = Encoding::DIRECT;
                self.add(Data, values.values().clone());
                let convert = Op::Call { function: Function::Convert, on_error: OnError::Wrap };
                summed = Some(self.evaluate(convert, values, &[], DataType::Float64)?);
            }
            DataType::String | DataType::Binary => {
                self.strings(values)?;
                summed = Some(self.sizes(values)?);
            }
            DataType::Decimal { scale, .. } => {
                let (view, count) = (values.view(), values.rows() as i64);
                // SAFETY: each value is a piece.
                self.add_pieces(Data, values.rows(), |offsets, out| unsafe {
                    stream.launch(EncodeVarintsArgs { values: view, count, offsets, out })
                })?;
                let scales = Column::repeat(
                    stream,
                    DataType::Int8,
                    &Scalar::Int(scale.into()),
                    values.rows(),
                )?;
                self.add_runs(Secondary, &scales, true)?;
            }
            DataType::Timestamp => {
                self.timestamps(values)?;
                summed = None;
            }
            _ => self.add_runs(Data, values, true)?,
        }
        // A file has no bounds of binary values, so their sizes stand in.
        let bounded = summed.as_ref().filter(|_| data_type == DataType::Binary).unwrap_or(values);
        self.summary().totals = totals(stream, bounded, summed.clone())?;
        Ok(())
    }

    fn strings(&mut self, values: &Column) -> Result<()> {
        let may_repeat = values.data_type() == DataType::String && values.rows() > 0;
        if may_repeat && self.format.dictionary_share > 0.0 {
            let (groups, _) =
                Groups::find(self.stream, &Batch::new(values.rows(), vec![values.clone()]))?;
            if groups.count() as f64 <= self.format.dictionary_share * values.rows() as f64 {
                let dictionary_size = groups.count() as u32;
                self.summary().encoding =
                    Encoding { kind: Encoding::DICTIONARY_V2, dictionary_size };
                self.add_runs(Data, &numbers(&groups.ids), false)?;
                return self.add_text(Dictionary, groups.keys.column(0));
            }
        }
        self.add_text(Data, values)
    }

    fn timestamps(&mut self, values: &Column) -> Result<()> {
        let new = || Column::alloc(self.stream, DataType::Int64, values.rows(), false);
        let (seconds, nanos) = (new()?, new()?);
        // SAFETY: all three have as many values.
        unsafe {
            self.stream.launch(EncodeTimestampsArgs {
                micros: values.values().ptr(),
                count: values.rows() as i64,
                epoch: self.format.zone.epoch,
                seconds: seconds.values().ptr_mut(),
                nanos: nanos.values().ptr_mut(),
            })?;
        }
        self.add_runs(Data, &seconds, true)?;
        self.add_runs(Secondary, &nanos, false)
    }

    fn add(&mut self, kind: StreamKind, bytes: Buffer) {
        self.streams.push((self.summaries.len() as i64, kind, bytes));
    }

    fn add_text(&mut self, kind: StreamKind, strings: &Column) -> Result<()> {
        let text = Contiguous::measure(self.stream, strings)?;
        let bytes = self.stream.alloc::<u8>(text.bytes)?;
        text.copy_to(self.stream, &bytes)?;
        self.add(kind, bytes);
        self.add_runs(Length, &self.sizes(strings)?, false)
    }

    fn add_bytes(&mut self, kind: StreamKind, values: &Buffer, as_bits: bool) -> Result<()> {
        let size = if as_bits { values.len().div_ceil(8) } else { values.len() };
        let out = self.stream.alloc::<u8>(size + size.div_ceil(LITERAL_BYTES as usize))?;
        let args = EncodeBytesArgs {
            values: values.ptr(),
            count: values.len() as i64,
            as_bits,
            out: out.ptr_mut(),
        };
        // SAFETY: there is room for the bytes, and for each run's length.
        unsafe { self.stream.launch(args)? };
        self.add(kind, out);
        Ok(())
    }

    fn add_runs(&mut self, kind: StreamKind, integers: &Column, is_signed: bool) -> Result<()> {
        let (stream, values, count) = (self.stream, integers.view(), integers.rows() as i64);
        // SAFETY: each run is a piece.
        self.add_pieces(
            kind,
            integers.rows().div_ceil(RUN_VALUES as usize),
            |offsets, out| unsafe {
                stream.launch(EncodeRunsArgs { values, count, is_signed, offsets, out })
            },
        )
    }

    /// `launch` gets room for the pieces' offsets, and the second time for as many bytes as it asked for.
    fn add_pieces(
        &mut self,
        kind: StreamKind,
        pieces: usize,
        launch: impl Fn(*mut i64, *mut u8) -> Result<()>,
    ) -> Result<()> {
        let offsets = self.stream.alloc::<i64>(pieces + 1)?;
        launch(offsets.ptr_mut(), null_mut())?;
        prefix_sum(self.stream, &offsets)?;
        let out = self.stream.alloc::<u8>(self.stream.read::<i64>(&offsets, pieces)? as usize)?;
        launch(offsets.ptr_mut(), out.ptr_mut())?;
        self.add(kind, out);
        Ok(())
    }

    fn sizes(&self, strings: &Column) -> Result<Column> {
        self.apply(Primitive::OctetLength, &[], strings, &[], DataType::Int32)
    }

    fn apply(
        &self,
        function: Primitive,
        types: &[DataType],
        to: &Column,
        more: &[usize],
        result: DataType,
    ) -> Result<Column> {
        let op = Op::Primitive { function, on_error: OnError::Raise, types: types.to_vec() };
        self.evaluate(op, to, more, result)
    }

    /// For an operation that cannot fail, on a column and some constants.
    fn evaluate(
        &self,
        op: Op,
        column: &Column,
        more: &[usize],
        data_type: DataType,
    ) -> Result<Column> {
        let leaf = |op, data_type| Expr { op, args: Vec::new(), data_type };
        let constants =
            more.iter().map(|&it| leaf(Op::Literal(Scalar::Int(it as i128)), DataType::Int32));
        let args = [leaf(Op::Column(0), column.data_type())].into_iter().chain(constants).collect();
        let evaluator =
            Evaluator::new(self.stream, &[Expr { op, args, data_type }], &[column.data_type()])?;
        Ok(evaluator.evaluate(&Batch::new(column.rows(), vec![column.clone()]))?.columns.remove(0))
    }
}

fn numbers(indices: &Indices) -> Column {
    Column::new(DataType::Int32, indices.buffer().clone(), None)
}
