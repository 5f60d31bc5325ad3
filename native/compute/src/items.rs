//! The elements of arrays as rows, so that one huge array costs no more than many small ones.

use std::ptr::null;

use ferro_column::{Batch, Column, Indices, MAX_ROWS, copy_strings, prefix_sum};
use ferro_device::abi::ColumnView;
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::{DataType, SortKey};

use crate::group::Groups;
use crate::kernels::{
    CountItemsArgs, ItemsView, MeasureItemsArgs, MeasureOwnersArgs, ReadItemsArgs, WriteItemsArgs,
};
use crate::repeat::Repeats;
use crate::sort::sort;

/// A row for each element, in order. A limit's error means that they are too many for that.
#[derive(Clone)]
pub struct Items {
    /// The array that each belongs to.
    owners: Indices,
    /// Its `Int32` index there.
    pub places: Column,
    /// Which arrays are not null.
    valid: Option<Buffer>,
}

impl Items {
    /// Those of arrays of these sizes.
    pub fn counted(stream: &Stream, counts: &Column) -> Result<Self> {
        let repeats = Repeats::new(stream, counts)?;
        if repeats.total() > MAX_ROWS {
            return Err(too_large());
        }
        let (owners, places) = repeats.list(stream, 0..repeats.total())?;
        Ok(Self { owners, places, valid: counts.valid().cloned() })
    }

    /// Those of these arrays, and their values.
    ///
    /// # Safety
    /// Each value that is not null must be an array whose elements are stored as `element` is.
    pub unsafe fn of(
        stream: &Stream,
        arrays: &Column,
        element: DataType,
    ) -> Result<(Self, Column)> {
        let (rows, counts) = (arrays.rows() as i32, stream.alloc::<i64>(arrays.rows())?);
        // SAFETY: the caller vouches for the arrays, and there is a count for each.
        unsafe {
            stream.launch(CountItemsArgs {
                arrays: arrays.view(),
                rows,
                counts: counts.ptr_mut(),
            })?
        };
        let counts = Column::new(DataType::Int64, counts, arrays.valid().cloned());
        let items = Self::counted(stream, &counts)?;
        let values = Column::alloc(stream, element, items.owners.len(), true)?;
        // SAFETY: each place lies within its array, and has a value.
        unsafe {
            stream.launch(ReadItemsArgs {
                arrays: arrays.values().ptr(),
                owners: items.owners.ptr(),
                places: items.places.values().ptr(),
                count: values.rows() as i32,
                values: values.out(),
            })?;
        }
        Ok((items, if element.is_bytes() { values.with_heaps_of(arrays) } else { values }))
    }

    pub fn owners(&self) -> &Indices {
        &self.owners
    }

    /// Just the elements that a mask marks, and which those are.
    pub fn filter(&self, stream: &Stream, mask: &Column) -> Result<(Self, Indices)> {
        let kept = Indices::select(stream, mask)?;
        let (owners, places) =
            (self.owners.gather(stream, &kept)?, self.places.gather(stream, &kept)?);
        Ok((Self { owners, places, valid: self.valid.clone() }, kept))
    }

    /// Given the elements of these elements: the same, as if the outer arrays held them.
    pub fn flatten(&self, stream: &Stream, inner: Self) -> Result<Self> {
        let owners = self.owners.gather(stream, &inner.owners)?;
        Ok(Self { owners, places: inner.places, valid: self.valid.clone() })
    }

    /// Each array's places, in the order of a stable sort by the columns of `keys`.
    pub fn sorted_places(&self, stream: &Stream, keys: Batch, order: &[SortKey]) -> Result<Column> {
        let owner = SortKey { column: keys.columns().len(), descending: false, nulls_first: true };
        let rows = keys.with_columns([self.owner_column(), self.places.clone()]);
        let sorted = sort(stream, &rows, &[&[owner], order].concat(), None)?;
        Ok(sorted.column(owner.column + 1).clone())
    }

    /// For each element, the place of the first in its array that equals it. Null equals null.
    pub fn first_equal_places(&self, stream: &Stream, values: Column) -> Result<Column> {
        if values.rows() == 0 {
            return Ok(self.places.clone());
        }
        let keys = Batch::new(values.rows(), vec![self.owner_column(), values]);
        let (Groups { ids, first_rows, .. }, _) = Groups::find(stream, &keys)?;
        self.places.gather(stream, &first_rows)?.gather(stream, &ids)
    }

    /// The arrays that have these values.
    pub fn arrays(&self, stream: &Stream, values: &Column) -> Result<Column> {
        let none = ColumnView { values: null(), ..values.view() };
        self.assemble(stream, values, none)
    }

    /// Each array's strings, of which none is null, with its separator between them.
    pub fn joined(&self, stream: &Stream, strings: &Column, separators: &Column) -> Result<Column> {
        assert!(strings.data_type().is_bytes() && separators.data_type().is_bytes());
        assert_eq!(separators.rows(), self.owners.source_rows());
        let strings =
            Column::new(strings.data_type(), strings.values().clone(), None).with_heaps_of(strings);
        self.assemble(stream, &strings, separators.view())
    }

    fn assemble(&self, stream: &Stream, values: &Column, separators: ColumnView) -> Result<Column> {
        let (count, rows) = (self.owners.len(), self.owners.source_rows());
        assert_eq!(values.rows(), count);
        let items = ItemsView {
            owners: self.owners.ptr(),
            values: values.view(),
            count: count as i32,
            rows: rows as i32,
            separators,
        };
        let (item_starts, row_starts) =
            (stream.alloc::<i64>(count + 1)?, stream.alloc::<i64>(rows + 1)?);
        let (firsts, is_too_large) = (stream.alloc::<i32>(rows + 1)?, stream.filled::<u8>(1, 0)?);
        // SAFETY: the owners rise, and there is room for each element and row, and one more of both.
        unsafe {
            stream.launch(MeasureItemsArgs { items, sizes: item_starts.ptr_mut() })?;
            prefix_sum(stream, &item_starts)?;
            stream.launch(MeasureOwnersArgs {
                items,
                item_starts: item_starts.ptr(),
                firsts: firsts.ptr_mut(),
                sizes: row_starts.ptr_mut(),
                too_large: is_too_large.ptr_mut(),
            })?;
        }
        prefix_sum(stream, &row_starts)?;
        if stream.read::<u8>(&is_too_large, 0)? != 0 {
            return Err(too_large());
        }
        let heap = stream.filled::<u8>(stream.read::<usize>(&row_starts, rows)?, 0)?;
        let (views, text_offsets) = (stream.alloc::<i128>(rows)?, stream.alloc::<i64>(count)?);
        // SAFETY: the heap is zeroed and of the size just measured, which counts all the text.
        unsafe {
            stream.launch(WriteItemsArgs {
                items,
                item_starts: item_starts.ptr(),
                firsts: firsts.ptr(),
                row_starts: row_starts.ptr(),
                heap: heap.ptr_mut(),
                views: views.ptr_mut(),
                text_offsets: text_offsets.ptr_mut(),
            })?;
            if values.data_type().is_bytes() {
                copy_strings(stream, values, &text_offsets, &heap)?;
            }
        }
        Ok(Column::new(DataType::Binary, views, self.valid.clone()).with_heaps([&heap]))
    }

    fn owner_column(&self) -> Column {
        Column::new(DataType::Int32, self.owners.buffer().clone(), None)
    }
}

fn too_large() -> Error {
    Error::Limit("arrays have too many elements to spread them".into())
}
