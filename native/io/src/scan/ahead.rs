//! Keeps reader threads busy with the files and units that a task will want next.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use ferro_device::Result;

use super::format::{FileFormat, Size, Unit};
use super::splits::Splits;
use crate::fetch::{Fetch, OpenFile, Staged};
use crate::refusal::{Readable, Refusal, unsupported};
use crate::threads::{FETCHERS, Pending, WORKERS};

/// No further unit is begun while this many, or the bytes of one transfer, wait for the task.
const MAX_UNITS: usize = 32;
const MAX_OPENING: usize = 16;
/// What a row is taken to need in a file, where a format does not know its rows.
pub(super) const GUESSED_ROW_BYTES: usize = 128;

/// Where a unit is: it is the first that its split selects from the offset `resume` on.
#[derive(Clone, Copy)]
pub struct Position {
    pub split: usize,
    pub resume: u64,
}

/// A unit that is being read.
pub struct Reading<F: FileFormat> {
    pub position: Position,
    /// Its place among the units of its split.
    pub number: usize,
    pub size: Size,
    pub plan: Arc<F::Plan>,
    /// One for each of the unit's ranges.
    pub parts: Vec<Option<Pending<Readable<F::Part>>>>,
    /// Whether it is too large for this task's share of host memory. Each part is then read only
    /// when it is waited for.
    pub is_by_part: bool,
}

struct Opened<F: FileFormat> {
    file: Arc<OpenFile>,
    plan: Arc<F::Plan>,
    /// Those that are not yet being read, with their numbers.
    units: std::iter::Enumerate<std::vec::IntoIter<Unit>>,
}

pub struct ReadAhead<F: FileFormat> {
    pub splits: Splits,
    format: Arc<F>,
    /// The splits that are not yet in `opening`.
    unopened: Range<usize>,
    opening: VecDeque<(usize, Pending<Readable<Opened<F>>>)>,
    current: Option<(usize, Opened<F>)>,
    /// Among the units, the splits that cannot be read at all.
    reading: VecDeque<Result<Reading<F>, (Position, Refusal)>>,
    /// What is left to Spark, and why. It comes after the units that were taken before it.
    for_spark: VecDeque<(Position, String)>,
    /// The rows of all units that have been begun, and the most that those may come to for now.
    begun_rows: usize,
    allowed_rows: usize,
}

impl<F: FileFormat> ReadAhead<F> {
    pub fn new(splits: Splits, format: Arc<F>) -> Self {
        let (unopened, (opening, current, reading, for_spark, begun_rows, allowed_rows)) =
            (0..splits.list.len(), Default::default());
        Self {
            splits,
            format,
            unopened,
            opening,
            current,
            reading,
            for_spark,
            begun_rows,
            allowed_rows,
        }
    }

    /// Under a limit, it reads that many rows ahead, and as many again as have been taken.
    pub(super) fn allow(&mut self, wanted_rows: usize) {
        let waiting: usize = self.reading.iter().flatten().map(|it| rows_in(it.size)).sum();
        self.allowed_rows = wanted_rows.max(1).saturating_add(2 * (self.begun_rows - waiting));
    }

    /// The next unit, if it is `wanted` and nothing that is left to Spark comes first.
    pub fn next_if(
        &mut self,
        wanted: impl FnOnce(&Reading<F>) -> bool,
    ) -> Result<Option<Reading<F>>> {
        self.fill()?;
        if !self.for_spark.is_empty() {
            return Ok(None);
        }
        match self.reading.pop_front_if(|next| next.as_ref().map_or(true, wanted)) {
            Some(Ok(reading)) => self.fill().map(|()| Some(reading)),
            Some(Err((position, refusal))) => {
                self.hand_over(position, &refusal);
                Ok(None)
            }
            None => Ok(None),
        }
    }

    /// Leaves a unit's split to Spark, from that unit on.
    pub fn hand_over(&mut self, unit: Position, refusal: &Refusal) {
        self.leave(&[unit], &self.reason(unit.split, refusal));
    }

    /// The same for several units, which were taken in this order, and before all that is already
    /// left to Spark.
    pub fn leave(&mut self, units: &[Position], reason: &str) {
        for &position in units.iter().rev() {
            let split = position.split;
            self.reading.retain(|next| !next.as_ref().is_ok_and(|it| it.position.split == split));
            self.current.take_if(|(current, _)| *current == split);
            self.for_spark.retain(|(later, _)| later.split != split);
            self.for_spark.push_front((position, reason.into()));
        }
    }

