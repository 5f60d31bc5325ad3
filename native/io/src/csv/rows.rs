//! The rows of some lines, into which Spark's answers for the odd ones are merged.

use ferro_column::{Batch, Column};
use ferro_device::{Error, Result, Stream};
use ferro_plan::{DataType, Scalar};

use super::kernels::PlaceRows;
use super::parser::Parsed;
use super::text::Text;

pub struct CsvRows {
    stream: Stream,
    split: usize,
    text: Text,
    parsed: Parsed,
    /// How many of the odd lines have their answers.
    settled: usize,
    partition: Vec<(DataType, Scalar)>,
}

impl CsvRows {
    pub(super) fn new(
        stream: &Stream,
        split: usize,
        text: Text,
        parsed: Parsed,
        partition: Vec<(DataType, Scalar)>,
    ) -> Self {
        Self { stream: stream.clone(), split, text, parsed, settled: 0, partition }
    }

    /// How many odd lines have no answer yet.
    pub fn unsettled(&self) -> usize {
        self.parsed.odd.as_ref().map_or(0, |odd| odd.len() - self.settled)
    }

    /// The odd lines, as the scan's slot takes them.
    pub fn questions(&self) -> Result<Option<Batch>> {
        let Some(odd) = &self.parsed.odd else { return Ok(None) };
        let split = Scalar::Int(self.split as i128);
        let split = Column::repeat(&self.stream, DataType::Int32, &split, odd.len())?;
        let lines = self.text.describe(&self.stream, odd)?;
        Ok(Some(Batch::new(odd.len(), vec![split]).with_columns(lines.into_columns())))
    }

    pub fn answer_types(&self) -> Vec<DataType> {
        [DataType::Boolean].into_iter().chain(self.parsed.rows.types()).collect()
    }

    /// Takes the answers for the next odd lines.
    pub fn settle(&mut self, answers: &Batch) -> Result<()> {
        let fits = answers.rows() <= self.unsettled() && answers.types() == self.answer_types();
        let Parsed { rows, is_kept, odd, .. } = &mut self.parsed;
        let Some(odd) = odd.as_ref().filter(|_| fits) else {
            return Err(Error::Invalid("Spark's rows do not match the lines it was given".into()));
        };
        let lines = odd.slice(self.settled..self.settled + answers.rows());
        let outputs: Vec<_> =
            [&*is_kept].into_iter().chain(rows.columns()).map(Column::out).collect();
        let (from, to) = (answers.table(&self.stream)?, self.stream.upload(&outputs)?);
        let count = lines.len() as i32;
        // SAFETY: the types agree, each index is a row of the outputs, and nothing reads those yet.
        unsafe {
            self.stream.launch(PlaceRows {
                from: from.view(),
                to: to.ptr(),
                lines: lines.ptr(),
                count,
            })?
        };
        let with_heaps = |(own, answer): (&Column, &Column)| {
            own.clone().with_heaps(own.heaps().iter().chain(answer.heaps()))
        };
        let columns = rows.columns().iter().zip(&answers.columns()[1..]).map(with_heaps);
        *rows = Batch::new(rows.rows(), columns.collect());
        self.settled += answers.rows();
        Ok(())
    }

    /// The rows that are kept, up to the first line that has no answer, with partition columns.
    pub fn finish(self) -> Result<Batch> {
        let (stream, Parsed { rows, is_kept, dropped, odd }) = (&self.stream, &self.parsed);
        let lines = match odd {
            Some(odd) if self.unsettled() > 0 => {
                stream.read::<i32>(odd.buffer(), self.settled)? as usize
            }
            _ => rows.rows(),
        };
        let kept = if *dropped == 0 && odd.is_none() {
            rows.clone()
        } else {
            rows.slice(0..lines).filter(stream, &is_kept.slice(0..lines))?
        };
        let constant = |(data_type, value): &(DataType, Scalar)| {
            Column::repeat(stream, *data_type, value, kept.rows())
        };
        let partition: Vec<_> = self.partition.iter().map(constant).collect::<Result<_>>()?;
        Ok(kept.with_columns(partition))
    }
}
