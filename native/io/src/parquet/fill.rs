//! Columns that a file lacks, and that are not null for that.

use std::ops::Range;
use std::sync::Arc;

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, Field, FileSplit, Fill, Scalar};

use crate::fetch::OpenFile;
use crate::refusal::{Readable, damaged_unless};

/// The rows that a split's marks name. Clones are the same rows.
#[derive(Clone, Default)]
pub struct MarkedRows {
    places: Arc<[i64]>,
    inverted: bool,
}

impl MarkedRows {
    pub fn load(file: &OpenFile, split: &FileSplit) -> Readable<Self> {
        let Some(marks) = &split.marks else { return Ok(Self::default()) };
        let places = file.marked_rows(&marks.name)?;
        damaged_unless(places.is_sorted_by(|a, b| a < b), "its deleted rows are out of order")?;
        Ok(Self { places: places.into(), inverted: marks.inverted })
    }

    fn column(&self, stream: &Stream, rows: &Range<usize>) -> Result<Column> {
        let before = |row: usize| self.places.partition_point(|&place| place < row as i64);
        let named = &self.places[before(rows.start)..before(rows.end)];
        let named: Vec<_> = named.iter().map(|&place| place as usize - rows.start).collect();
        let all = |value: bool, count| {
            Column::repeat(stream, DataType::Int8, &Scalar::Int(value.into()), count)
        };
        let others = all(self.inverted, rows.len())?;
        if named.is_empty() {
            return Ok(others);
        }
        others.replace(
            stream,
            &Indices::upload(stream, &named, rows.len())?,
            &all(!self.inverted, named.len())?,
        )
    }
}

/// `field` for some stretches of files, end to end. `None` if it is just null.
pub fn column(
    stream: &Stream,
    field: &Field,
    stretches: &[(Range<usize>, &MarkedRows)],
) -> Result<Option<Column>> {
    let joined = |make: &dyn Fn(&Range<usize>, &MarkedRows) -> Result<Column>| {
        let part = |(rows, marked): &(Range<usize>, &MarkedRows)| {
            Ok(Batch::new(rows.len(), vec![make(rows, marked)?]))
        };
        let parts = stretches.iter().map(part).collect::<Result<Vec<_>>>()?;
        Ok(Batch::concat(stream, &parts)?.into_columns().pop())
    };
    match &field.fill {
        Fill::Default(value) => {
            let rows = stretches.iter().map(|(rows, _)| rows.len()).sum();
            Column::repeat(stream, field.data_type, value, rows).map(Some)
        }
        Fill::RowIndex => joined(&|rows, _| {
            Column::sequence(stream, DataType::Int64, rows.start as i64, 1, rows.len())
        }),
        Fill::Marks => joined(&|rows, marked| marked.column(stream, rows)),
        Fill::Null | Fill::Unknown => Ok(None),
    }
}
