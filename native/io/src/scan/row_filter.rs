//! Dropping rows while they are decoded.

use ferro_column::{Batch, Indices};
use ferro_device::{Result, Stream};

/// Picks the rows that a query wants from a few of the scan's columns. The others are decoded
/// afterwards, and only in the pages that hold such a row.
pub trait RowFilter {
    /// The columns that [`Self::select`] looks at, by their positions in the scan's output.
    fn columns(&self) -> Vec<usize>;

    /// `tested` has just those columns. `None` keeps every row.
    fn select(&mut self, stream: &Stream, tested: &Batch) -> Result<Option<Indices>>;

    /// The columns to give out, if not all.
    fn output(&self) -> Option<&[usize]>;

    /// The same for rows that are decoded already.
    fn apply(&mut self, stream: &Stream, rows: &Batch) -> Result<Batch> {
        let kept = self.select(stream, &rows.project(self.columns()))?;
        self.gather(stream, rows, kept.as_ref())
    }

    fn gather(&self, stream: &Stream, rows: &Batch, kept: Option<&Indices>) -> Result<Batch> {
        let rows = self.output().map_or(rows.clone(), |output| rows.project(output.to_vec()));
        kept.map_or(Ok(rows.clone()), |kept| rows.gather(stream, kept))
    }
}

pub struct AllRows;

impl RowFilter for AllRows {
    fn columns(&self) -> Vec<usize> {
        Vec::new()
    }

    fn select(&mut self, _: &Stream, _: &Batch) -> Result<Option<Indices>> {
        Ok(None)
    }

    fn output(&self) -> Option<&[usize]> {
        None
    }
}
