//! Window functions over sorted rows.

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, SortKey};

use super::frames::{Frames, NthSearch};
use super::function::{Bound, WindowFunction};
use crate::accumulators::Reduction;
use crate::aggregate::{Aggregation, NO_COLUMN, result_types};
use crate::kernels::{
    Direction, Edge, EdgeKind, FindFramesArgs, FindRunsArgs, RankArgs, Ranking, Runs,
    ShiftRowsArgs, WindowView,
};
use crate::sort::direction;

/// The types of the columns that a function gives.
pub fn window_types(function: &WindowFunction, input: &[DataType]) -> Result<Vec<DataType>> {
    Ok(match function {
        WindowFunction::PercentRank | WindowFunction::CumeDist => vec![DataType::Float64],
        WindowFunction::Offset { input: column, .. }
        | WindowFunction::Nth { input: column, .. } => vec![input[*column]],
        WindowFunction::Aggregate { reduction, .. } => {
            result_types(&*reduction.accumulator(), input)?
        }
        _ => vec![DataType::Int32],
    })
}

/// Appends the functions' columns to a batch of whole partitions, sorted by partition and order.
pub fn window(
    stream: &Stream,
    batch: &Batch,
    partition_by: &[usize],
    order_by: &[SortKey],
    functions: &[WindowFunction],
) -> Result<Batch> {
    let partitions = run_starts(stream, &batch.project(partition_by.iter().copied()))?;
    let peer_keys = partition_by.iter().copied().chain(order_by.iter().map(|key| key.column));
    let peers = if order_by.is_empty() {
        partitions.clone()
    } else {
        run_starts(stream, &batch.project(peer_keys))?
    };
    let window = Window { stream, batch, partition_by, order_by, partitions, peers };
    let mut output = batch.clone();
    for function in functions {
        output = output.with_columns(window.evaluate(function)?);
    }
    Ok(output)
}

/// The first row of each run of equal keys.
pub fn run_starts(stream: &Stream, keys: &Batch) -> Result<Indices> {
    let table = keys.table(stream)?;
    let is_start = Column::alloc(stream, DataType::Boolean, keys.rows(), false)?;
    let (rows, flags) = (keys.rows() as i32, is_start.values().ptr_mut());
    // SAFETY: there is a flag for each row.
    unsafe { stream.launch(FindRunsArgs { keys: table.view(), rows, is_start: flags })? };
    Indices::select(stream, &is_start)
}

/// Which ranking a function is, and its number of buckets.
pub fn ranking(function: &WindowFunction) -> (Ranking, i32) {
    match *function {
        WindowFunction::RowNumber => (Ranking::RowNumber, 1),
        WindowFunction::Rank => (Ranking::Rank, 1),
        WindowFunction::DenseRank => (Ranking::DenseRank, 1),
        WindowFunction::PercentRank => (Ranking::PercentRank, 1),
        WindowFunction::CumeDist => (Ranking::CumeDist, 1),
        WindowFunction::Ntile(buckets) if buckets as i32 > 0 => (Ranking::Ntile, buckets as i32),
        _ => panic!("{function:?} is no ranking"),
    }
}

struct Window<'a> {
    stream: &'a Stream,
    batch: &'a Batch,
    partition_by: &'a [usize],
    order_by: &'a [SortKey],
    partitions: Indices,
    peers: Indices,
}

