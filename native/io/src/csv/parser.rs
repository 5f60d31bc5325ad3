//! A scan's format on the device, and the launch that parses lines by it.

use std::ptr::{null, null_mut};

use ferro_column::{Batch, Column, Indices};
use ferro_device::abi::{Bytes, ColumnOut, Storage};
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::{CsvColumn, CsvContent, CsvFormat, CsvMode, CsvScan, DataType, TimeFormat};

use crate::lines::kernels::{
    Dialect, FieldType, OnMalformed, ParseLines, Tally, TimeSyntax, WantedField,
};
use crate::lines::{Text, view};

const NO_BYTES: Bytes = Bytes { data: null(), size: 0 };
const NO_COLUMN: ColumnOut =
    ColumnOut { values: null_mut(), valid: null_mut(), storage: Storage::Bytes };

pub struct Parser {
    dialect: Dialect,
    /// Each column's type and, unless it is the corrupt record, its field without an output.
    columns: Vec<(DataType, Option<WantedField>)>,
    /// Strings may be views of this.
    empty_value: Buffer,
    _constants: Constants,
}

/// A row for each line.
pub struct Parsed {
    pub rows: Batch,
    pub is_kept: Column,
    pub dropped: usize,
    pub odd: Option<Indices>,
}

impl Parser {
    pub fn new(stream: &Stream, scan: &CsvScan) -> Result<Self> {
        let mut constants = Constants { stream: stream.clone(), buffers: Vec::new() };
        let empty_value = stream.upload(scan.format.empty_value.as_bytes())?;
        let dialect = constants.dialect(&scan.format, view(&empty_value))?;
        let column = |column: &CsvColumn| Ok((column.data_type, constants.field(column)?));
        let columns: Vec<_> = scan.columns.iter().map(column).collect::<Result<_>>()?;
        let fields = || columns.iter().filter_map(|(_, field)| *field);
        if !fields().is_sorted_by(|a, b| a.index < b.index) || columns.len() > fields().count() + 1
        {
            return Err(Error::Internal("a CSV scan's columns repeat or are out of order".into()));
        }
        Ok(Self { dialect, columns, empty_value, _constants: constants })
    }

    /// Waits for the number of lines that are dropped or odd.
    pub fn parse(&self, stream: &Stream, text: &Text) -> Result<Parsed> {
        let lines = text.lines();
        let (mut columns, mut wanted, mut corrupt_record) = (Vec::new(), Vec::new(), NO_COLUMN);
        for &(data_type, field) in &self.columns {
            let column = Column::alloc(stream, data_type, lines, true)?;
            match field {
                Some(field) => wanted.push(WantedField { out: column.out(), ..field }),
                None => corrupt_record = column.out(),
            }
            let heaps = [&text.bytes, &self.empty_value].into_iter();
            columns.push(
                column.with_heaps(heaps.filter(|heap| data_type.is_bytes() && !heap.is_empty())),
            );
        }
        let flags = || Column::alloc(stream, DataType::Boolean, lines, false);
        let (is_kept, is_odd, tally) = (flags()?, flags()?, stream.filled::<Tally>(1, 0)?);
        let table = stream.upload(&wanted)?;
        // SAFETY: each line has its end, and a row in every output, whose storage suits its field.
        // A line's bytes change only here, and nothing has a view of them yet.
        unsafe {
            stream.launch(ParseLines {
                dialect: self.dialect,
                text: text.bytes.ptr_mut(),
                starts: text.starts.ptr(),
                count: lines as i32,
                wanted: table.ptr(),
                wanted_count: wanted.len() as i32,
                corrupt_record,
                is_kept: is_kept.values().ptr_mut(),
                is_odd: is_odd.values().ptr_mut(),
                tally: tally.ptr_mut(),
            })?;
        }
        let [dropped, odd] = stream.read::<[i32; 2]>(&tally, 0)?;
        let odd = (odd > 0).then(|| Indices::select(stream, &is_odd)).transpose()?;
        Ok(Parsed { rows: Batch::new(lines, columns), is_kept, dropped: dropped as usize, odd })
    }
}

