//! From a stripe's streams to columns. A column's streams have only its values that are not null, and its
//! parts have only those of such values.

use std::collections::HashMap;

use ferro_column::{Batch, Column, Indices, MAX_ROWS, prefix_sum, view_strings};
use ferro_compute::Repeats;
use ferro_device::{Buffer, Stream};
use ferro_plan::{DataType, Scalar};

use super::kernels::{
    DecodeDecimalsArgs, DecodeRunsArgs, DecodeTimestampsArgs, MarkVarintEndsArgs, RunSegment,
    SpreadBitsArgs,
};
use super::messages::StreamKind::{self, Data, Dictionary, Length, Present, Secondary};
use super::messages::{Encoding, Kind};
use super::streams::DeviceStream;
use super::tree::Tree;
use crate::assembly::{Assembly, Container};
use crate::calendar::{FIRST_UNREBASED_DAY, FIRST_UNREBASED_MICROS};
use crate::refusal::Refusal;

const MICROS_PER_SECOND: i64 = 1_000_000;
const SIZES: Bounds = Bounds { is_signed: false, min: 0, max: i32::MAX as i64 };
const CUT_SHORT: Stop = Stop::Refused(Refusal::Damaged("a stream is cut short"));

pub type Stop = crate::refusal::Stop<Refusal>;

type Result<T> = std::result::Result<T, Stop>;

pub fn too_large() -> Refusal {
    Refusal::Unsupported("a stripe is too large for the device".into())
}

struct Bounds {
    is_signed: bool,
    min: i64,
    max: i64,
}

fn signed(min: impl Into<i64>, max: impl Into<i64>) -> Bounds {
    Bounds { is_signed: true, min: min.into(), max: max.into() }
}

pub struct Stripe<'a> {
    pub stream: &'a Stream,
    pub streams: HashMap<(usize, StreamKind), DeviceStream>,
    pub encodings: &'a [Encoding],
    pub epoch: i64,
    pub is_odd: Buffer,
}

