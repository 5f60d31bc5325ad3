//! Joins pieces into texts on the device, and parses their lines a batch at a time.

use std::collections::HashMap;
use std::sync::Arc;

use ferro_column::{Batch, Indices};
use ferro_device::Result;
use ferro_plan::{DataType, Scalar};

use super::format::Lines;
use super::piece::Piece;
use super::text::Text;
use crate::fetch::Staged;
use crate::scan::{Decoder, ReadAhead, Reading, RowFilter, Scanned, Splits, text_bytes};

pub trait LineParser: 'static {
    fn types(&self) -> &[DataType];

    fn parse(
        &self,
        splits: &Splits,
        split: usize,
        text: Text,
        filter: &mut dyn RowFilter,
    ) -> Result<Scanned>;
}

/// Gives each line as it is.
pub struct WholeLines;

impl LineParser for WholeLines {
    fn types(&self) -> &[DataType] {
        &[DataType::Binary]
    }

    fn parse(
        &self,
        splits: &Splits,
        split: usize,
        text: Text,
        filter: &mut dyn RowFilter,
    ) -> Result<Scanned> {
        let (stream, read) = (&splits.stream, text.lines());
        let lines = text.describe(stream, &Indices::every(stream, 1, read)?)?.project([1]);
        let rows = lines.with_columns(splits.partition_columns(split, read)?.into_columns());
        Ok(Scanned::Rows { kept: filter.apply(stream, &rows)?, read })
    }
}

pub struct LineDecoder<P> {
    format: Arc<Lines>,
    parser: P,
    header: Option<Batch>,
    loaded: Option<Loaded>,
    /// For each split that has got past its preamble, how many lines have been loaded.
    line_counts: HashMap<usize, usize>,
}

struct Loaded {
    splits: Splits,
    split: usize,
    text: Text,
}

impl<P> LineDecoder<P> {
    pub fn new(format: Lines, parser: P) -> Self {
        let (header, loaded, line_counts) = Default::default();
        Self { format: Arc::new(format), parser, header, loaded, line_counts }
    }

    fn upload(&mut self, splits: Splits, split: usize, mut pieces: Vec<Piece>) -> Result<()> {
        let stream = &splits.stream;
        if let Some(header) = pieces.first_mut().and_then(|piece| piece.header.take()) {
            let row = vec![Scalar::Int(split as i128), Scalar::Int(-1), Scalar::Bytes(header)];
            let types = [DataType::Int32, DataType::Int64, DataType::Binary];
            self.header = Some(Batch::from_rows(stream, &types, &[row])?);
        }
        let lines_before = self.line_counts.entry(split).or_default();
        let text = Text::upload(stream, pieces, self.format.line_end, *lines_before)?;
        *lines_before += text.lines();
        self.loaded = Some(Loaded { splits, split, text });
        Ok(())
    }
}

impl<P: LineParser> Decoder for LineDecoder<P> {
    type Format = Lines;

    fn format(&self) -> Arc<Lines> {
        Arc::clone(&self.format)
    }

    /// Makes a text of the next piece and those of its split that follow it.
    fn load(&mut self, ahead: &mut ReadAhead<Lines>, _: &mut dyn RowFilter) -> Result<()> {
        let (splits, mut next) = (ahead.splits.clone(), ahead.next_if(|_| true)?);
        let Some(split) = next.as_ref().map(|first| first.position.split) else { return Ok(()) };
        let (mut pieces, mut room) = (Vec::new(), text_bytes(splits.stream.device()));
        while let Some(Reading { position, size, mut parts, .. }) = next {
            match parts.pop().flatten().expect("a piece is one part").wait(&splits.stream)? {
                Ok(piece) => pieces.push(piece),
                Err(refusal) => ahead.hand_over(position, &refusal),
            }
            room = room.saturating_sub(size.stored);
            next =
                ahead.next_if(|next| next.position.split == split && next.size.stored <= room)?;
        }
        self.upload(splits, split, pieces)
    }

    fn load_text(&mut self, splits: &Splits, split: usize, text: Vec<u8>) -> Result<()> {
        let mut piece = Piece { lines: 0..text.len(), bytes: Staged::Pageable(text), header: None };
        if let Some(preamble) = self.format.preamble
            && self.line_counts.get(&split).is_none_or(|&lines| lines == 0)
        {
            let starts_file =
                splits.list[split].start == 0 && !self.line_counts.contains_key(&split);
            if !piece.skip_preamble(preamble, self.format.line_end, starts_file) {
                return Ok(());
            }
        }
        self.upload(splits.clone(), split, vec![piece])
    }

    fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        if let Some(header) = self.header.take() {
            return Ok(Some(Scanned::Header(header)));
        }
        self.loaded.take_if(|loaded| loaded.text.lines() == 0);
        let Some(Loaded { splits, split, text }) = &mut self.loaded else { return Ok(None) };
        let types = self.parser.types().iter().chain(&*splits.partition_types);
        let most = Batch::ideal_rows(splits.stream.device(), types);
        // Equal shares, so that no batch is tiny.
        let first = text.take(text.lines().div_ceil(text.lines().div_ceil(most)));
        self.parser.parse(splits, *split, first, filter).map(Some)
    }
}
