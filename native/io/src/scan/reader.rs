//! The task's side of a scan.

use std::sync::Arc;

use ferro_column::Batch;
use ferro_device::{Device, Error, Result};
use ferro_plan::{DataType, FileSplit};

use super::ahead::{GUESSED_ROW_BYTES, Position, ReadAhead};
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

    /// Takes the next whole lines of a compressed split.
    fn load_text(&mut self, _splits: &Splits, _split: usize, _text: Vec<u8>) -> Result<()> {
        Err(Error::Internal("only a file of lines can be compressed as a whole".into()))
    }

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
    /// About so many more bytes of a compressed split must go to [`FileReader::supply`].
    WantsText { split: FileSplit, bytes: usize },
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

/// Reads splits in order.
pub struct FileReader {
    files: Files,
    /// Dropped at an error, since rows were lost.
    steps: Option<Box<dyn Steps>>,
}

impl FileReader {
    pub(crate) fn new(splits: Splits, decoder: impl Decoder) -> Self {
        let (files, ahead) = (splits.files.clone(), ReadAhead::new(splits, decoder.format()));
        let steps = Decoding { decoder, ahead, compressed: None, given_up: None };
        Self { files, steps: Some(Box::new(steps)) }
    }

    /// Fails only if the device does, memory runs out or the task is killed.
    pub fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        self.next_of(usize::MAX, filter)
    }

    /// The same, for a consumer that may stop after so many rows.
    pub fn next_of(&mut self, rows: usize, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        self.attempt(|steps| steps.next(rows, filter))
    }

    /// Answers [`Scanned::WantsText`] with whole lines, with none if Spark must read the rest, or with
    /// `None` at the split's end.
    pub fn supply(&mut self, text: Option<Vec<u8>>) -> Result<()> {
        self.attempt(|steps| steps.supply(text))
    }

    pub fn bytes_read(&self) -> u64 {
        self.files.bytes_read()
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut dyn Steps) -> Result<T>) -> Result<T> {
        let Some(steps) = &mut self.steps else {
            return Err(Error::Internal("a scan cannot go on after an error".into()));
        };
        step(&mut **steps).inspect_err(|_| self.steps = None)
    }
}

trait Steps {
    fn next(&mut self, rows: usize, filter: &mut dyn RowFilter) -> Result<Option<Scanned>>;

    fn supply(&mut self, text: Option<Vec<u8>>) -> Result<()>;
}

struct Decoding<D: Decoder> {
    decoder: D,
    ahead: ReadAhead<D::Format>,
    /// The compressed split that is being read, and how much text has come of it.
    compressed: Option<(usize, usize)>,
    /// The one whose text has ended early.
    given_up: Option<usize>,
}

impl<D: Decoder> Steps for Decoding<D> {
    fn next(&mut self, rows: usize, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        let Self { decoder, ahead, compressed, given_up } = self;
        loop {
            if let Some(scanned) = decoder.next(filter)? {
                return Ok(Some(scanned));
            }
            if let Some(split) = given_up.take() {
                let FileSplit { start, length, .. } = ahead.splits.list[split];
                let reason = "where one of its records ends is not certain".into();
                return Ok(Some(Scanned::ForSpark { split, start, length, reason }));
            }
            if let Some((split, so_far)) = *compressed {
                let bytes = so_far.max(rows.saturating_mul(GUESSED_ROW_BYTES));
                let bytes = bytes.min(text_bytes(ahead.splits.stream.device()) / 4);
                return Ok(Some(Scanned::WantsText {
                    split: ahead.splits.list[split].clone(),
                    bytes,
                }));
            }
            if let Some((Position { split, resume }, reason)) = ahead.next_for_spark() {
                let whole = &ahead.splits.list[split];
                if whole.is_compressed {
                    *compressed = Some((split, 0));
                    continue;
                }
                let length = whole.length - (resume - whole.start);
                return Ok(Some(Scanned::ForSpark { split, start: resume, length, reason }));
            }
            if ahead.is_finished() {
                return Ok(None);
            }
            ahead.allow(rows);
            decoder.load(ahead, filter)?;
        }
    }

    fn supply(&mut self, text: Option<Vec<u8>>) -> Result<()> {
        let (Some((split, so_far)), Some(text)) = (self.compressed.take(), text) else {
            return Ok(());
        };
        if text.is_empty() {
            self.given_up = Some(split);
            return Ok(());
        }
        self.compressed = Some((split, so_far + text.len()));
        self.decoder.load_text(&self.ahead.splits, split, text)
    }
}

/// How much text a format of lines has on the device at once.
pub fn text_bytes(device: &Device) -> usize {
    device.transfer_bytes().min(device.batch_bytes() / 2)
}
