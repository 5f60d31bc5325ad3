//! The rows of some lines, into which Spark's answers for the odd ones are merged.

use ferro_column::{Batch, Column};
use ferro_device::{Error, Result};
use ferro_plan::{DataType, Scalar};

use super::parser::Parsed;
use crate::lines::Text;
use crate::lines::kernels::PlaceRows;
use crate::scan::{OddRecords, Splits};

pub struct CsvRows {
    splits: Splits,
    split: usize,
    text: Text,
    parsed: Parsed,
    /// How many of the odd lines have their answers.
    settled: usize,
}

impl CsvRows {
    pub fn new(splits: &Splits, split: usize, text: Text, parsed: Parsed) -> Self {
        Self { splits: splits.clone(), split, text, parsed, settled: 0 }
    }
}

impl OddRecords for CsvRows {
    fn unsettled(&self) -> usize {
        self.parsed.odd.as_ref().map_or(0, |odd| odd.len() - self.settled)
    }

    fn questions(&self) -> Result<Option<Batch>> {
        let Some(odd) = &self.parsed.odd else { return Ok(None) };
        let split = Scalar::Int(self.split as i128);
        let split = Column::repeat(&self.splits.stream, DataType::Int32, &split, odd.len())?;
        let lines = self.text.describe(&self.splits.stream, odd)?;
        Ok(Some(Batch::new(odd.len(), vec![split]).with_columns(lines.into_columns())))
    }

    fn answer_types(&self) -> Vec<DataType> {
        [DataType::Boolean].into_iter().chain(self.parsed.rows.types()).collect()
    }

    fn settle(&mut self, answers: &Batch) -> Result<()> {
        let fits = answers.rows() <= self.unsettled() && answers.types() == self.answer_types();
        let Parsed { rows, is_kept, odd, .. } = &mut self.parsed;
        let Some(odd) = odd.as_ref().filter(|_| fits) else {
            return Err(Error::Internal("Spark's rows do not match the lines it was given".into()));
        };
        let lines = odd.slice(self.settled..self.settled + answers.rows());
        let outputs: Vec<_> =
            [&*is_kept].into_iter().chain(rows.columns()).map(Column::out).collect();
        let (from, to) =
            (answers.table(&self.splits.stream)?, self.splits.stream.upload(&outputs)?);
        let count = lines.len() as i32;
        // SAFETY: the types agree, each index is a row of the outputs, and nothing reads those yet.
        unsafe {
            self.splits.stream.launch(PlaceRows {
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

    fn finish(self: Box<Self>) -> Result<Batch> {
        let (stream, Parsed { rows, is_kept, dropped, odd }) = (&self.splits.stream, &self.parsed);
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
        let partition = self.splits.partition_columns(self.split, kept.rows())?;
        Ok(kept.with_columns(partition.into_columns()))
    }
}
