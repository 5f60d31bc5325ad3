//! The values that groups collect, as rows, and the buffers in which Spark keeps them.

use std::ptr::{null, null_mut};
use std::rc::Rc;

use ferro_column::{Batch, Column, Indices, MAX_ROWS, prefix_sum, storage};
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::{DataType, SortKey};

use super::count::Count;
use super::sum::{Overflow, Sum};
use crate::aggregate::{Accumulator, Aggregation};
use crate::group::Groups;
use crate::kernels::{
    BufferKind, CountElementsArgs, ElementsView, MeasureBuffersArgs, MeasureElementsArgs,
    NumberNansArgs, ReadElementsArgs, WriteBuffersArgs,
};
use crate::sort::{Members, sort};

const ID: usize = 0;
pub const VALUE: usize = 1;
pub const COUNT: usize = 2;

/// Whether an input of this type holds elements or, if it is to be merged, buffers.
pub fn reads(input: DataType, merges: bool, element: DataType) -> bool {
    storage(input) == storage(if merges { DataType::Binary } else { element })
}

/// A row for each value: its group, the value and perhaps its `Int64` count. None is null.
pub struct Elements {
    rows: Batch,
    groups: usize,
}

/// Elements in the order of their groups.
pub struct Grouped {
    pub rows: Batch,
    pub groups: usize,
    /// For each group and one more, the `i32` row where it starts.
    pub offsets: Buffer,
}

impl Elements {
    /// The rows whose value is not null. `columns` are the values and perhaps their counts.
    pub fn of_rows(stream: &Stream, ids: &Indices, columns: Vec<Column>) -> Result<Self> {
        let id_column = Column::new(DataType::Int32, ids.buffer().clone(), None);
        let mut rows = Batch::new(ids.len(), vec![id_column]).with_columns(columns);
        if let Some(valid) = rows.column(VALUE).valid().filter(|valid| !valid.is_empty()) {
            rows = rows.filter(stream, &Column::new(DataType::Boolean, valid.clone(), None))?;
        }
        Ok(Self { rows, groups: ids.source_rows() })
    }

    /// What the buffers hold, in their order. Waits for its size.
    pub fn of_buffers(
        stream: &Stream,
        ids: &Indices,
        buffers: &Column,
        kind: BufferKind,
        element: DataType,
    ) -> Result<Self> {
        assert_eq!((buffers.data_type(), buffers.rows()), (DataType::Binary, ids.len()));
        let (rows, starts) = (ids.len() as i32, stream.alloc::<i64>(ids.len() + 1)?);
        // SAFETY: Spark or `into_buffers` wrote the buffers, and there is room for `rows + 1` counts.
        unsafe {
            stream.launch(CountElementsArgs {
                kind,
                buffers: buffers.view(),
                rows,
                storage: storage(element),
                counts: starts.ptr_mut(),
            })?;
        }
        prefix_sum(stream, &starts)?;
        let count = stream.read::<i64>(&starts, ids.len())? as usize;
        if count > MAX_ROWS {
            return Err(Error::Limit(format!(
                "one task cannot collect {count} values at once, only {MAX_ROWS}"
            )));
        }
        let alloc = |data_type| Column::alloc(stream, data_type, count, false);
        let mut columns = vec![alloc(DataType::Int32)?, alloc(element)?];
        if element.is_bytes() {
            columns[VALUE] = columns[VALUE].clone().with_heaps_of(buffers);
        }
        if kind != BufferKind::List {
            columns.push(alloc(DataType::Int64)?);
        }
        // SAFETY: the starts are those of these buffers, and each column has a row for each element.
        unsafe {
            stream.launch(ReadElementsArgs {
                kind,
                buffers: buffers.view(),
                rows,
                buffer_ids: ids.ptr(),
                starts: starts.ptr(),
                elements: count as i32,
                ids: columns[ID].values().ptr_mut(),
                values: columns[VALUE].out(),
                counts: columns.get(COUNT).map_or(null_mut(), |counts| counts.values().ptr_mut()),
            })?;
        }
        Ok(Self { rows: Batch::new(count, columns), groups: ids.source_rows() })
    }

    /// The first of each group's equal values, and every NaN.
    pub fn distinct(self, stream: &Stream) -> Result<Self> {
        let (rows, mut keys) = (self.rows.rows(), self.rows.project([ID, VALUE]));
        if rows == 0 {
            return Ok(self);
        }
        let values = self.rows.column(VALUE);
        if values.data_type().is_float() {
            let nans = Column::alloc(stream, DataType::Int32, rows, false)?;
            let args = NumberNansArgs {
                values: values.view(),
                rows: rows as i32,
                keys: nans.values().ptr_mut(),
            };
            // SAFETY: the values are floats, and there is a key for each.
            unsafe { stream.launch(args)? };
            keys = keys.with_columns([nans]);
        }
        Ok(Self { rows: Groups::find(stream, &keys)?.0.keys.project([ID, VALUE]), ..self })
    }

