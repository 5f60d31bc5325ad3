//! The task thread's side of a scan.

use std::collections::VecDeque;
use std::sync::Arc;

use ferro_column::Batch;
use ferro_device::{Error, Result, Stream};
use ferro_plan::{CsvScan, DataType, FileSplit, Scalar};

use super::CsvRows;
use super::ahead::{ReadAhead, Reading, Task};
use super::parser::Parser;
use super::text::Text;
use crate::RemoteFiles;

pub enum CsvScanned {
    /// A file's header, as the scan's slot takes it.
    Header(Batch),
    Rows(Box<CsvRows>),
    /// Spark's own reader must supply the rest of a split, or raise its error.
    ForSpark {
        split: usize,
        start: u64,
        length: u64,
        reason: String,
    },
}

enum Loaded {
    Text { split: usize, text: Text },
    Other(CsvScanned),
}

/// Reads splits in order.
pub struct CsvReader {
    stream: Stream,
    task: Arc<Task>,
    ahead: ReadAhead,
    parser: Parser,
    partition_types: Vec<DataType>,
    loaded: VecDeque<Loaded>,
    /// For each split, how many lines have been loaded.
    line_counts: Vec<usize>,
    failed: bool,
}

impl CsvReader {
    pub fn new(
        stream: &Stream,
        scan: &CsvScan,
        splits: Vec<FileSplit>,
        remote: Option<Arc<dyn RemoteFiles>>,
    ) -> Result<Self> {
        if splits.iter().any(|split| split.partition_values.len() != scan.partition_types.len()) {
            return Err(Error::Invalid("a split's partition values do not match the scan".into()));
        }
        let (device, line_counts) = (Arc::clone(stream.device()), vec![0; splits.len()]);
        let task = Arc::new(Task { device, format: scan.format.clone(), splits, remote });
        Ok(Self {
            stream: stream.clone(),
            ahead: ReadAhead::new(Arc::clone(&task)),
            task,
            parser: Parser::new(stream, scan)?,
            partition_types: scan.partition_types.clone(),
            loaded: VecDeque::new(),
            line_counts,
            failed: false,
        })
    }

    /// Fails only if the device does or memory runs out, and then for good, since rows were lost.
    pub fn next(&mut self, max_rows: usize) -> Result<Option<CsvScanned>> {
        if self.failed {
            return Err(Error::Invalid("a CSV scan cannot go on after an error".into()));
        }
        self.advance(max_rows).inspect_err(|_| self.failed = true)
    }

    fn advance(&mut self, max_rows: usize) -> Result<Option<CsvScanned>> {
        loop {
            match self.loaded.pop_front() {
                Some(Loaded::Other(scanned)) => return Ok(Some(scanned)),
                Some(Loaded::Text { split, mut text }) => {
                    // Equal shares, so that no batch is tiny.
                    let first = text.take(text.lines().div_ceil(text.lines().div_ceil(max_rows)));
                    if text.lines() > 0 {
                        self.loaded.push_front(Loaded::Text { split, text });
                    }
                    return self.parse(split, first).map(Some);
                }
                None => match self.ahead.next_if(|_| true) {
                    Some(first) => self.load(first)?,
                    None => return Ok(None),
                },
            }
        }
    }

    fn parse(&self, split: usize, text: Text) -> Result<CsvScanned> {
        let parsed = self.parser.parse(&self.stream, &text)?;
        let values = self.task.splits[split].partition_values.iter().cloned();
        let partition = self.partition_types.iter().copied().zip(values).collect();
        Ok(CsvScanned::Rows(Box::new(CsvRows::new(&self.stream, split, text, parsed, partition))))
    }

    /// Makes a text of `first` and the pieces of its split that follow it.
    fn load(&mut self, first: Reading) -> Result<()> {
        let (split, end) = (first.split, first.range.start + self.task.text_bytes());
        let (mut next, mut pieces, mut refused) = (Some(first), Vec::new(), None);
        while let Some(Reading { range, piece, .. }) = next {
            match piece.wait() {
                Ok(piece) => pieces.push(piece),
                Err(cause) => {
                    refused = Some(self.hand_over(split, range.start, &cause));
                    break;
                }
            }
            next = self.ahead.next_if(|next| next.split == split && next.range.end <= end);
        }
        if let Some(header) = pieces.first_mut().and_then(|piece| piece.header.take()) {
            let row = vec![Scalar::Int(split as i128), Scalar::Int(-1), Scalar::Bytes(header)];
            let types = [DataType::Int32, DataType::Int64, DataType::Binary];
            let header = Batch::from_rows(&self.stream, &types, &[row])?;
            self.loaded.push_back(Loaded::Other(CsvScanned::Header(header)));
        }
        let line_end = self.task.format.line_end;
        let text = Text::upload(&self.stream, pieces, line_end, self.line_counts[split])?;
        self.line_counts[split] += text.lines();
        self.loaded.extend((text.lines() > 0).then_some(Loaded::Text { split, text }));
        self.loaded.extend(refused.map(Loaded::Other));
        Ok(())
    }

    fn hand_over(&mut self, split: usize, start: u64, cause: &std::io::Error) -> CsvScanned {
        self.ahead.abandon(split);
        let whole = &self.task.splits[split];
        let (length, reason) =
            (whole.length - (start - whole.start), format!("{}: {cause}", whole.path));
        CsvScanned::ForSpark { split, start, length, reason }
    }
}
