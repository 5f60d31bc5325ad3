//! Each family of kernels on one batch. Bandwidth counts the input once and the output once, and is
//! shown against that of a plain copy.

use std::time::Instant;

use ferro_column::{Batch, Column};
use ferro_compute::accumulators::Overflow;
use ferro_compute::accumulators::Sum;
use ferro_compute::{Aggregation, JoinTable, Pairs, Partitioner, Stretch, sort, window};
use ferro_compute::{Bound, Reduction, WindowFunction};
use ferro_device::{Result, Stream, testing};
use ferro_plan::{DataType, SortKey};

const SUM: Reduction =
    Reduction::Sum(Sum { input: 1, result: DataType::Int64, overflow: Overflow::Wrap });
const BY_KEY: [SortKey; 1] = [SortKey { column: 0, descending: false, nulls_first: true }];

/// A key with `distinct` values that lie `step` apart, and a value.
fn rows(stream: &Stream, count: usize, distinct: usize, step: i64) -> Result<Batch> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut column = |bound: usize, step: i64| -> Result<Column> {
        let values: Vec<_> = (0..count).map(|_| rng.i64(0..bound as i64) * step).collect();
        Ok(Column::new(DataType::Int64, stream.upload(&values)?, None))
    };
    Ok(Batch::new(count, vec![column(distinct, step)?, column(1000, 1)?]))
}

/// The median seconds, and bytes a second.
fn time(
    stream: &Stream,
    input: &Batch,
    mut work: impl FnMut() -> Result<Batch>,
) -> Result<(f64, f64)> {
    let bytes = input.bytes() + work()?.bytes();
    let mut seconds = [0.0; 7];
    for time in &mut seconds {
        stream.sync()?;
        let start = Instant::now();
        work()?;
        stream.sync()?;
        *time = start.elapsed().as_secs_f64();
    }
    seconds.sort_by(f64::total_cmp);
    Ok((seconds[3], bytes as f64 / seconds[3]))
}

fn main() -> Result<()> {
    let device = testing::benchmark_device();
    let (stream, count) = (&device.stream()?, device.batch_rows());
    let input = rows(stream, count, count, 1)?;
    let halves = [input.slice(0..count / 2), input.slice(count / 2..count)];
    let (_, copy_rate) = time(stream, &input, || Batch::concat(stream, &halves))?;
    println!("{count} rows on {device}; a copy moves {:.0} GB/s", copy_rate / 1e9);
    let report =
        |name: &str, input: &Batch, work: &mut dyn FnMut() -> Result<Batch>| -> Result<()> {
            let (seconds, rate) = time(stream, input, work)?;
            println!(
                "{name:<36} {:7.2} ms {:6.0} GB/s {:5.1}%",
                seconds * 1e3,
                rate / 1e9,
                100.0 * rate / copy_rate
            );
            Ok(())
        };

    let mask: Vec<_> = (0..count).map(|row| row % 3 == 0).collect();
    let mask = Column::new(DataType::Boolean, stream.upload(&mask)?, None);
    report("filter, a third kept", &input, &mut || input.filter(stream, &mask))?;
    for (keys, step) in [("dense", 1), ("sparse", 1 << 20)] {
        for groups in [1, 1000, 2000, 30_000, count / 8] {
            let input = rows(stream, count, groups, step)?;
            let aggregation = Aggregation::new(&input.types(), &[0], [SUM.accumulator()])?;
            report(&format!("sum, {groups} {keys} keys"), &input, &mut || {
                aggregation.update(stream, &input)
            })?;
        }
        let build = Column::sequence(stream, DataType::Int64, 0, 2 * step, count / 64)?;
        let (build, probe) =
            (Batch::new(count / 64, vec![build]), rows(stream, count, count / 32, step)?);
        let table = JoinTable::build(stream, &build)?;
        report(&format!("join, half match, {keys} keys"), &probe, &mut || {
            let matches = table.probe(stream, &probe.project([0]))?;
            let pairs = Pairs::find(stream, &table, &matches, Stretch::all(false, false))?;
            // SAFETY: this table found the pairs.
            let pairs = unsafe { pairs.list(stream, &table, 0..pairs.total())? };
            probe.gather(stream, &pairs.0)
        })?;
    }
    report("sort", &input, &mut || sort(stream, &input, &BY_KEY, None))?;
    let sorted = sort(stream, &rows(stream, count, count / 100, 1)?, &BY_KEY, None)?;
    let running = [WindowFunction::Aggregate {
        reduction: SUM,
        lower: Bound::Unbounded,
        upper: Bound::Rows(0),
    }];
    report("running sum", &sorted, &mut || window(stream, &sorted, &[0], &[], &running))?;
    let partitioner = Partitioner::hash(16);
    report("hash partition", &input, &mut || {
        Ok(partitioner.split(stream, &input, &input.project([0]), 0)?.batch)
    })
}
