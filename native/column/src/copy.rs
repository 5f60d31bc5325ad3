//! Gathering and concatenating. Each takes one launch, however many columns there are.

use std::ops::Range;

use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{CopyColumnsArgs, CopyJob, GatherArgs, ScatterArgs, SequenceArgs};
use crate::{Batch, Column, MAX_ROWS};

/// Row numbers, as `i32`s, in a batch of known length.
#[derive(Clone)]
pub struct Indices {
    buffer: Buffer,
    source_rows: usize,
    has_nulls: bool,
}

impl Indices {
    /// # Safety
    /// Once the stream's work so far has run, each index must lie in `0..source_rows`.
    pub unsafe fn new(buffer: Buffer, source_rows: usize) -> Self {
        Self { buffer, source_rows, has_nulls: false }
    }

    /// # Safety
    /// As for [`Self::new`], but an index may also be -1, which stands for a row of nulls.
    pub unsafe fn with_nulls(buffer: Buffer, source_rows: usize) -> Self {
        Self { buffer, source_rows, has_nulls: true }
    }

    pub fn upload(stream: &Stream, rows: &[usize], source_rows: usize) -> Result<Self> {
        assert!(rows.iter().all(|&row| row < source_rows));
        let rows: Vec<_> = rows.iter().map(|&row| row as i32).collect();
        Ok(Self { buffer: stream.upload(&rows)?, source_rows, has_nulls: false })
    }

    /// Every `step`th row of `source_rows`, from the first.
    pub fn every(stream: &Stream, step: usize, source_rows: usize) -> Result<Self> {
        let rows = source_rows.div_ceil(step);
        let column = Column::sequence(stream, DataType::Int32, 0, step as i64, rows)?;
        Ok(Self { buffer: column.values().clone(), source_rows, has_nulls: false })
    }

    pub fn len(&self) -> usize {
        self.buffer.len() / size_of::<i32>()
    }

    pub fn is_empty(&self) -> bool {
        self.buffer.is_empty()
    }

    pub fn ptr(&self) -> *const i32 {
        self.buffer.ptr()
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let bytes = range.start * size_of::<i32>()..range.end * size_of::<i32>();
        Self { buffer: self.buffer.slice(bytes), ..*self }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn source_rows(&self) -> usize {
        self.source_rows
    }

    /// The same rows, of a batch that has more after them.
    pub fn among(self, source_rows: usize) -> Self {
        assert!(source_rows >= self.source_rows);
        Self { source_rows, ..self }
    }

    /// # Safety
    /// No index may be -1.
    pub unsafe fn without_nulls(self) -> Self {
        Self { has_nulls: false, ..self }
    }

    /// The indices at the positions that `picks` names.
    pub fn gather(&self, stream: &Stream, picks: &Indices) -> Result<Self> {
        assert!(!picks.has_nulls);
        let column = Column::new(DataType::Int32, self.buffer.clone(), None);
        Ok(Self { buffer: column.gather(stream, picks)?.values().clone(), ..*self })
    }
}

impl Column {
    /// `first`, `first + step` and so on, as `Int32` or `Int64`.
    pub fn sequence(
        stream: &Stream,
        data_type: DataType,
        first: i64,
        step: i64,
        rows: usize,
    ) -> Result<Self> {
        assert!(matches!(data_type, DataType::Int32 | DataType::Int64));
        let column = Self::alloc(stream, data_type, rows, false)?;
        // SAFETY: the column has `rows` values of a storage that the kernel knows.
        unsafe {
            stream.launch(SequenceArgs { to: column.out(), rows: rows as i64, first, step })?
        };
        Ok(column)
    }

    pub fn gather(&self, stream: &Stream, indices: &Indices) -> Result<Self> {
        let batch = Batch::new(self.rows(), vec![self.clone()]);
        Ok(batch.gather(stream, indices)?.into_columns().remove(0))
    }