impl Stripe<'_> {
    pub fn decode(&self, trees: &[Tree], rows: usize) -> Result<Batch> {
        let batch = self.columns(trees, rows)?;
        if self.stream.read::<u8>(&self.is_odd, 0)? == 0 {
            return Ok(batch);
        }
        let cause = "a value needs calendar rebasing, or does not fit its column's type";
        Err(Stop::Refused(Refusal::Unsupported(cause.into())))
    }

    fn columns(&self, trees: &[Tree], rows: usize) -> Result<Batch> {
        Ok(Batch::new(
            rows,
            trees.iter().map(|tree| self.column(tree, rows)).collect::<Result<_>>()?,
        ))
    }

    fn column(&self, tree: &Tree, rows: usize) -> Result<Column> {
        let stream = self.stream;
        let nulls = |data_type| Column::repeat(stream, data_type, &Scalar::Null, rows);
        let (Tree::Leaf { column, .. } | Tree::Nested { column, .. }) = tree else {
            return Ok(nulls(tree.data_type())?);
        };
        if !self.streams.contains_key(&(*column, Present)) {
            return self.values(tree, rows);
        }
        let present = Indices::select(stream, &self.bits(*column, Present, rows)?)?;
        let values = self.values(tree, present.len())?;
        Ok(if present.len() == rows {
            values
        } else {
            nulls(values.data_type())?.replace(stream, &present, &values)?
        })
    }

    fn values(&self, tree: &Tree, count: usize) -> Result<Column> {
        match tree {
            &Tree::Leaf { column, kind, data_type } if count > 0 => {
                self.leaf(column, kind, data_type, count)
            }
            Tree::Nested { column, container, parts } if count > 0 => {
                self.nested(*column, *container, parts, count)
            }
            _ => Ok(Column::alloc(self.stream, tree.data_type(), 0, false)?),
        }
    }

    fn leaf(&self, column: usize, kind: Kind, data_type: DataType, count: usize) -> Result<Column> {
        let bounds = match kind {
            Kind::Short => signed(i16::MIN, i16::MAX),
            Kind::Int => signed(i32::MIN, i32::MAX),
            Kind::Long => signed(i64::MIN, i64::MAX),
            Kind::Date => signed(FIRST_UNREBASED_DAY, i32::MAX),
            Kind::Boolean => return self.bits(column, Data, count),
            Kind::Decimal => return self.decimals(column, data_type, count),
            Kind::Timestamp => return self.timestamps(column, count),
            Kind::Byte | Kind::Float | Kind::Double => {
                return Ok(Column::new(
                    data_type,
                    self.bytes(column, Data, count * data_type.width())?,
                    None,
                ));
            }
            _ => return self.strings(column, data_type, count),
        };
        let out = Column::alloc(self.stream, data_type, count, false)?;
        self.integers(column, Data, bounds, &out).map(|()| out)
    }

    fn nested(
        &self,
        column: usize,
        container: Container,
        parts: &[Tree],
        count: usize,
    ) -> Result<Column> {
        let stream = self.stream;
        let mut owners = None;
        if container != Container::Struct {
            let repeats = Repeats::new(
                stream,
                &self.new_integers(column, Length, SIZES, DataType::Int32, count)?,
            )?;
            if repeats.total() > MAX_ROWS {
                return Err(Stop::Refused(too_large()));
            }
            owners = Some(repeats.list(stream, 0..repeats.total())?.0);
        }
        if let (Container::Map, Tree::Leaf { column, .. } | Tree::Nested { column, .. }) =
            (container, &parts[0])
            && self.streams.contains_key(&(*column, Present))
        {
            return Err(Stop::Refused(Refusal::Unsupported(
                "the keys of a map may be null".into(),
            )));
        }
        let parts = self.columns(parts, owners.as_ref().map_or(count, Indices::len))?;
        let element_starts = owners.as_ref();
        let assembly =
            Assembly { container, count, parts, definitions: None, starts: None, element_starts };
        // SAFETY: the parts have a row for each struct or each owner.
        unsafe { assembly.build(stream)? }.ok_or(Stop::Refused(too_large()))
    }

    fn strings(&self, column: usize, data_type: DataType, count: usize) -> Result<Column> {
        let Encoding { kind, dictionary_size } = self.encodings[column];
        if kind == Encoding::DIRECT_V2 {
            return self.texts(column, Data, data_type, count);
        }
        let size = dictionary_size as usize;
        if !(1..=MAX_ROWS).contains(&size) {
            return Err(CUT_SHORT);
        }
        let entries = self.texts(column, Dictionary, data_type, size)?;
        let bounds = Bounds { max: size as i64 - 1, ..SIZES };
        let picks = self.new_integers(column, Data, bounds, DataType::Int32, count)?;
        // SAFETY: the kernel gives only values within the bounds.
        Ok(entries.gather(self.stream, &unsafe { Indices::new(picks.values().clone(), size) })?)
    }

    fn texts(
        &self,
        column: usize,
        kind: StreamKind,
        data_type: DataType,
        count: usize,
    ) -> Result<Column> {
        let offsets = self.stream.filled::<i64>(count + 1, 0)?;
        self.integers(
            column,
            Length,
            SIZES,
            &Column::new(DataType::Int64, offsets.clone(), None).slice(0..count),
        )?;
        prefix_sum(self.stream, &offsets)?;
        let heap = self.bytes(column, kind, self.stream.read::<i64>(&offsets, count)? as usize)?;
        // SAFETY: no size is negative, and the heap has their total.
        Ok(unsafe { view_strings(self.stream, data_type, &offsets, &heap, None)? })
    }

    fn decimals(&self, column: usize, data_type: DataType, count: usize) -> Result<Column> {
        let (stream, data) =
            (self.stream, &self.streams.get(&(column, Data)).ok_or(CUT_SHORT)?.bytes);
        let DataType::Decimal { precision, scale } = data_type else {
            unreachable!("its tree says so")
        };
        if data.len() > MAX_ROWS {
            return Err(Stop::Refused(too_large()));
        }
        let marks = Column::alloc(stream, DataType::Boolean, data.len(), false)?;
        let args = MarkVarintEndsArgs {
            data: data.ptr(),
            size: data.len() as i64,
            marks: marks.values().ptr_mut(),
        };
        // SAFETY: there is a mark for each byte.
        unsafe { stream.launch(args)? };
        let ends = Some(Indices::select(stream, &marks)?)
            .filter(|it| it.len() >= count)
            .ok_or(CUT_SHORT)?;
        let scales =
            self.new_integers(column, Secondary, signed(0, scale), DataType::Int8, count)?;
        let out = Column::alloc(stream, data_type, count, false)?;
        // SAFETY: each value has its end within the data, a scale and a place.
        unsafe {
            stream.launch(DecodeDecimalsArgs {
                data: data.ptr(),
                ends: ends.ptr(),
                scales: scales.values().ptr(),
                count: count as i64,
                precision: precision.into(),
                scale: scale.into(),
                out: out.out(),
                is_odd: self.is_odd.ptr_mut(),
            })?;
        }
        Ok(out)
    }

    fn timestamps(&self, column: usize, count: usize) -> Result<Column> {
        let [first, last] =
            [FIRST_UNREBASED_MICROS, i64::MAX].map(|it| it / MICROS_PER_SECOND - self.epoch);
        let times = self.new_integers(
            column,
            Data,
            signed(first + 1, last - 1),
            DataType::Timestamp,
            count,
        )?;
        let nanos = self.new_integers(
            column,
            Secondary,
            Bounds { max: 1 << 33, ..SIZES },
            DataType::Int64,
            count,
        )?;
        // SAFETY: both have `count` values, and nothing has read the first yet.
        unsafe {
            self.stream.launch(DecodeTimestampsArgs {
                seconds: times.values().ptr_mut(),
                nanos: nanos.values().ptr(),
                count: count as i64,
                epoch: self.epoch,
                is_odd: self.is_odd.ptr_mut(),
            })?;
        }
        Ok(times)
    }

    /// The first so many of a stream's.
    fn bytes(&self, column: usize, kind: StreamKind, size: usize) -> Result<Buffer> {
        match self.streams.get(&(column, kind)) {
            Some(found) if found.bytes.len() >= size => Ok(found.bytes.slice(0..size)),
            None if size == 0 => Ok(self.is_odd.slice(0..0)),
            _ => Err(CUT_SHORT),
        }
    }

    fn bits(&self, column: usize, kind: StreamKind, count: usize) -> Result<Column> {
        let bits = self.bytes(column, kind, count.div_ceil(8))?;
        let out = Column::alloc(self.stream, DataType::Boolean, count, false)?;
        let args =
            SpreadBitsArgs { bits: bits.ptr(), count: count as i64, out: out.values().ptr_mut() };
        // SAFETY: there is a bit and a byte for each value.
        unsafe { self.stream.launch(args)? };
        Ok(out)
    }

    fn new_integers(
        &self,
        column: usize,
        kind: StreamKind,
        bounds: Bounds,
        data_type: DataType,
        count: usize,
    ) -> Result<Column> {
        let out = Column::alloc(self.stream, data_type, count, false)?;
        self.integers(column, kind, bounds, &out).map(|()| out)
    }

    fn integers(
        &self,
        column: usize,
        kind: StreamKind,
        bounds: Bounds,
        out: &Column,
    ) -> Result<()> {
        let runs = self
            .streams
            .get(&(column, kind))
            .filter(|it| it.integers >= out.rows())
            .ok_or(CUT_SHORT)?;
        // SAFETY: a reader thread saw that the segments' runs lie within the bytes, and have so many values.
        unsafe {
            self.stream.launch(DecodeRunsArgs {
                data: runs.bytes.ptr(),
                segments: runs.segments.ptr(),
                segment_count: (runs.segments.len() / size_of::<RunSegment>() - 1) as i64,
                count: out.rows() as i64,
                is_signed: bounds.is_signed,
                min: bounds.min,
                max: bounds.max,
                out: out.out(),
                is_odd: self.is_odd.ptr_mut(),
            })?;
        }
        Ok(())
    }
}
