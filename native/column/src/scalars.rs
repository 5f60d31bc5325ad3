//! Between columns and values on the host: constants, and the rows of tests.

use std::ptr::null;

use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, Scalar};

use crate::kernels::RepeatArgs;
use crate::packed::Packed;
use crate::{Batch, Column};

impl Column {
    /// `rows` copies of one value.
    pub fn repeat(
        stream: &Stream,
        data_type: DataType,
        value: &Scalar,
        rows: usize,
    ) -> Result<Self> {
        let values = stream.alloc::<u8>(rows * data_type.width())?;
        let valid = (*value == Scalar::Null).then(|| stream.filled::<u8>(rows, 0)).transpose()?;
        let heap =
            if let Scalar::Bytes(bytes) = value { Some(stream.upload(bytes)?) } else { None };
        let column = Self::new(data_type, values, valid).with_heaps(&heap);
        let value = value.bits(data_type, heap.as_ref().map_or(null(), Buffer::ptr));
        // SAFETY: the column has `rows` values.
        unsafe { stream.launch(RepeatArgs { to: column.out(), rows: rows as i64, value })? };
        Ok(column)
    }

    /// A column of these values. It has validity only if one is null.
    pub fn from_scalars(stream: &Stream, data_type: DataType, values: &[Scalar]) -> Result<Self> {
        let text = values.iter().map(Scalar::text).collect::<Vec<_>>().concat();
        let heap = data_type.is_bytes().then(|| stream.upload(&text)).transpose()?;
        let (mut data, mut start) = (Vec::<u8>::new(), 0);
        for value in values {
            let end = start + value.text().len();
            let view = heap.as_ref().map_or(null(), |heap| heap.slice(start..end).ptr());
            data.extend(&value.bits(data_type, view).to_le_bytes()[..data_type.width()]);
            start = end;
        }
        let valid: Vec<_> = values.iter().map(|value| *value != Scalar::Null).collect();
        let valid = valid.contains(&false).then(|| stream.upload(&valid)).transpose()?;
        Ok(Self::new(data_type, stream.upload(&data)?, valid).with_heaps(&heap))
    }

    /// Downloads the values.
    pub fn to_scalars(&self, stream: &Stream) -> Result<Vec<Scalar>> {
        let bytes = Batch::new(self.rows(), vec![self.clone()]).pack(stream)?;
        let packed = Packed::parse(&bytes, &[self.data_type()])?;
        Ok((0..self.rows()).map(|row| packed.scalar(0, row)).collect())
    }
}

impl Batch {
    /// A batch of these rows.
    pub fn from_rows(stream: &Stream, types: &[DataType], rows: &[Vec<Scalar>]) -> Result<Self> {
        let columns = types.iter().enumerate().map(|(index, &data_type)| {
            let values: Vec<_> = rows.iter().map(|row| row[index].clone()).collect();
            Column::from_scalars(stream, data_type, &values)
        });
        Ok(Self::new(rows.len(), columns.collect::<Result<_>>()?))
    }

    /// Downloads the rows.
    pub fn to_rows(&self, stream: &Stream) -> Result<Vec<Vec<Scalar>>> {
        let bytes = self.pack(stream)?;
        let packed = Packed::parse(&bytes, &self.types())?;
        let row =
            |row| (0..self.columns().len()).map(|column| packed.scalar(column, row)).collect();
        Ok((0..self.rows()).map(row).collect())
    }
}