    /// A copy in which these rows have other values. What they had is not read, and may be unwritten.
    pub fn replace(&self, stream: &Stream, rows: &Indices, values: &Column) -> Result<Self> {
        assert!(!rows.has_nulls && (rows.source_rows, rows.len()) == (self.rows(), values.rows()));
        if rows.is_empty() {
            return Ok(self.clone());
        }
        let nullable = self.valid().or(values.valid()).is_some();
        let to = Self::alloc(stream, self.data_type(), self.rows(), nullable)?;
        let job = stream.upload(&[CopyJob { rows: rows.len() as i64, ..copy_job(values, &to) }])?;
        // SAFETY: `to` has the rows of `self`, which the indices are among, and each has a value.
        unsafe {
            copy_columns(stream, &[copy_job(self, &to)])?;
            let (jobs, indices) = (job.ptr(), rows.ptr());
            stream.launch(ScatterArgs { jobs, count: 1, indices, rows: rows.len() as i64 })?;
        }
        Ok(to.with_heaps(self.heaps().iter().chain(values.heaps())))
    }
}

impl Batch {
    pub fn gather(&self, stream: &Stream, indices: &Indices) -> Result<Self> {
        assert_eq!(indices.source_rows, self.rows());
        let rows = indices.len();
        let (mut columns, mut jobs) = (Vec::new(), Vec::new());
        for from in self.columns() {
            let nullable = indices.has_nulls || from.valid().is_some();
            let to = Column::alloc(stream, from.data_type(), rows, nullable)?.with_heaps_of(from);
            jobs.push(copy_job(from, &to));
            columns.push(to);
        }
        if rows > 0 && !jobs.is_empty() {
            let (count, jobs) = (jobs.len() as i32, stream.upload(&jobs)?);
            let args =
                GatherArgs { jobs: jobs.ptr(), count, indices: indices.ptr(), rows: rows as i64 };
            // SAFETY: each `to` has a row for each index, and the indices are rows of this batch.
            unsafe { stream.launch(args)? };
        }
        Ok(Self::new(rows, columns))
    }

    /// Joins one or more batches of the same types, end to end.
    pub fn concat(stream: &Stream, batches: &[Batch]) -> Result<Self> {
        if let [only] = batches {
            return Ok(only.clone());
        }
        let rows = batches.iter().map(Batch::rows).sum();
        if rows > MAX_ROWS {
            return Err(Error::Limit(format!(
                "one task cannot hold {rows} rows at once, only {MAX_ROWS}"
            )));
        }
        let (mut columns, mut jobs) = (Vec::new(), Vec::new());
        for (index, data_type) in batches[0].types().into_iter().enumerate() {
            let parts = || batches.iter().map(|batch| batch.column(index));
            let nullable = parts().any(|part| part.valid().is_some());
            let to = Column::alloc(stream, data_type, rows, nullable)?;
            let mut start = 0;
            for part in parts() {
                jobs.push(copy_job(part, &to.slice(start..start + part.rows())));
                start += part.rows();
            }
            columns.push(to.with_heaps(parts().flat_map(Column::heaps)));
        }
        // SAFETY: each job copies a part to a slice of its length, and both outlive this call.
        unsafe { copy_columns(stream, &jobs)? };
        Ok(Self::new(rows, columns))
    }
}

pub(crate) fn copy_job(from: &Column, to: &Column) -> CopyJob {
    let job = CopyJob { from: from.view(), to: to.out(), rows: to.rows() as i64 };
    assert_eq!(job.from.storage, job.to.storage);
    job
}

/// # Safety
/// Each job's columns must be alive, and of equal length.
pub(crate) unsafe fn copy_columns(stream: &Stream, jobs: &[CopyJob]) -> Result<()> {
    let Some(most_rows) = jobs.iter().map(|job| job.rows).max() else { return Ok(()) };
    let (count, jobs) = (jobs.len() as i32, stream.upload(jobs)?);
    // SAFETY: the caller vouches for the jobs.
    unsafe { stream.launch(CopyColumnsArgs { jobs: jobs.ptr(), count, most_rows }) }
}
