use ferro_device::Stream;

use crate::parquet::chunk::Chunk;
use crate::parquet::status::Status;

/// The chunks of a row group, whose faults are reported under the number `group`.
#[derive(Clone, Copy)]
pub struct GroupRef<'a> {
    pub stream: &'a Stream,
    pub status: &'a Status,
    pub group: usize,
    pub chunks: &'a [Option<Chunk>],
}
