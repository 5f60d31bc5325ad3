//! What an execution asks of the JVM. `TaskHost.java` is the other side.

use std::sync::Arc;

use ferro_column::Slice;
use ferro_io::RemoteFiles;
use ferro_plan::FileSplit;

use crate::error::Result;
use crate::stores::BlockRun;

pub trait Host {
    /// The slot's next piece of input.
    fn next(&self, slot: u32) -> Result<Option<Piece>>;

    /// The same for a piece that may not be needed. An error gives `None`, and waits for [`Self::next`].
    fn next_ahead(&self, slot: u32) -> Result<Option<Piece>>;

    /// The message with the part of the plan that differs from task to task.
    fn parameters(&self, slot: u32) -> Result<Vec<u8>>;

    /// A `JvmZone` message.
    fn time_zone(&self) -> Result<Vec<u8>>;

    /// Hands the slot a part of the file that is being written.
    fn send(&self, slot: u32, part: &[u8]) -> Result<()>;

    /// The way to a scan's files that are not local, if it has any.
    fn remote_files(&self, slot: u32) -> Result<Option<Arc<dyn RemoteFiles>>>;

    /// Has Spark read part of a split. Its rows then come from [`Self::next`].
    fn read_with_spark(
        &self,
        slot: u32,
        split: usize,
        start: u64,
        length: u64,
        reason: &str,
    ) -> Result<()>;

    /// About so many more bytes of a compressed split, as whole lines. `None` at its end.
    fn read_text(&self, slot: u32, split: &FileSplit, bytes: usize) -> Result<Option<Vec<u8>>>;

    /// Has Spark evaluate a call's packed rows. The results then come from [`Self::next`], and end
    /// early if a row fails.
    fn evaluate(&self, slot: u32, rows: &[u8]) -> Result<()>;
}

pub enum Piece {
    Packed(Vec<u8>),
    /// Another execution's output, which never left the device.
    Shared(Slice),
    /// Some columns of a batch that the engine keeps.
    Cached {
        id: i64,
        columns: Vec<usize>,
    },
    /// Map output on this executor's device, or on a neighbour's.
    Resident {
        neighbour: Option<usize>,
        shuffle: i32,
        runs: Vec<BlockRun>,
    },
}