    pub fn reason(&self, split: usize, refusal: &Refusal) -> String {
        format!("{}: {refusal}", self.splits.list[split].path)
    }

    pub(super) fn next_for_spark(&mut self) -> Option<(Position, String)> {
        self.for_spark.pop_front()
    }

    pub(super) fn is_finished(&self) -> bool {
        let is_reading = self.current.is_some() || !self.reading.is_empty();
        !is_reading
            && self.opening.is_empty()
            && self.unopened.is_empty()
            && self.for_spark.is_empty()
    }

    fn open_splits(&mut self) {
        // Under a limit, it likewise opens only as many files ahead as it has come to.
        let reached = self.unopened.start - self.opening.len();
        let most = if self.allowed_rows == usize::MAX {
            MAX_OPENING
        } else {
            reached.clamp(1, MAX_OPENING)
        };
        while self.opening.len() < most
            && let Some(split) = self.unopened.next()
        {
            let (files, list) = (self.splits.files.clone(), Arc::clone(&self.splits.list));
            let format = Arc::clone(&self.format);
            let threads = if files.is_remote(&list[split].path) { &FETCHERS } else { &WORKERS };
            let opened = threads.spawn(move || {
                if list[split].is_compressed {
                    return unsupported("it is compressed");
                }
                if list[split].is_declined {
                    return unsupported("the rows that Spark's reader skips in it draw no value");
                }
                let file = files.open(&list[split].path)?;
                let (plan, units) = format.plan(&file, &list[split])?;
                let units = units.into_iter().enumerate();
                Ok(Opened { file: Arc::new(file), plan: Arc::new(plan), units })
            });
            self.opening.push_back((split, opened));
        }
    }

    fn fill(&mut self) -> Result<()> {
        let most_bytes = self.splits.files.device.transfer_bytes();
        while self.reading.len() < MAX_UNITS
            && self.begun_rows < self.allowed_rows
            && self.reading.iter().flatten().map(|it| it.size.stored).sum::<usize>() <= most_bytes
        {
            if let Some(reading) = self.begin_unit() {
                self.begun_rows += rows_in(reading.size);
                self.reading.push_back(Ok(reading));
                continue;
            }
            self.current = None;
            self.open_splits();
            let Some((split, opened)) = self.opening.pop_front() else { break };
            match opened.wait(&self.splits.stream)? {
                Ok(opened) => self.current = Some((split, opened)),
                Err(refusal) => {
                    let position = Position { split, resume: self.splits.list[split].start };
                    self.reading.push_back(Err((position, refusal)));
                }
            }
        }
        Ok(())
    }

    fn begin_unit(&mut self) -> Option<Reading<F>> {
        let (split, Opened { file, plan, units }) = self.current.as_mut()?;
        let (unit, Unit { resume, size, mut ranges }) = units.next()?;
        let recall = |(part, range): (usize, &mut Option<Range<u64>>)| {
            let (kept, range) = (self.format.recall(file, plan, unit, part)?, range.take()?);
            Some(file.vouch_for(range, kept))
        };
        let recalled: Vec<_> = ranges.iter_mut().enumerate().map(recall).collect();
        let is_by_part = size.stored > file.device().staging_bytes() / 2;
        let prepare = |part: usize| {
            let (format, plan, file) =
                (Arc::clone(&self.format), Arc::clone(plan), Arc::clone(file));
            move |bytes: io::Result<Staged>| format.prepare(&file, &plan, unit, part, bytes?)
        };
        let later = |(part, range): (usize, &Option<Range<u64>>)| {
            let (range, prepare, file) = (range.clone()?, prepare(part), Arc::clone(file));
            Some(Pending::deferred(move || prepare(file.read(range))))
        };
        let now = |(part, fetch): (usize, Option<Fetch>)| {
            let (fetch, prepare) = (fetch?, prepare(part));
            let killed = self.splits.stream.cancellation().cloned();
            Some(WORKERS.spawn(move || prepare(fetch.wait(killed.as_ref()))))
        };
        let fetched: Vec<_> = match is_by_part {
            true => ranges.iter().enumerate().map(later).collect(),
            false => file.fetch(&ranges).into_iter().enumerate().map(now).collect(),
        };
        let parts = recalled.into_iter().zip(fetched).map(|(kept, new)| kept.or(new)).collect();
        let position = Position { split: *split, resume };
        Some(Reading { position, number: unit, size, plan: Arc::clone(plan), parts, is_by_part })
    }
}

fn rows_in(size: Size) -> usize {
    if size.rows > 0 { size.rows } else { size.stored.div_ceil(GUESSED_ROW_BYTES) }
}
