//! What a format does on the host.

use std::ops::{Add, Range};

use ferro_plan::FileSplit;

use crate::fetch::{OpenFile, Staged};
use crate::refusal::Readable;

/// Reader threads call these, several at once. A refusal leaves the rest of the split to Spark.
pub trait FileFormat: Send + Sync + 'static {
    /// What the format finds out about a split, such as where its columns are.
    type Plan: Send + Sync + 'static;
    /// A range of a unit, made ready for the device.
    type Part: Send + 'static;

    /// The units that the split selects and the query may want, in order.
    fn plan(&self, file: &OpenFile, split: &FileSplit) -> Readable<(Self::Plan, Vec<Unit>)>;

    /// `bytes` are those of the range `part` of the unit numbered `unit`.
    fn prepare(
        &self,
        file: &OpenFile,
        plan: &Self::Plan,
        unit: usize,
        part: usize,
        bytes: Staged,
    ) -> Readable<Self::Part>;

    /// The same part, if an earlier scan has left it on the device. This is called on the task's thread.
    fn recall(
        &self,
        _: &OpenFile,
        _: &Self::Plan,
        _unit: usize,
        _part: usize,
    ) -> Option<Self::Part> {
        None
    }
}

/// Rows that are read as a whole, such as a row group. Spark can take over at the start of any.
pub struct Unit {
    /// From this offset on, the split selects this unit and the later ones.
    pub resume: u64,
    pub size: Size,
    /// What to fetch. `None` holds the place of a part that the file lacks.
    pub ranges: Vec<Option<Range<u64>>>,
}

/// A format may leave at 0 what it cannot know before it decodes.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub rows: usize,
    /// Bytes in the file.
    pub stored: usize,
    /// Bytes once decompressed, and of the columns that they become.
    pub decoded: usize,
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            stored: self.stored + other.stored,
            decoded: self.decoded + other.decoded,
        }
    }
}