    /// Each group's distinct values, with the sum of their counts or else their number.
    pub fn tallied(self, stream: &Stream) -> Result<Self> {
        let types = self.rows.types();
        if self.rows.rows() == 0 {
            let rows = Batch::empty(stream, &[types[ID], types[VALUE], DataType::Int64])?;
            return Ok(Self { rows, ..self });
        }
        let count: Rc<dyn Accumulator> = match types.get(COUNT) {
            Some(_) => {
                Rc::new(Sum { input: COUNT, result: DataType::Int64, overflow: Overflow::Wrap })
            }
            None => Rc::new(Count { input: None }),
        };
        // As keys, the two zeros of a float are equal. Spark counts each on its own.
        let (mut rows, mut keys) = (self.rows, vec![ID, VALUE]);
        if types[VALUE].is_float() {
            keys.push(types.len());
            rows = rows.clone().with_columns([bits(rows.column(VALUE))]);
        }
        let counted = Aggregation::new(&rows.types(), &keys, [count])?.of(stream, &rows)?;
        Ok(Self { rows: counted.project([ID, VALUE, keys.len()]), groups: self.groups })
    }

    /// Within a group, elements are sorted by `order` and else keep theirs. If it leaves the two
    /// zeros of a float tied, the negative one is first, as in the hash map of a group in Spark.
    pub fn grouped(self, stream: &Stream, order: &[SortKey]) -> Result<Grouped> {
        let (mut rows, mut order) = (self.rows, order.to_vec());
        let (width, values) = (rows.types().len(), rows.column(VALUE).clone());
        if !order.is_empty() && values.data_type().is_float() {
            rows = rows.with_columns([bits(&values)]);
            order.push(SortKey { column: width, descending: false, nulls_first: true });
        }
        let sorted = sort(stream, &rows, &order, None)?.project(0..width);
        drop((rows, values));
        // SAFETY: the ids were copied from indices of so many groups.
        let ids = unsafe { Indices::new(sorted.column(ID).values().clone(), self.groups) };
        let Members { order, offsets } = Members::new(stream, &ids)?;
        Ok(Grouped { rows: sorted.gather(stream, &order)?, groups: self.groups, offsets })
    }

    /// A buffer for each group. Waits for their size.
    pub fn into_buffers(self, stream: &Stream, kind: BufferKind) -> Result<Column> {
        let Grouped { rows, groups, offsets } = self.grouped(stream, &[])?;
        let elements = ElementsView {
            kind,
            count: rows.rows() as i32,
            ids: rows.column(ID).values().ptr(),
            values: rows.column(VALUE).view(),
            counts: if kind == BufferKind::Tally {
                rows.column(COUNT).values().ptr()
            } else {
                null()
            },
            groups: groups as i32,
            offsets: offsets.ptr(),
        };
        let element_starts = stream.alloc::<i64>(rows.rows() + 1)?;
        let (buffer_starts, too_large) =
            (stream.alloc::<i64>(groups + 1)?, stream.filled::<u8>(1, 0)?);
        // SAFETY: there is a size for each element and each group, and one more of both.
        unsafe {
            stream.launch(MeasureElementsArgs { elements, sizes: element_starts.ptr_mut() })?;
            prefix_sum(stream, &element_starts)?;
            stream.launch(MeasureBuffersArgs {
                elements,
                element_starts: element_starts.ptr(),
                sizes: buffer_starts.ptr_mut(),
                too_large: too_large.ptr_mut(),
            })?;
        }
        prefix_sum(stream, &buffer_starts)?;
        let bytes = stream.read::<i64>(&buffer_starts, groups)? as usize;
        if bytes > 1 << 30 && stream.read::<u8>(&too_large, 0)? != 0 {
            return Err(Error::Limit(
                "the values that one group collects take more than 2 GiB".into(),
            ));
        }
        let heap = stream.filled::<u8>(bytes, 0)?;
        let buffers = Column::alloc(stream, DataType::Binary, groups, false)?.with_heaps([&heap]);
        // SAFETY: the heap is zeroed and of the size just measured, and there is a view for each group.
        unsafe {
            stream.launch(WriteBuffersArgs {
                elements,
                element_starts: element_starts.ptr(),
                buffer_starts: buffer_starts.ptr(),
                heap: heap.ptr_mut(),
                buffers: buffers.values().ptr_mut(),
            })?;
        }
        Ok(buffers)
    }
}

/// Floats without nulls, as the integers of their bits.
fn bits(floats: &Column) -> Column {
    let is_wide = floats.data_type() == DataType::Float64;
    let integers = if is_wide { DataType::Int64 } else { DataType::Int32 };
    Column::new(integers, floats.values().clone(), None)
}
