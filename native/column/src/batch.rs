use std::ops::Range;

use ferro_device::abi::{Storage, TableView};
use ferro_device::{Buffer, Device, Result, Stream};
use ferro_plan::DataType;

use crate::Column;

/// The most rows in a batch. Row indices are 32-bit, and a hash table has two slots for each row.
pub const MAX_ROWS: usize = 1 << 30;

/// Rows, held as columns. There may be rows but no columns, as for `count(*)`.
#[derive(Clone)]
pub struct Batch {
    rows: usize,
    columns: Vec<Column>,
}

impl Batch {
    pub fn new(rows: usize, columns: Vec<Column>) -> Self {
        assert!(columns.iter().all(|column| column.rows() == rows), "columns differ in length");
        Self { rows, columns }
    }

    pub fn empty(stream: &Stream, types: &[DataType]) -> Result<Self> {
        let columns = types.iter().map(|&data_type| Column::alloc(stream, data_type, 0, false));
        Ok(Self::new(0, columns.collect::<Result<_>>()?))
    }

    /// How many rows of these types make a batch.
    pub fn ideal_rows<'a>(device: &Device, types: impl IntoIterator<Item = &'a DataType>) -> usize {
        let row_bytes: usize = types.into_iter().map(|data_type| data_type.width() + 1).sum();
        (device.batch_bytes() / row_bytes.max(1)).clamp(1, device.batch_rows())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    pub fn types(&self) -> Vec<DataType> {
        self.columns.iter().map(Column::data_type).collect()
    }

    /// Kernels can compare the rows of two batches if these are equal.
    pub fn storages(&self) -> Vec<Storage> {
        self.columns.iter().map(|column| column.view().storage).collect()
    }

    /// The size of values and validity, without heaps.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(Column::bytes).sum()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows);
        Self::new(
            rows.len(),
            self.columns.iter().map(|column| column.slice(rows.clone())).collect(),
        )
    }

    pub fn project(&self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self::new(self.rows, columns.into_iter().map(|index| self.columns[index].clone()).collect())
    }

    /// Just the columns of strings, binaries and nested values.
    pub fn strings(&self) -> Self {
        self.project((0..self.columns.len()).filter(|&at| self.columns[at].data_type().is_bytes()))
    }

    pub fn with_columns(mut self, more: impl IntoIterator<Item = Column>) -> Self {
        self.columns.extend(more);
        Self::new(self.rows, self.columns)
    }

    /// Describes the columns to kernels.
    pub fn table(&self, stream: &Stream) -> Result<Table> {
        let views: Vec<_> = self.columns.iter().map(Column::view).collect();
        Ok(Table { views: stream.upload(&views)?, batch: self.clone() })
    }
}

/// A batch, with its columns' views in device memory.
pub struct Table {
    views: Buffer,
    batch: Batch,
}

impl Table {
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    pub fn view(&self) -> TableView {
        TableView { columns: self.views.ptr(), count: self.batch.columns.len() as i32 }
    }
}
