//! The results of a long partition, a chunk at a time.

use ferro_column::{Batch, Column, Slice, prefix_sum};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, SortKey};

use super::nth::NthFinder;
use super::partition::{Current, Partition, gather_small, repeat};
use super::reducer::FrameReducer;
use crate::kernels::{FlagFirstPeersArgs, RankChunkArgs};
use crate::window::function::{Bound, WindowFunction};
use crate::window::whole::{clamp, ranking, window_types};

pub struct LongWindow {
    partition: Partition,
    functions: Vec<Function>,
    next_chunk: usize,
    /// That of the last row given out.
    dense_rank: i64,
}

/// A function, with what it has learnt of the whole partition.
enum Function {
    Aggregate(FrameReducer, Bound, Bound),
    Nth(NthFinder, Bound, Bound),
    /// One row of results, which all rows share.
    Shared(Slice),
    Other(WindowFunction),
}

struct Peers {
    begins: Column,
    ends: Column,
    /// For each row and one more, how many rows before it in the chunk are the first of their peers.
    firsts: Buffer,
}

impl LongWindow {
    /// `chunks` are in order. There is at least one, and none is empty.
    pub fn new(
        stream: &Stream,
        types: &[DataType],
        chunks: Vec<Slice>,
        order_by: &[SortKey],
        functions: &[WindowFunction],
    ) -> Result<Self> {
        let (mut starts, mut last_rows) = (vec![0], Vec::new());
        for chunk in &chunks {
            starts.push(starts[starts.len() - 1] + chunk.rows());
            last_rows.push(chunk.slice(chunk.rows() - 1..chunk.rows()));
        }
        let last_rows = gather_small(stream, types, &last_rows)?;
        let (types, order_by) = (types.to_vec(), order_by.to_vec());
        let partition = Partition { types, order_by, chunks, starts, last_rows };
        let prepare = |function: &WindowFunction| {
            Ok(match *function {
                WindowFunction::Aggregate { ref reduction, lower, upper } => {
                    let reducer = FrameReducer::new(stream, &partition, reduction.accumulator())?;
                    if !reduction.accumulator().takes_frames()
                        && [lower, upper] == [Bound::Unbounded; 2]
                    {
                        Function::Shared(reducer.of_all(stream, &partition)?)
                    } else {
                        Function::Aggregate(reducer, lower, upper)
                    }
                }
                WindowFunction::Nth { input, n, ignore_nulls, lower, upper } => Function::Nth(
                    NthFinder::new(stream, &partition, input, n, ignore_nulls)?,
                    lower,
                    upper,
                ),
                _ => Function::Other(function.clone()),
            })
        };
        let functions = functions.iter().map(prepare).collect::<Result<_>>()?;
        Ok(Self { partition, functions, next_chunk: 0, dense_rank: 0 })
    }

    /// The next chunk, with the functions' columns appended.
    pub fn next(&mut self, stream: &Stream) -> Result<Option<Batch>> {
        let partition = &self.partition;
        let Some(chunk) = partition.chunks.get(self.next_chunk) else { return Ok(None) };
        let current =
            Current { rows: chunk.load(stream)?, start: partition.starts[self.next_chunk] };
        let peers = self.peers(stream, &current)?;
        let mut output = current.rows.clone();
        let frames = |lower, upper| partition.frames(stream, &current, lower, upper);
        for function in &self.functions {
            output = output.with_columns(match *function {
                Function::Aggregate(ref reducer, lower, upper) => {
                    reducer.reduce(stream, partition, &frames(lower, upper)?)?
                }
                Function::Nth(ref finder, lower, upper) => {
                    vec![finder.find(stream, partition, &frames(lower, upper)?)?]
                }
                Function::Shared(ref row) => repeat(stream, &row.load(stream)?, chunk.rows())?,
                Function::Other(WindowFunction::Offset { input, rows, default }) => {
                    self.shift(stream, &current, input, clamp(rows), default)?
                }
                Function::Other(ref ranking) => vec![self.rank(stream, &current, &peers, ranking)?],
            });
        }
        self.dense_rank += stream.read::<i64>(&peers.firsts, chunk.rows())?;
        self.next_chunk += 1;
        Ok(Some(output))
    }

    fn peers(&self, stream: &Stream, current: &Current) -> Result<Peers> {
        let rows = current.rows.rows();
        let begins = self.partition.positions(stream, current, Bound::Peers, false)?;
        let ends = self.partition.positions(stream, current, Bound::Peers, true)?;
        let firsts = stream.alloc::<i64>(rows + 1)?;
        // SAFETY: there is a position for each row, and room for one more flag.
        unsafe {
            stream.launch(FlagFirstPeersArgs {
                peers_begins: begins.values().ptr(),
                start: current.start as i64,
                rows: rows as i32,
                flags: firsts.ptr_mut(),
            })?;
        }
        prefix_sum(stream, &firsts)?;
        Ok(Peers { begins, ends, firsts })
    }

    fn rank(
        &self,
        stream: &Stream,
        current: &Current,
        peers: &Peers,
        function: &WindowFunction,
    ) -> Result<Column> {
        let ((ranking, buckets), rows) = (ranking(function), current.rows.rows());
        let out = Column::alloc(stream, window_types(function, &[])?[0], rows, false)?;
        // SAFETY: the peers are those of these rows, and the output has the ranking's type.
        unsafe {
            stream.launch(RankChunkArgs {
                start: current.start as i64,
                rows: rows as i32,
                partition_size: self.partition.size() as i64,
                peers_begins: peers.begins.values().ptr(),
                peers_ends: peers.ends.values().ptr(),
                first_peers: peers.firsts.ptr(),
                dense_rank_before: self.dense_rank,
                ranking,
                buckets,
                out: out.out(),
            })?;
        }
        Ok(out)
    }

    /// The rows `distance` further on are one run, with defaults before and after it.
    fn shift(
        &self,
        stream: &Stream,
        current: &Current,
        input: usize,
        distance: i64,
        default: usize,
    ) -> Result<Vec<Column>> {
        let Partition { types, chunks, .. } = &self.partition;
        let (rows, first) = (current.rows.rows(), current.start as i64 + distance);
        let within = |position: i64| position.clamp(0, self.partition.size() as i64) as usize;
        let found = Slice::range_of(chunks, within(first)..within(first + rows as i64));
        let found = Slice::concat(stream, types, &found)?.project([input]);
        let (defaults, before) = (current.rows.project([default]), (-first).clamp(0, rows as i64));
        let after = defaults.slice(before as usize + found.rows()..rows);
        let parts = [defaults.slice(0..before as usize), found, after];
        Ok(Batch::concat(stream, &parts)?.into_columns())
    }
}
