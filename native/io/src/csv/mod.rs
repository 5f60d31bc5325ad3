//! The CSV scan. The [`parser`] makes lines into [`rows`] on the device. A line whose meaning is not
//! certain is *odd*, and Spark's parser supplies its row.

mod parser;
mod rows;

use ferro_device::{Result, Stream};
use ferro_plan::{CsvFormat, CsvScan, DataType};

use crate::lines::{LineDecoder, LineParser, Lines, Preamble, Text};
use crate::scan::{Decoder, RowFilter, Scanned, Splits};

pub fn decoder(stream: &Stream, scan: &CsvScan) -> Result<impl Decoder> {
    let CsvFormat { line_end, has_header, comment, .. } = scan.format;
    let lines = Lines { line_end, preamble: Some(Preamble { has_header, comment }) };
    let types = scan.columns.iter().map(|column| column.data_type).collect();
    Ok(LineDecoder::new(lines, Records { parser: parser::Parser::new(stream, scan)?, types }))
}

struct Records {
    parser: parser::Parser,
    types: Vec<DataType>,
}

impl LineParser for Records {
    fn types(&self) -> &[DataType] {
        &self.types
    }

    fn parse(
        &self,
        splits: &Splits,
        split: usize,
        text: Text,
        _: &mut dyn RowFilter,
    ) -> Result<Scanned> {
        let parsed = self.parser.parse(&splits.stream, &text)?;
        Ok(Scanned::Records(Box::new(rows::CsvRows::new(splits, split, text, parsed))))
    }
}
