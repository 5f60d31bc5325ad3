//! A write of any format: deals rows out to files and their groups, and sends the JVM the encoded parts.

use std::collections::VecDeque;
use std::mem;
use std::num::NonZero;
use std::ops::Range;
use std::rc::Rc;

use crate::plan::{self, FileWrite, Summary};
use ferro_column::Batch;
use ferro_compute::{Aggregation, Reduction, run_starts};
use ferro_device::Stream;
use ferro_io::{EncodedGroup, FileEncoder};
use ferro_plan::{DataType, Scalar, SinkFormat};

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

/// A row of partition values.
type Key = Vec<Scalar>;

pub fn open(
    context: &Rc<Context>,
    plan: FileWrite,
    child: impl Fn(Box<plan::Operator>) -> Result<Source>,
) -> Result<Source> {
    let FileWrite { input, slot, columns, file_rows, mut format, summary } = plan;
    if let SinkFormat::Orc(orc) = &mut format {
        orc.zone = context.time_zone()?;
    }
    let input = child(input)?;
    let keys = columns.len()..input.types().len() - summary.as_ref().map_or(0, |it| it.columns);
    let key_types = input.types()[keys.clone()].to_vec();
    let summary = summary.map(|Summary { slot, reductions, .. }| {
        let accumulators = reductions.iter().map(Reduction::accumulator);
        Aggregation::new(input.types(), &[], accumulators).map(|all| (slot, all))
    });
    let files = Files {
        keys,
        summary: summary.transpose()?,
        encoder: ferro_io::encoder(format, columns),
        file_rows: file_rows.map_or(usize::MAX, NonZero::get),
        last: None,
    };
    let (steps, ahead) = (VecDeque::new(), Ok(Some(VecDeque::new())));
    let write = Write { input, slot, key_types: key_types.clone(), files, steps, ahead };
    Ok(Source::new(context, key_types, write))
}

struct Write {
    input: Source,
    slot: u32,
    key_types: Vec<DataType>,
    files: Files,
    steps: VecDeque<Step>,
    /// Those that follow, if any. Reader threads compress them while the others are sent. A failure
    /// waits here too, as Spark's error depends on whether a file was open.
    ahead: Result<Option<VecDeque<Step>>>,
}

struct Files {
    /// The partition columns.
    keys: Range<usize>,
    summary: Option<(u32, Aggregation)>,
    encoder: Box<dyn FileEncoder>,
    file_rows: usize,
    /// The key of the last file that has steps, and its rows so far.
    last: Option<(Key, usize)>,
}

enum Step {
    NewFile(Key),
    Append(EncodedGroup),
    Tell { slot: u32, summary: Vec<u8> },
}

impl Operator for Write {
    fn next(&mut self, context: &Rc<Context>, _: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        loop {
            match self.steps.pop_front() {
                Some(Step::NewFile(key)) => {
                    return Ok(Some(Batch::from_rows(stream, &self.key_types, &[key])?));
                }
                Some(Step::Append(group)) => {
                    group
                        .parts(stream)
                        .try_for_each(|part| context.host.send(self.slot, &part?))?;
                }
                Some(Step::Tell { slot, summary }) => context.host.send(slot, &summary)?,
                None => {
                    let Some(steps) = mem::replace(&mut self.ahead, Ok(None))? else {
                        return Ok(None);
                    };
                    self.steps = steps;
                    self.ahead = self.input.work_in_bulk(|rows| self.files.encode(stream, rows));
                }
            }
        }
    }
}

impl Files {
    /// The steps for some first rows, and how many those are.
    fn encode(&mut self, stream: &Stream, batch: &Batch) -> Result<(VecDeque<Step>, usize)> {
        let batch = batch.slice(0..self.encoder.affordable_rows(stream, batch)?);
        let groups = self.groups(stream, &batch)?;
        let ranges: Vec<_> = groups.iter().map(|group| group.rows.clone()).collect();
        let end = ranges.last().map_or(0, |last| last.end);
        let encoded = self.encoder.encode(stream, &batch.slice(0..end), &ranges)?;

        let (mut steps, mut last) = (VecDeque::new(), self.last.clone());
        for (Group { key, rows, rows_before }, encoded) in groups.into_iter().zip(encoded) {
            steps.extend((rows_before == 0).then(|| Step::NewFile(key.clone())));
            steps.push_back(Step::Append(encoded));
            if let Some((slot, all)) = &self.summary {
                let row = all.of(stream, &batch.slice(rows.clone()))?;
                steps.push_back(Step::Tell { slot: *slot, summary: row.pack(stream)?.to_vec() });
            }
            last = Some((key, rows_before + rows.len()));
        }
        self.last = last;
        Ok((steps, end))
    }

    /// The row groups of the first rows: of all, unless they would be too many.
    fn groups(&self, stream: &Stream, batch: &Batch) -> Result<Vec<Group>> {
        let most = self.encoder.most_groups();
        let keys = batch.project(self.keys.clone());
        let mut groups = Vec::new();
        for (key, mut run) in runs(stream, &keys, most)? {
            let continued = self.last.as_ref().filter(|(last, _)| run.start == 0 && *last == key);
            let mut rows_before = continued.map_or(0, |(_, rows)| *rows);
            while !run.is_empty() && groups.len() < most {
                rows_before %= self.file_rows;
                let room = (self.file_rows - rows_before).min(self.encoder.group_rows());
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
