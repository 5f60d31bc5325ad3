//! Sorts, limits and windows.

use fastrand::Rng;
use ferro_column::Batch;
use ferro_compute::{Bound, WindowFunction, sort};
use ferro_device::testing;
use ferro_exec::plan::{Operator, Window};
use ferro_plan::{DataType, Scalar, SortKey};

use crate::aggregate::{exact_reductions, reduce};
use crate::harness::{Task, engine};
use crate::values::{Row, any_order, any_types, ascending, compare_by, rows, shown};

#[test]
fn sorts_are_stable_and_limits_cut_them() {
    let (engine, mut rng) = (engine(16 << 20), Rng::with_seed(5));
    for round in 0..40 {
        let (types, keys) = (any_types(&mut rng, 3), any_order(&mut rng, 0..1 + round % 2));
        let count = if round < 4 { 20_000 } else { rng.usize(..200) };
        let mut expected = rows(&mut rng, &types, count, [8, 3000][round / 2 % 2]);
        let (limit, offset) = ((round % 3 == 0).then(|| rng.usize(..150)), rng.usize(..20));

        let mut task = Task::new(&engine);
        let sort =
            Operator::Sort { input: task.input(&types, &expected), keys: keys.clone(), limit };
        let actual =
            task.run(Operator::Limit { input: Box::new(sort), offset, limit: Some(15_000) });

        expected.sort_by(|a, b| compare_by(&keys, a, b));
        let expected: Vec<_> =
            expected.into_iter().take(limit.unwrap_or(count)).skip(offset).take(15_000).collect();
        assert_eq!(shown(&actual.unwrap()), shown(&expected), "round {round}, {types:?}");
    }
}

/// Few or many distinct values decide between radix and merge sorts, and how keys share words.
#[test]
fn large_batches_sort_by_keys_of_any_types() {
    let (stream, mut rng) = (testing::stream(), Rng::with_seed(9));
    for round in 0..30 {
        let (types, keys) = (any_types(&mut rng, 4), any_order(&mut rng, 0..1 + round % 3));
        let mut expected = rows(&mut rng, &types, 8500, [1, 2, 5, 3000][round % 4]);
        if round % 5 == 0 {
            expected.retain(|row| !row.contains(&Scalar::Null));
            expected = expected.iter().cycle().take(8500).cloned().collect();
        }
        let limit = rng.bool().then(|| rng.usize(..100));
        let batch = Batch::from_rows(&stream, &types, &expected).unwrap();
        let actual = sort(&stream, &batch, &keys, limit).unwrap().to_rows(&stream).unwrap();
        expected.sort_by(|a, b| compare_by(&keys, a, b));
        expected.truncate(limit.unwrap_or(usize::MAX));
        assert!(shown(&actual) == shown(&expected), "round {round}, {types:?}");
    }
}

/// Columns: partition, order key, a second value of the key's type, any value, an `Int64`.
fn evaluate(function: &WindowFunction, partition: &[Row], row: usize, order: &[SortKey]) -> Row {
    let before =
        |bound: &Row| partition.partition_point(|other| compare_by(order, other, bound).is_lt());
    let through =
        |bound: &Row| partition.partition_point(|other| compare_by(order, other, bound).is_le());
    let (current, size) = (&partition[row], partition.len());
    let edge = |bound, upper: bool| {
        let search = |bound: &Row| if upper { through(bound) } else { before(bound) };
        match bound {
            Bound::Unbounded => usize::from(upper) * size,
            Bound::Rows(distance) => {
                (row as i64 + distance + i64::from(upper)).clamp(0, size as i64) as usize
            }
            Bound::Peers => search(current),
            Bound::Value(column) => search(&vec![Scalar::Null, current[column].clone()]),
        }
    };
    let frame = |lower, upper| partition.get(edge(lower, false)..edge(upper, true)).unwrap_or(&[]);
    let int = |value: usize| Scalar::Int(value as i128);
    let value = match *function {
        WindowFunction::RowNumber => int(row + 1),
        WindowFunction::Rank => int(before(current) + 1),
        WindowFunction::DenseRank => {
            int(partition[..=row].chunk_by(|a, b| compare_by(order, a, b).is_eq()).count())
        }
        WindowFunction::PercentRank => {
            Scalar::Float(before(current) as f64 / (size - 1).max(1) as f64)
        }
        WindowFunction::CumeDist => Scalar::Float(through(current) as f64 / size as f64),
        WindowFunction::Ntile(buckets) => {
            let mut dealt: Vec<_> = (0..size).map(|i| i % buckets as usize + 1).collect();
            dealt.sort();
            int(dealt[row])
        }
        WindowFunction::Offset { input, rows, default } => {
            let other = partition.get(row.wrapping_add_signed(rows as isize));
            other.map_or(&current[default], |other| &other[input]).clone()
        }
        WindowFunction::Nth { input, n, ignore_nulls, lower, upper } => {
            let values = frame(lower, upper).iter().map(|row| &row[input]);
            let mut values = values.filter(|value| !ignore_nulls || **value != Scalar::Null);
            let index = n.unsigned_abs() as usize - 1;
            let found = if n > 0 { values.nth(index) } else { values.nth_back(index) };
            found.cloned().unwrap_or(Scalar::Null)
        }
        WindowFunction::Aggregate { ref reduction, lower, upper } => {
            return reduce(reduction, frame(lower, upper));
        }
    };
    vec![value]
}

#[test]
fn window_functions_agree_with_their_definitions() {
    use WindowFunction::*;
    let (engine, mut rng) = (engine(16 << 20), Rng::with_seed(6));
    for round in 0..16 {
        let drawn = any_types(&mut rng, 3);
        let types = [drawn[0], drawn[1], drawn[1], drawn[2], DataType::Int64];
        let mut input = rows(&mut rng, &types, if round == 0 { 1500 } else { round * 9 }, 9);
        let order_by = any_order(&mut rng, 1..2);
        input.sort_by(|a, b| compare_by(&ascending(1), a, b).then(compare_by(&order_by, a, b)));

        let lag = Offset { input: 1, rows: rng.i64(-3..4), default: 2 };
        let mut functions =
            vec![RowNumber, Rank, DenseRank, PercentRank, CumeDist, Ntile(rng.u32(1..9)), lag];
        let mut bound = || {
            [Bound::Unbounded, Bound::Rows(rng.i64(-9..9)), Bound::Peers, Bound::Value(2)]
                [rng.usize(..4)]
        };
        for (n, ignore_nulls) in [(3, true), (-1, true), (2, false), (-4, false)] {
            functions.push(Nth { input: 3, n, ignore_nulls, lower: bound(), upper: bound() });
        }
        let framed = |reduction| Aggregate { reduction, lower: bound(), upper: bound() };
        functions.extend(exact_reductions(3, 4).into_iter().map(framed));

        let mut expected = Vec::new();
        for partition in input.chunk_by(|a, b| compare_by(&ascending(1), a, b).is_eq()) {
            for (index, row) in partition.iter().enumerate() {
                let results = functions
                    .iter()
                    .flat_map(|function| evaluate(function, partition, index, &order_by));
                expected.push(row.iter().cloned().chain(results).collect());
            }
        }
        let mut task = Task::new(&engine);
        let window = Window {
            input: task.input(&types, &input),
            partition_by: vec![0],
            order_by,
            functions,
        };
        assert_eq!(
            shown(&task.run(Operator::Window(window)).unwrap()),
            shown(&expected),
            "round {round}"
        );
    }
}
