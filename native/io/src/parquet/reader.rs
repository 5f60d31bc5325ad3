//! The task thread's side of a scan.

use std::collections::VecDeque;
use std::sync::Arc;

use ferro_column::Batch;
use ferro_device::{Error, Result, Stream};
use ferro_plan::{FileSplit, ParquetScan, Predicate};

use super::ahead::{Position, ReadAhead, Reading, Task};
use super::chunk::Chunk;
use super::load::{Group, Load};
use super::refusal::{Readable, Refusal};
use super::split::Size;
use super::{RowFilter, Tuning};
use crate::RemoteFiles;

/// The most row groups that one batch joins.
const MAX_JOINED: usize = 1024;

pub enum Scanned {
    Batch(Batch),
    /// Spark's own reader must supply the rest of a split, or raise its error. Of the row groups
    /// that the query wants, `start..start + length` selects exactly those not yet returned.
    ForSpark {
        split: usize,
        start: u64,
        length: u64,
        reason: String,
    },
}

/// Reads splits in order.
pub struct ParquetReader {
    stream: Stream,
    task: Arc<Task>,
    ahead: ReadAhead,
    load: Option<Load>,
    /// These come after the load's rows.
    for_spark: VecDeque<(Position, String)>,
    failed: bool,
}

impl ParquetReader {
    pub fn new(
        stream: &Stream,
        scan: &ParquetScan,
        splits: Vec<FileSplit>,
        remote: Option<Arc<dyn RemoteFiles>>,
        tuning: Tuning,
    ) -> Result<Self> {
        if splits.iter().any(|split| split.partition_values.len() != scan.partition_types.len()) {
            return Err(Error::Invalid("a split's partition values do not match the scan".into()));
        }
        if !scan.filters.iter().all(|filter| stays_within(filter, scan.columns.len())) {
            return Err(Error::Invalid("a scan's filter names a column that it lacks".into()));
        }
        let is_binary = |at: usize| scan.columns.get(at).is_some_and(|it| it.data_type.is_bytes());
        if !scan.nested.iter().all(|nested| is_binary(nested.column)) {
            return Err(Error::Invalid("a scan's nested column is not one of its own".into()));
        }
        let device = Arc::clone(stream.device());
        let task = Arc::new(Task { device, scan: scan.clone(), splits, tuning, remote });
        Ok(Self {
            stream: stream.clone(),
            ahead: ReadAhead::new(Arc::clone(&task)),
            task,
            load: None,
            for_spark: VecDeque::new(),
            failed: false,
        })
    }

    /// Fails only if the device does or memory runs out, and then for good, since rows were lost.
    pub fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        if self.failed {
            return Err(Error::Invalid("a Parquet scan cannot go on after an error".into()));
        }
        self.advance(filter).inspect_err(|_| self.failed = true)
    }

    fn advance(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        loop {
            if let Some(load) = &mut self.load
                && let Some(batch) = load.next(filter)?
            {
                return Ok(Some(Scanned::Batch(batch)));
            }
            self.load = None;
            if let Some((Position { split, resume }, reason)) = self.for_spark.pop_front() {
                let whole = &self.task.splits[split];
                let length = whole.length - (resume - whole.start);
                return Ok(Some(Scanned::ForSpark { split, start: resume, length, reason }));
            }
            self.load_more(filter)?;
            if self.load.is_none() && self.for_spark.is_empty() {
                return Ok(None);
            }
        }
    }

    fn load_more(&mut self, filter: &mut dyn RowFilter) -> Result<()> {
        let (mut groups, mut taken) = (Vec::new(), Size::default());
        let mut reservations = Vec::new();
        while groups.len() < MAX_JOINED
            && let Some(reading) = self.ahead.next_to_join(taken)
        {
            let (position, size, first_row) = (reading.position, reading.size, taken.rows);
            let trees = Arc::clone(&reading.trees);
            reservations.push(self.stream.reserve(2 * size.stored)?);
            match self.upload(reading)? {
                Ok(chunks) => {
                    taken = taken + size;
                    taken.decoded +=
                        chunks.iter().flatten().map(|c| c.contents.growth).sum::<usize>();
                    groups.push(Group { position, rows: first_row..taken.rows, chunks, trees });
                }
                Err(refusal) => {
                    self.hand_over(position, self.reason(position, &refusal));
                    break;
                }
            }
        }
        if groups.is_empty() {
            return Ok(());
        }

        let mut load = Load::new(&self.stream, &self.task, groups, taken)?;
        let Some((group, fault)) = load.verify(filter)? else {
            self.load = Some(load);
            return Ok(());
        };
        // The row groups that shared the batch go too.
        let reason = self.reason(group.position, &fault.into());
        for group in load.groups.iter().rev() {
            self.hand_over(group.position, reason.clone());
        }
        Ok(())
    }

    /// Each chunk is copied while reader threads are at work on the next.
    fn upload(&self, reading: Reading) -> Result<Readable<Vec<Option<Chunk>>>> {
        let (mut chunks, by_chunk) = (Vec::new(), self.task.reads_by_chunk(reading.size));
        let pending = match reading.chunks {
            Ok(pending) => pending,
            Err(refusal) => return Ok(Err(refusal)),
        };
        for chunk in pending {
            match chunk.map(|chunk| chunk.wait()).transpose() {
                Ok(chunk) => {
                    chunks.push(chunk.map(|chunk| chunk.upload(&self.stream)).transpose()?)
                }
                Err(refusal) => return Ok(Err(refusal)),
            }
            if by_chunk {
                self.stream.sync()?;
            }
        }
        Ok(Ok(chunks))
    }

    /// Leaves a split to Spark from `position` on, which is before all that is already left to it.
    fn hand_over(&mut self, position: Position, reason: String) {
        self.ahead.abandon(position.split);
        self.for_spark.retain(|(later, _)| later.split != position.split);
        self.for_spark.push_front((position, reason));
    }

    fn reason(&self, position: Position, refusal: &Refusal) -> String {
        format!("{}: {refusal}", self.task.splits[position.split].path)
    }
}

fn stays_within(predicate: &Predicate, columns: usize) -> bool {
    match predicate {
        Predicate::IsNull(column)
        | Predicate::IsNotNull(column)
        | Predicate::Between { column, .. } => *column < columns,
        Predicate::And(parts) | Predicate::Or(parts) => {
            parts.iter().all(|part| stays_within(part, columns))
        }
    }
}
