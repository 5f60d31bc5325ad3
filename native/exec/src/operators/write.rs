//! A Parquet write: deals rows out to files and row groups, and sends the JVM their pages.

use std::collections::VecDeque;
use std::num::NonZero;
use std::ops::Range;
use std::rc::Rc;

use ferro_column::{Batch, Slice};
use ferro_compute::run_starts;
use ferro_device::Stream;
use ferro_io::{EncodedGroup, encode_parquet};
use ferro_plan::{DataType, FileField, ParquetFormat, ParquetWrite, Scalar};

use crate::Result;
use crate::context::Context;
use crate::source::{Operator, Source};

/// The most column chunks that are encoded together, however small they are.
const MAX_CHUNKS: usize = 16 << 10;
/// The encoder's hash tables take this much for each value.
const WORKING_BYTES: usize = 12;

/// A row of partition values.
type Key = Vec<Scalar>;

pub fn open(context: &Rc<Context>, plan: ParquetWrite) -> Result<Source> {
    let ParquetWrite { input, slot, columns, file_rows, format } = plan;
    let input = super::open(context, *input)?;
    let key_types = input.types()[columns.len()..].to_vec();
    let file_rows = file_rows.map_or(usize::MAX, NonZero::get);
    let (file, steps) = Default::default();
    let types = key_types.clone();
    let write = Write { input, slot, columns, key_types, file_rows, format, file, steps };
    Ok(Source::new(context, types, write))
}

struct Write {
    input: Source,
    slot: u32,
    columns: Vec<FileField>,
    key_types: Vec<DataType>,
    file_rows: usize,
    format: ParquetFormat,
    /// The key of the last file in `steps` or before them, and its rows so far.
    file: Option<(Key, usize)>,
    steps: VecDeque<Step>,
}

enum Step {
    NewFile(Key),
    Append(EncodedGroup),
}

impl Operator for Write {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        loop {
            match self.steps.pop_front() {
                Some(Step::NewFile(key)) => {
                    return Ok(Some(Batch::from_rows(&context.stream, &self.key_types, &[key])?));
                }
                Some(Step::Append(group)) => {
                    context.host.check_interrupt()?;
                    group.parts().try_for_each(|part| context.host.send(self.slot, &part?))?;
                }
                None => {
                    let Some(batch) = self.input.next_full()? else { return Ok(None) };
                    self.encode_some(&context.stream, &batch)?;
                }
            }
        }
    }
}

impl Write {
    /// Makes steps of as many of the first rows as memory allows, and puts the others back.
    fn encode_some(&mut self, stream: &Stream, batch: &Batch) -> Result<()> {
        let mut rows = self.affordable_rows(stream, batch)?;
        let (groups, encoded) = loop {
            let encode = || self.encode(stream, &batch.slice(0..rows));
            match if rows == 1 { Some(encode()?) } else { stream.attempt_streaming(encode)? } {
                Some(done) => break done,
                None => rows /= 2,
            }
        };
        let end = groups.last().map_or(0, |group| group.rows.end);
        for (Group { key, rows, rows_before }, encoded) in groups.into_iter().zip(encoded) {
            self.steps.extend((rows_before == 0).then(|| Step::NewFile(key.clone())));
            self.steps.push_back(Step::Append(encoded));
            self.file = Some((key, rows_before + rows.len()));
        }
        if end < batch.rows() {
            self.input.put_back(vec![Slice::store(stream, &batch.slice(end..batch.rows()))?]);
        }
        Ok(())
    }

    /// Divides a batch evenly, so that it does not end in a small row group.
    fn affordable_rows(&self, stream: &Stream, batch: &Batch) -> Result<usize> {
        let device = stream.device();
        let bytes = device.batch_bytes().min(device.staging_bytes() / 2);
        let most = batch.rows_within(stream, bytes.min(self.format.group_bytes.get()))?;
        let most = most.min(1 + 2 * device.batch_bytes() / (WORKING_BYTES * self.columns.len()));
        Ok(batch.rows().div_ceil(batch.rows().div_ceil(most)))
    }

    fn encode(&self, stream: &Stream, batch: &Batch) -> Result<(Vec<Group>, Vec<EncodedGroup>)> {
        let groups = self.groups(stream, batch)?;
        let ranges: Vec<_> = groups.iter().map(|group| group.rows.clone()).collect();
        let rows = batch.slice(0..ranges.last().map_or(0, |last| last.end));
        Ok((groups, encode_parquet(stream, &self.format, &self.columns, &rows, &ranges)?))
    }

    /// The row groups of the first rows: of all, unless they would be too many.
    fn groups(&self, stream: &Stream, batch: &Batch) -> Result<Vec<Group>> {
        let most = MAX_CHUNKS.div_ceil(self.columns.len());
        let keys = batch.project(self.columns.len()..batch.columns().len());
        let mut groups = Vec::new();
        for (key, mut run) in runs(stream, &keys, most)? {
            let continued = self.file.as_ref().filter(|(last, _)| run.start == 0 && *last == key);
            let mut rows_before = continued.map_or(0, |(_, rows)| *rows);
            while !run.is_empty() && groups.len() < most {
                rows_before %= self.file_rows;
                let room = (self.file_rows - rows_before).min(self.format.group_rows.get());
                let rows = run.start..run.start + room.min(run.len());
                groups.push(Group { key: key.clone(), rows: rows.clone(), rows_before });
                (run.start, rows_before) = (rows.end, rows_before + rows.len());
            }
        }
        Ok(groups)
    }
}

struct Group {
    key: Key,
    rows: Range<usize>,
    /// In its file.
    rows_before: usize,
}

/// Up to `most` of the first runs of equal keys.
fn runs(stream: &Stream, keys: &Batch, most: usize) -> Result<Vec<(Key, Range<usize>)>> {
    if keys.columns().is_empty() {
        return Ok(vec![(Key::new(), 0..keys.rows())]);
    }
    let starts = run_starts(stream, keys)?;
    let edges: Vec<i32> = stream.download(starts.slice(0..starts.len().min(most + 1)).buffer())?;
    let edges: Vec<_> = edges.into_iter().map(|row| row as usize).chain([keys.rows()]).collect();
    let firsts = keys.gather(stream, &starts.slice(0..starts.len().min(most)))?.to_rows(stream)?;
    Ok(firsts.into_iter().zip(edges.windows(2).map(|edges| edges[0]..edges[1])).collect())
}
