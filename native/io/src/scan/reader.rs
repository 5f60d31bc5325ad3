//! The task's side of a scan.

use std::sync::Arc;

use ferro_column::Batch;
use ferro_device::{Error, Result};
use ferro_plan::DataType;

use super::ahead::{Position, ReadAhead};
use super::format::FileFormat;
use super::row_filter::RowFilter;
use super::splits::Splits;
use crate::fetch::Files;

/// What a format does on the device.
pub trait Decoder: 'static {
    type Format: FileFormat;

    fn format(&self) -> Arc<Self::Format>;

    /// Takes the next few units, and hands over any that turn out unreadable.
    fn load(
        &mut self,
        ahead: &mut ReadAhead<Self::Format>,
        filter: &mut dyn RowFilter,
    ) -> Result<()>;

    /// What comes next of the units that were taken.
    fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>>;
}

pub enum Scanned {
    /// What the filter kept of `read` rows.
    Rows { kept: Batch, read: usize },
    /// A file's header for Spark to check, as the scan's slot takes it.
    Header(Batch),
    /// Rows that the filter has not seen.
    Records(Box<dyn OddRecords>),
    /// Spark's own reader must supply the rest of a split, or raise its error. Of the units that the
    /// query wants, `start..start + length` selects exactly those not yet returned.
    ForSpark { split: usize, start: u64, length: u64, reason: String },
}

/// The rows of some records of text. A record whose meaning is not certain is *odd*, and Spark's
/// parser supplies its row.
pub trait OddRecords {
    /// The odd records, as the scan's slot takes them.
    fn questions(&self) -> Result<Option<Batch>>;

    fn answer_types(&self) -> Vec<DataType>;

    /// Takes the answers for the next odd records.
    fn settle(&mut self, answers: &Batch) -> Result<()>;

    /// How many odd records have no answer yet.
    fn unsettled(&self) -> usize;

    /// The rows up to the first record that has no answer, with partition columns.
    fn finish(self: Box<Self>) -> Result<Batch>;
}

type Step = dyn FnMut(&mut dyn RowFilter) -> Result<Option<Scanned>>;

/// Reads splits in order.
pub struct FileReader {
    files: Files,
    /// Dropped at an error, since rows were lost.
    step: Option<Box<Step>>,
}

impl FileReader {
    pub(crate) fn new(splits: Splits, mut decoder: impl Decoder) -> Self {
        let files = splits.files.clone();
        let mut ahead = ReadAhead::new(splits, decoder.format());
        let step = move |filter: &mut dyn RowFilter| advance(&mut decoder, &mut ahead, filter);
        Self { files, step: Some(Box::new(step)) }
    }

    /// Fails only if the device does, memory runs out or the task is killed.
    pub fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        let Some(step) = &mut self.step else {
            return Err(Error::Internal("a scan cannot go on after an error".into()));
        };
        step(filter).inspect_err(|_| self.step = None)
    }

    pub fn bytes_read(&self) -> u64 {
        self.files.bytes_read()
    }
}

fn advance<D: Decoder>(
    decoder: &mut D,
    ahead: &mut ReadAhead<D::Format>,
    filter: &mut dyn RowFilter,
) -> Result<Option<Scanned>> {
    loop {
        if let Some(scanned) = decoder.next(filter)? {
            return Ok(Some(scanned));
        }
        if let Some((Position { split, resume }, reason)) = ahead.next_for_spark() {
            let whole = &ahead.splits.list[split];
            let length = whole.length - (resume - whole.start);
            return Ok(Some(Scanned::ForSpark { split, start: resume, length, reason }));
        }
        if ahead.is_finished() {
            return Ok(None);
        }
        decoder.load(ahead, filter)?;
    }
}
