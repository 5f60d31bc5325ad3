//! Joins pieces into texts on the device, and parses their lines a batch at a time.

use std::collections::HashMap;
use std::sync::Arc;

use ferro_column::Batch;
use ferro_device::{Result, Stream};
use ferro_plan::{CsvScan, DataType, Scalar};

use super::format::{Csv, text_bytes};
use super::parser::Parser;
use super::rows::CsvRows;
use super::text::Text;
use crate::scan::{Decoder, ReadAhead, Reading, RowFilter, Scanned, Splits};

pub struct CsvDecoder {
    format: Arc<Csv>,
    parser: Parser,
    types: Vec<DataType>,
    header: Option<Batch>,
    loaded: Option<Loaded>,
    /// For each split, how many lines have been loaded.
    line_counts: HashMap<usize, usize>,
}

struct Loaded {
    splits: Splits,
    split: usize,
    text: Text,
}

impl CsvDecoder {
    pub fn new(stream: &Stream, scan: &CsvScan) -> Result<Self> {
        let (format, parser) = (Arc::new(Csv(scan.format.clone())), Parser::new(stream, scan)?);
        let types = scan.columns.iter().map(|column| column.data_type).collect();
        Ok(Self { format, parser, types, header: None, loaded: None, line_counts: HashMap::new() })
    }
}

impl Decoder for CsvDecoder {
    type Format = Csv;

    fn format(&self) -> Arc<Csv> {
        Arc::clone(&self.format)
    }

    /// Makes a text of the next piece and those of its split that follow it.
    fn load(&mut self, ahead: &mut ReadAhead<Csv>, _: &mut dyn RowFilter) -> Result<()> {
        let (splits, mut next) = (ahead.splits.clone(), ahead.next_if(|_| true)?);
        let Some(split) = next.as_ref().map(|first| first.position.split) else { return Ok(()) };
        let (stream, mut pieces) = (&splits.stream, Vec::new());
        let mut room = text_bytes(stream.device());
        while let Some(Reading { position, size, mut parts, .. }) = next {
            match parts.pop().flatten().expect("a piece is one part").wait(stream)? {
                Ok(piece) => pieces.push(piece),
                Err(refusal) => ahead.hand_over(position, &refusal),
            }
            room = room.saturating_sub(size.stored);
            next =
                ahead.next_if(|next| next.position.split == split && next.size.stored <= room)?;
        }

        if let Some(header) = pieces.first_mut().and_then(|piece| piece.header.take()) {
            let row = vec![Scalar::Int(split as i128), Scalar::Int(-1), Scalar::Bytes(header)];
            let types = [DataType::Int32, DataType::Int64, DataType::Binary];
            self.header = Some(Batch::from_rows(stream, &types, &[row])?);
        }
        let lines_before = self.line_counts.entry(split).or_default();
        let text = Text::upload(stream, pieces, self.format.0.line_end, *lines_before)?;
        *lines_before += text.lines();
        self.loaded = Some(Loaded { splits, split, text });
        Ok(())
    }

    fn next(&mut self, _: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        if let Some(header) = self.header.take() {
            return Ok(Some(Scanned::Header(header)));
        }
        self.loaded.take_if(|loaded| loaded.text.lines() == 0);
        let Some(Loaded { splits, split, text }) = &mut self.loaded else { return Ok(None) };
        let types = self.types.iter().chain(&*splits.partition_types);
        let most = Batch::ideal_rows(splits.stream.device(), types);
        // Equal shares, so that no batch is tiny.
        let first = text.take(text.lines().div_ceil(text.lines().div_ceil(most)));
        let parsed = self.parser.parse(&splits.stream, &first)?;
        Ok(Some(Scanned::Records(Box::new(CsvRows::new(splits, *split, first, parsed)))))
    }
}