impl Window<'_> {
    fn evaluate(&self, function: &WindowFunction) -> Result<Vec<Column>> {
        let (ranking, buckets) = match *function {
            WindowFunction::Offset { input, rows, default } => {
                return self.shift(input, rows, default);
            }
            WindowFunction::Nth { input, n, ignore_nulls, lower, upper } => {
                let (values, frames) = (self.batch.column(input), self.frames(lower, upper)?);
                let mut search = NthSearch::new(
                    self.stream,
                    values.data_type(),
                    n,
                    ignore_nulls,
                    values.rows(),
                )?;
                search.look_in(self.stream, values, &frames)?;
                return Ok(vec![search.found]);
            }
            WindowFunction::Aggregate {
                ref reduction,
                lower: Bound::Unbounded,
                upper: Bound::Unbounded,
            } if !reduction.accumulator().takes_frames() => {
                return self.of_whole_partitions(reduction);
            }
            WindowFunction::Aggregate { ref reduction, lower, upper } => {
                let accumulator = reduction.accumulator();
                let state =
                    self.frames(lower, upper)?.reduce(self.stream, &*accumulator, self.batch)?;
                return accumulator.finish(self.stream, state);
            }
            _ => ranking(function),
        };
        let out =
            Column::alloc(self.stream, window_types(function, &[])?[0], self.batch.rows(), false)?;
        // SAFETY: the output has a value of the ranking's type for each row.
        unsafe {
            self.stream.launch(RankArgs {
                window: self.view(),
                ranking,
                buckets,
                out: out.out(),
            })?
        };
        Ok(vec![out])
    }

    fn shift(&self, input: usize, distance: i64, default: usize) -> Result<Vec<Column>> {
        let choices = Batch::concat(
            self.stream,
            &[input, default].map(|column| self.batch.project([column])),
        )?;
        let indices = self.stream.alloc::<i32>(self.batch.rows())?;
        let args = ShiftRowsArgs {
            window: self.view(),
            distance: clamp(distance),
            indices: indices.ptr_mut(),
        };
        // SAFETY: the kernel writes, for each row, an index below twice the rows.
        let indices = unsafe {
            self.stream.launch(args)?;
            Indices::new(indices, choices.rows())
        };
        Ok(choices.gather(self.stream, &indices)?.into_columns())
    }

    /// Takes a few partitions at a time if their states are large.
    fn of_whole_partitions(&self, reduction: &Reduction) -> Result<Vec<Column>> {
        let (stream, count) = (self.stream, self.partitions.len());
        let aggregation =
            Aggregation::new(&self.batch.types(), self.partition_by, [reduction.accumulator()])?;
        let step = aggregation.most_groups(stream.device());
        let mut starts = vec![0];
        for partition in (step..count).step_by(step) {
            starts.push(stream.read::<i32>(self.partitions.buffer(), partition)? as usize);
        }
        starts.push(self.batch.rows());
        let parts = starts
            .windows(2)
            .map(|ends| aggregation.spread(stream, &self.batch.slice(ends[0]..ends[1])));
        Ok(Batch::concat(stream, &parts.collect::<Result<Vec<_>>>()?)?.into_columns())
    }

    fn frames(&self, lower: Bound, upper: Bound) -> Result<Frames> {
        let (stream, rows) = (self.stream, self.batch.rows());
        let (begins, ends) = (stream.alloc::<i32>(rows)?, stream.alloc::<i32>(rows)?);
        let key = self.order_by.first();
        // SAFETY: every column and output has a value for each row, `edge` checks a value's type,
        // and frames lie within the rows.
        unsafe {
            stream.launch(FindFramesArgs {
                window: self.view(),
                key: key.map_or(NO_COLUMN, |key| self.batch.column(key.column).view()),
                direction: key
                    .map_or(Direction { descending: false, nulls_first: true }, direction),
                lower: self.edge(lower),
                upper: self.edge(upper),
                begins: begins.ptr_mut(),
                ends: ends.ptr_mut(),
            })?;
            Ok(Frames::new(begins, ends, rows))
        }
    }

    fn edge(&self, bound: Bound) -> Edge {
        let edge = |kind| Edge { kind, distance: 0, value: NO_COLUMN };
        match bound {
            Bound::Unbounded => edge(EdgeKind::Unbounded),
            Bound::Peers => edge(EdgeKind::Peers),
            Bound::Rows(distance) => Edge { distance: clamp(distance), ..edge(EdgeKind::Rows) },
            Bound::Value(column) => {
                let value = self.batch.column(column).view();
                assert_eq!(
                    value.storage,
                    self.batch.column(self.order_by[0].column).view().storage
                );
                Edge { value, ..edge(EdgeKind::Value) }
            }
        }
    }

    fn view(&self) -> WindowView {
        let runs = |starts: &Indices| Runs { starts: starts.ptr(), count: starts.len() as i32 };
        let rows = self.batch.rows() as i32;
        WindowView { rows, partitions: runs(&self.partitions), peers: runs(&self.peers) }
    }
}

/// Any distance beyond this leaves the batch, and one within it cannot overflow a position.
pub fn clamp(distance: i64) -> i64 {
    distance.clamp(i32::MIN.into(), i32::MAX.into())
}