/// What the dialect and the fields point into.
struct Constants {
    stream: Stream,
    buffers: Vec<Buffer>,
}

impl Constants {
    fn add(&mut self, bytes: impl AsRef<[u8]>) -> Result<Bytes> {
        let buffer = self.stream.upload(bytes.as_ref())?;
        let bytes = view(&buffer);
        self.buffers.push(buffer);
        Ok(bytes)
    }

    fn dialect(&mut self, format: &CsvFormat, empty_value: Bytes) -> Result<Dialect> {
        let limit = |value: u32| i32::try_from(value).unwrap_or(i32::MAX);
        Ok(Dialect {
            null_value: self.add(&format.null_value)?,
            empty_value,
            nan: self.add(&format.nan)?,
            positive_infinity: self.add(&format.positive_infinity)?,
            negative_infinity: self.add(&format.negative_infinity)?,
            utc_names: self.add(&format.utc_names)?,
            fields: format.fields.map_or(-1, limit),
            max_fields: limit(format.max_fields),
            max_line_bytes: limit(format.max_line_bytes),
            line_end: format.line_end.into(),
            separator: format.separator,
            quote: format.quote.unwrap_or(0),
            escape: format.escape.unwrap_or(0),
            comment: format.comment.unwrap_or(0),
            is_multi_line: format.is_multi_line,
            trims_leading: format.trims_leading,
            trims_trailing: format.trims_trailing,
            empty_is_null: format.empty_value == format.null_value,
            on_malformed: match format.on_malformed {
                CsvMode::Keep => OnMalformed::Keep,
                CsvMode::Drop => OnMalformed::Drop,
                CsvMode::Fail => OnMalformed::Fail,
            },
        })
    }

    fn field(&mut self, column: &CsvColumn) -> Result<Option<WantedField>> {
        use CsvContent::{BySpark, CorruptRecord, Plain, Time};
        use DataType::*;
        let (index, kind) = match (&column.content, column.data_type) {
            (CorruptRecord, String) => return Ok(None),
            (&Plain(field), String) => (field, FieldType::Text),
            (&Plain(field), Binary) => (field, FieldType::Binary),
            (&Plain(field), Boolean) => (field, FieldType::Boolean),
            (&Plain(field), Int8 | Int16 | Int32 | Int64) => (field, FieldType::Integer),
            (&Plain(field), Float32 | Float64) => (field, FieldType::Float),
            (&Plain(field), Decimal { .. }) => (field, FieldType::Decimal),
            (&Time { field, .. }, Date) => (field, FieldType::Date),
            (&Time { field, .. }, Timestamp) => (field, FieldType::Timestamp),
            (&Time { field, .. }, TimestampNtz) => (field, FieldType::TimestampNtz),
            (&BySpark(field), _) => (field, FieldType::BySpark),
            (_, other) => {
                return Err(Error::Internal(format!("a CSV scan cannot read {other:?} that way")));
            }
        };
        let (precision, scale) = match column.data_type {
            Decimal { precision, scale } => (precision, scale),
            _ => (0, 0),
        };
        let time =
            self.time(if let Time { format, .. } = &column.content { Some(format) } else { None })?;
        Ok(Some(WantedField { time, out: NO_COLUMN, index: index as i32, kind, precision, scale }))
    }

    fn time(&mut self, format: Option<&TimeFormat>) -> Result<TimeSyntax> {
        let pattern = format.and_then(|format| format.pattern.as_ref());
        Ok(TimeSyntax {
            pattern: pattern.map_or(Ok(NO_BYTES), |pattern| self.add(pattern))?,
            zone: format.map_or(Ok(NO_BYTES), |format| self.add(&format.zone))?,
            has_pattern: pattern.is_some(),
            tries_cast: format.is_some_and(|format| format.tries_cast),
            may_raise: format.is_some_and(|format| format.may_raise),
        })
    }
}
