//! What a format must do to be written. Dealing rows out to files is the same for all.

use std::ops::Range;

use ferro_column::Batch;
use ferro_device::{Error, Result, Stream};

use crate::threads::Pending;

pub trait FileEncoder {
    /// The most rows in a group, which is what a file is appended to by.
    fn group_rows(&self) -> usize;

    /// The most groups that are encoded together, however small they are.
    fn most_groups(&self) -> usize;

    /// How many of a batch's first rows suit being encoded together. At least one.
    fn affordable_rows(&self, stream: &Stream, rows: &Batch) -> Result<usize>;

    /// A group for each range of rows. No range is empty.
    fn encode(
        &self,
        stream: &Stream,
        rows: &Batch,
        groups: &[Range<usize>],
    ) -> Result<Vec<EncodedGroup>>;
}

/// How many of a batch's first rows fit in a group of `group_bytes`, and in one copy to the host.
pub(crate) fn rows_of_a_group(stream: &Stream, rows: &Batch, group_bytes: usize) -> Result<usize> {
    let device = stream.device();
    rows.rows_within(stream, group_bytes.min(device.batch_bytes()).min(device.staging_bytes() / 2))
}

/// The parts in which a group goes to the JVM's side of its format. Reader threads are finishing them.
pub struct EncodedGroup(pub(crate) Vec<Pending<std::io::Result<Vec<u8>>>>);

impl EncodedGroup {
    /// Waits for each part in turn.
    pub fn parts(self, stream: &Stream) -> impl Iterator<Item = Result<Vec<u8>>> {
        let failed =
            |cause| Error::Internal(format!("a part of a file does not compress: {cause}"));
        self.0.into_iter().map(move |part| part.wait(stream)?.map_err(failed))
    }
}
