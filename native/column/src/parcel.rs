//! A batch in memory that another process opens, to read it or to fill it.
//!
//! That process is told where things lie by a *label*: little-endian 64-bit words, and then the
//! memory's handle. `python/ferro/gpu/parcel.py` reads it.
//!
//! | Words | Meaning |
//! |---|---|
//! | 4 | the GPU's number, or -1 for the host; the bytes in use; the rows; the columns |
//! | 2 for each column | where its values start; where its validity starts, or -1 if it has none |

use std::ptr::null_mut;

use ferro_device::abi::{ColumnOut, ColumnView};
use ferro_device::{Error, Exported, Result, Stream};
use ferro_plan::{DataType, ParcelShape};

use crate::kernels::CopyCleanArgs;
use crate::{Batch, Column, MAX_ROWS, storage};

const PART_ALIGNMENT: usize = 256;

/// Any thread may hold it. Each method waits for its work.
pub struct Parcel {
    memory: Exported,
    bytes: usize,
    rows: usize,
    columns: Vec<Place>,
}

struct Place {
    data_type: DataType,
    values: usize,
    valid: Option<usize>,
}

impl Parcel {
    /// Zeroes, for the other process to fill.
    pub fn empty(stream: &Stream, shape: &ParcelShape) -> Result<Self> {
        let parcel = Self::allocate(stream, shape)?;
        stream.sync()?;
        Ok(parcel)
    }

    /// A copy of the batch and nothing else: even the value of a null is zero. Only a column that
    /// has a null gets validity.
    pub fn of(stream: &Stream, batch: &Batch) -> Result<Self> {
        let columns = batch.columns().iter().map(|c| (c.data_type(), c.valid().is_some()));
        let shape = ParcelShape { rows: batch.rows(), columns: columns.collect() };
        let mut parcel = Self::allocate(stream, &shape)?;
        let flags = stream.filled::<u8>(parcel.columns.len(), 0)?;
        for (index, (column, place)) in batch.columns().iter().zip(&parcel.columns).enumerate() {
            let has_nulls = flags.slice(index..index + 1).ptr_mut();
            // SAFETY: the place was made for this column, and `flags` has a byte for it.
            unsafe { parcel.copy(stream, place, column.view(), parcel.out(place), has_nulls)? };
        }
        for (place, has_nulls) in parcel.columns.iter_mut().zip(stream.download::<u8>(&flags)?) {
            place.valid = place.valid.filter(|_| has_nulls != 0);
        }
        Ok(parcel)
    }

    /// A copy in the pool. Whatever bytes the other process wrote, they make a sound batch.
    pub fn to_batch(&self, stream: &Stream) -> Result<Batch> {
        let column = |place: &Place| {
            let to = Column::alloc(stream, place.data_type, self.rows, place.valid.is_some())?;
            let ColumnOut { values, valid, storage } = self.out(place);
            let from = ColumnView { values, valid, storage };
            // SAFETY: the column was made for this place.
            unsafe { self.copy(stream, place, from, to.out(), null_mut())? };
            Ok(to)
        };
        let columns = self.columns.iter().map(column).collect::<Result<_>>()?;
        stream.sync()?;
        Ok(Batch::new(self.rows, columns))
    }

    pub fn label(&self) -> Vec<u8> {
        let gpu = self.memory.gpu().map_or(-1, i64::from);
        let sizes = [self.bytes, self.rows, self.columns.len()].map(Some);
        let starts = self.columns.iter().flat_map(|place| [Some(place.values), place.valid]);
        let words = sizes.into_iter().chain(starts).map(|word| word.map_or(-1, |at| at as i64));
        let mut label: Vec<_> = [gpu].into_iter().chain(words).flat_map(i64::to_le_bytes).collect();
        label.extend(self.memory.handle());
        label
    }

    fn allocate(stream: &Stream, &ParcelShape { rows, ref columns }: &ParcelShape) -> Result<Self> {
        if rows > MAX_ROWS {
            return Err(Error::Limit(format!("a batch cannot have more than {MAX_ROWS} rows")));
        }
        if let Some((wide, _)) = columns.iter().find(|(data_type, _)| data_type.width() > 8) {
            return Err(Error::Limit(format!("{wide:?} values cannot go to another process")));
        }
        let mut bytes = 0;
        let mut part = |width: usize| {
            let start = bytes;
            bytes += (rows * width).next_multiple_of(PART_ALIGNMENT);
            start
        };
        let place = |&(data_type, nullable): &(DataType, bool)| Place {
            data_type,
            values: part(data_type.width()),
            valid: nullable.then(|| part(1)),
        };
        let columns = columns.iter().map(place).collect();
        Ok(Self { memory: Exported::zeroed(stream, bytes)?, bytes, rows, columns })
    }

    fn out(&self, place: &Place) -> ColumnOut {
        let at = |start| self.memory.address().wrapping_add(start);
        ColumnOut {
            values: at(place.values).cast(),
            valid: place.valid.map_or(null_mut(), at),
            storage: storage(place.data_type),
        }
    }

    /// # Safety
    /// One end must be `place`, and the other a live column of its type and this parcel's rows.
    /// `has_nulls` must be null, or a live byte on the device.
    unsafe fn copy(
        &self,
        stream: &Stream,
        place: &Place,
        from: ColumnView,
        to: ColumnOut,
        has_nulls: *mut u8,
    ) -> Result<()> {
        let (rows, is_boolean) = (self.rows as i64, place.data_type == DataType::Boolean);
        // SAFETY: the caller vouches for the ends, and dropping the parcel waits for the kernel.
        unsafe { stream.launch(CopyCleanArgs { from, to, rows, is_boolean, has_nulls }) }
    }
}
