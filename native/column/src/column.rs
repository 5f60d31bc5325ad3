use std::ops::Range;
use std::ptr::{null, null_mut};
use std::rc::Rc;

use ferro_device::abi::{ColumnOut, ColumnView, Storage};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

/// Values of one type. Clones and slices share memory, so a column is not changed once written.
#[derive(Clone)]
pub struct Column {
    data_type: DataType,
    values: Buffer,
    valid: Option<Buffer>,
    heaps: Rc<[Buffer]>,
}

impl Column {
    /// `valid` has a byte for each value. A string column also needs [`Self::with_heaps`].
    pub fn new(data_type: DataType, values: Buffer, valid: Option<Buffer>) -> Self {
        let rows = values.len() / data_type.width();
        assert!(valid.as_ref().is_none_or(|valid| valid.len() == rows));
        Self { data_type, values, valid, heaps: Rc::default() }
    }

    /// A column for a kernel to fill, through [`Self::out`].
    pub fn alloc(
        stream: &Stream,
        data_type: DataType,
        rows: usize,
        nullable: bool,
    ) -> Result<Self> {
        let values = stream.alloc::<u8>(rows * data_type.width())?;
        let valid = nullable.then(|| stream.alloc::<u8>(rows)).transpose()?;
        Ok(Self::new(data_type, values, valid))
    }

    /// Names the buffers that this column's strings point into. Each string that is not empty must
    /// lie wholly within one of them.
    pub fn with_heaps<'a>(self, heaps: impl IntoIterator<Item = &'a Buffer>) -> Self {
        let range = |heap: &Buffer| (heap.ptr::<u8>(), heap.len());
        let mut heaps: Vec<_> = heaps.into_iter().cloned().collect();
        heaps.sort_by_key(range);
        heaps.dedup_by_key(|heap| range(heap));
        Self { heaps: heaps.into(), ..self }
    }

    /// For a column whose strings are copies of `other`'s views.
    pub fn with_heaps_of(self, other: &Column) -> Self {
        Self { heaps: Rc::clone(&other.heaps), ..self }
    }

    /// The same bits as another type of the same storage.
    pub fn with_type(self, data_type: DataType) -> Self {
        assert_eq!(storage(data_type), storage(self.data_type));
        Self { data_type, ..self }
    }

    pub fn data_type(&self) -> DataType {
        self.data_type
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.data_type.width()
    }

    pub fn values(&self) -> &Buffer {
        &self.values
    }

    /// `None` if no row is null.
    pub fn valid(&self) -> Option<&Buffer> {
        self.valid.as_ref()
    }

    pub fn heaps(&self) -> &[Buffer] {
        &self.heaps
    }

    /// The size of values and validity, without heaps.
    pub fn bytes(&self) -> usize {
        self.values.len() + self.valid().map_or(0, Buffer::len)
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let width = self.data_type.width();
        let values = self.values.slice(rows.start * width..rows.end * width);
        Self::new(self.data_type, values, self.valid().map(|valid| valid.slice(rows)))
            .with_heaps_of(self)
    }

    pub fn view(&self) -> ColumnView {
        let valid = self.valid().map_or(null(), Buffer::ptr);
        ColumnView { values: self.values.ptr(), valid, storage: storage(self.data_type) }
    }

    pub fn out(&self) -> ColumnOut {
        let valid = self.valid().map_or(null_mut(), Buffer::ptr_mut);
        ColumnOut { values: self.values.ptr_mut(), valid, storage: storage(self.data_type) }
    }
}

pub fn storage(data_type: DataType) -> Storage {
    match data_type {
        DataType::Float32 => Storage::Float32,
        DataType::Float64 => Storage::Float64,
        DataType::String | DataType::Binary => Storage::Bytes,
        _ => match data_type.width() {
            1 => Storage::Int8,
            2 => Storage::Int16,
            4 => Storage::Int32,
            8 => Storage::Int64,
            _ => Storage::Int128,
        },
    }
}
