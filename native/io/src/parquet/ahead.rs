//! Keeps reader threads busy with the footers and row groups that a task will want next.

use std::collections::VecDeque;
use std::sync::Arc;

use ferro_device::Device;
use ferro_plan::{FileSplit, ParquetScan};

use super::Tuning;
use super::chunk::HostChunk;
use super::refusal::Readable;
use super::split::{Size, SplitPlan, Trees};
use crate::readers::{Pending, defer, spawn};
use crate::storage::RemoteFiles;

/// No further row group is begun while this many, or the bytes of one transfer, wait for the task.
const MAX_GROUPS: usize = 32;
const MAX_FOOTERS: usize = 16;

/// What a task and its jobs share.
pub struct Task {
    pub device: Arc<Device>,
    pub scan: ParquetScan,
    pub splits: Vec<FileSplit>,
    pub tuning: Tuning,
    pub remote: Option<Arc<dyn RemoteFiles>>,
}

impl Task {
    /// Whether a row group is too large for this task's share of host memory. The task then reads
    /// its chunks itself, one at a time.
    pub fn reads_by_chunk(&self, group: Size) -> bool {
        group.stored > self.device.staging_bytes() / 2
    }
}

/// Where a row group is: it is the first that its split selects from the offset `resume` on.
#[derive(Clone, Copy)]
pub struct Position {
    pub split: usize,
    pub resume: u64,
}

/// A row group that is being read, or a whole split that cannot be.
pub struct Reading {
    pub position: Position,
    pub size: Size,
    /// One for each of the split's bindings.
    pub chunks: Readable<Vec<Option<Pending<Readable<HostChunk>>>>>,
    pub trees: Trees,
}

pub struct ReadAhead {
    task: Arc<Task>,
    max_bytes: usize,
    /// The first split that is not yet in `opening`.
    unopened: usize,
    opening: VecDeque<(usize, Pending<Readable<SplitPlan>>)>,
    /// A split, and the first of its plan's row groups that is not yet in `reading`.
    current: Option<(usize, Arc<SplitPlan>, usize)>,
    reading: VecDeque<Reading>,
}

impl ReadAhead {
    /// Starts on footers only, so that a scan holds no pinned memory until it is asked for rows.
    pub fn new(task: Arc<Task>) -> Self {
        let max_bytes = task.device.transfer_bytes();
        let (opening, reading) = Default::default();
        let mut ahead = Self { task, max_bytes, unopened: 0, opening, current: None, reading };
        ahead.open_splits();
        ahead
    }

    /// The next row group, unless there is none or it would make a batch of `taken` too large.
    pub fn next_to_join(&mut self, taken: Size) -> Option<Reading> {
        self.fill();
        let (device, joined) = (&self.task.device, taken + self.reading.front()?.size);
        let full = taken.stored >= self.max_bytes
            || joined.rows > device.batch_rows()
            || joined.decoded > device.batch_bytes();
        if taken.rows > 0 && full {
            return None;
        }
        let next = self.reading.pop_front();
        self.fill();
        next
    }

    /// Forgets what is left of a split.
    pub fn abandon(&mut self, split: usize) {
        self.reading.retain(|reading| reading.position.split != split);
        self.current.take_if(|(current, ..)| *current == split);
    }

    fn open_splits(&mut self) {
        while self.opening.len() < MAX_FOOTERS && self.unopened < self.task.splits.len() {
            let (task, split) = (Arc::clone(&self.task), self.unopened);
            let plan = spawn(move || SplitPlan::new(&task, &task.splits[split]));
            self.opening.push_back((split, plan));
            self.unopened += 1;
        }
    }

    fn fill(&mut self) {
        let bytes =
            |ahead: &Self| ahead.reading.iter().map(|group| group.size.stored).sum::<usize>();
        while self.reading.len() < MAX_GROUPS && bytes(self) <= self.max_bytes {
            let Some(reading) = self.begin_next() else { return };
            self.reading.push_back(reading);
        }
    }

    fn begin_next(&mut self) -> Option<Reading> {
        loop {
            if let Some((split, plan, next)) = &mut self.current
                && let Some(&group) = plan.groups.get(*next)
            {
                *next += 1;
                let read = |binding| {
                    let (task, plan) = (Arc::clone(&self.task), Arc::clone(plan));
                    let job = move || {
                        HostChunk::read(&task.device, task.tuning, &plan.file, group.index, binding)
                    };
                    if self.task.reads_by_chunk(group.size) { defer(job) } else { spawn(job) }
                };
                let chunks = Ok(plan.bindings.iter().map(|binding| binding.map(read)).collect());
                let position = Position { split: *split, resume: group.resume };
                let trees = Arc::clone(&plan.trees);
                return Some(Reading { position, size: group.size, chunks, trees });
            }
            self.current = None;
            let (split, plan) = self.opening.pop_front()?;
            self.open_splits();
            match plan.wait() {
                Ok(plan) => self.current = Some((split, Arc::new(plan), 0)),
                Err(refusal) => {
                    let position = Position { split, resume: self.task.splits[split].start };
                    let (size, trees) = Default::default();
                    return Some(Reading { position, size, chunks: Err(refusal), trees });
                }
            }
        }
    }
}
