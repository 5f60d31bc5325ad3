use fastrand::Rng;
use ferro_compute::Reduction;
use ferro_compute::accumulators::Overflow;
use ferro_compute::accumulators::{
    BitOr, BitXor, BloomFilter, Count, Extreme, First, Last, Max, Min, Moments, Sum,
};
use ferro_exec::Error;
use ferro_exec::plan::{Aggregate, Operator};
use ferro_plan::{DataType, Scalar};

use crate::harness::{Task, engine};
use crate::values::{Row, WIDE, any_types, ascending, compare, compare_by, rows, unordered};

/// Every reduction that gives exact results, on columns `any` and `exact` (an `Int64`).
pub fn exact_reductions(any: usize, exact: usize) -> Vec<Reduction> {
    vec![
        Reduction::Count(Count { input: None }),
        Reduction::Count(Count { input: Some(any) }),
        Reduction::Sum(Sum { input: exact, result: DataType::Int64, overflow: Overflow::Wrap }),
        Reduction::Sum(Sum { input: exact, result: DataType::Int64, overflow: Overflow::Null }),
        Reduction::Min(Min { input: any }),
        Reduction::Max(Max { input: any }),
        Reduction::Extreme(Extreme { by: any, input: exact, greatest: true }),
        Reduction::Extreme(Extreme { by: exact, input: any, greatest: false }),
        Reduction::BitOr(BitOr { input: exact }),
        Reduction::BitXor(BitXor { input: exact }),
        Reduction::First(First { input: any, ignore_nulls: false }),
        Reduction::Last(Last { input: any, ignore_nulls: true }),
    ]
}

pub fn reduce(reduction: &Reduction, rows: &[Row]) -> Row {
    let all = |column: usize| rows.iter().map(move |row| row[column].clone());
    let present = |column| all(column).filter(|value| *value != Scalar::Null);
    let integers = |column| {
        present(column).map(|value| if let Scalar::Int(value) = value { value } else { panic!() })
    };
    let result = match *reduction {
        Reduction::Count(Count { input }) => {
            Some(Scalar::Int(input.map_or(rows.len(), |input| present(input).count()) as i128))
        }
        Reduction::Sum(Sum { input, overflow, .. }) => {
            let total = integers(input).reduce(|a, b| a + b);
            let kept =
                total.filter(|&total| overflow == Overflow::Wrap || i64::try_from(total).is_ok());
            kept.map(|total| Scalar::Int((total as i64).into()))
        }
        Reduction::Min(Min { input }) => present(input).min_by(compare),
        Reduction::Max(Max { input }) => present(input).min_by(|a, b| compare(b, a)),
        Reduction::Extreme(Extreme { by, input, greatest }) => {
            let order = |a: &&Row, b: &&Row| {
                if greatest { compare(&a[by], &b[by]) } else { compare(&b[by], &a[by]) }
            };
            let best = rows.iter().filter(|row| row[by] != Scalar::Null).max_by(order);
            return [by, input].map(|at| best.map_or(Scalar::Null, |row| row[at].clone())).into();
        }
        Reduction::BitOr(BitOr { input }) => integers(input).reduce(|a, b| a | b).map(Scalar::Int),
        Reduction::BitXor(BitXor { input }) => {
            integers(input).reduce(|a, b| a ^ b).map(Scalar::Int)
        }
        Reduction::First(First { input, .. }) => all(input).next(),
        Reduction::Last(Last { input, .. }) => present(input).next_back(),
        _ => unreachable!(),
    };
    vec![result.unwrap_or(Scalar::Null)]
}

fn aggregate(
    types: &[DataType],
    rows: &[Row],
    keys: usize,
    reductions: &[Reduction],
) -> Result<Vec<Row>, Error> {
    let mut task = Task::new(&engine(32 << 20));
    let (input, keys) = (task.input(types, rows), (0..keys).collect());
    task.run(Operator::Aggregate(Aggregate {
        input,
        keys,
        reductions: reductions.into(),
        partial: false,
    }))
}

#[test]
fn groups_agree_with_sorting() {
    let mut rng = Rng::with_seed(3);
    for round in 0..36 {
        let keys = round % 3;
        let types = [any_types(&mut rng, keys + 1), vec![DataType::Int64]].concat();
        let count = [20_000, 0, 1, 50, 50, 700][round / 6];
        let mut input = rows(&mut rng, &types, count, [7, 9000][round % 2]);
        let reductions = exact_reductions(keys, keys + 1);
        let actual = aggregate(&types, &input, keys, &reductions).unwrap();

        let order = ascending(keys);
        input.sort_by(|a, b| compare_by(&order, a, b));
        let groups: Vec<&[Row]> = if keys == 0 {
            vec![&input]
        } else {
            input.chunk_by(|a, b| compare_by(&order, a, b).is_eq()).collect()
        };
        let result = |group: &&[Row]| {
            let keys = (0..keys).map(|key| group[0][key].clone());
            keys.chain(reductions.iter().flat_map(|reduction| reduce(reduction, group))).collect()
        };
        let expected: Vec<Row> = groups.iter().map(result).collect();
        assert_eq!(unordered(&actual), unordered(&expected), "round {round}, {types:?}");
    }
}

#[test]
fn a_partial_aggregate_stops_grouping_keys_that_do_not_repeat() {
    let (engine, types) = (engine(64 << 20), [DataType::Int32]);
    let distinct_then_same = (0..150_000).map(|row| vec![Scalar::Int(row.min(100_000))]);
    let mut task = Task::new(&engine);
    let input = task.input(&types, &distinct_then_same.collect::<Vec<_>>());
    let reductions = vec![Reduction::Count(Count { input: None })];
    let partial = Aggregate { input, keys: vec![0], reductions, partial: true };
    let output = task.run(Operator::Aggregate(partial)).unwrap();
    assert_eq!(output.len(), 150_000);
    assert!(output.iter().all(|row| row[1] == Scalar::Int(1)));
}

#[test]
fn a_sum_overflows_only_if_its_total_does() {
    let largest = 10_i128.pow(38) - 1;
    let sum = |values: &[i128], overflow| {
        let rows: Vec<_> = values.iter().map(|&value| vec![Scalar::Int(value)]).collect();
        let result = aggregate(
            &[WIDE],
            &rows,
            0,
            &[Reduction::Sum(Sum { input: 0, result: WIDE, overflow })],
        );
        result.unwrap().remove(0)
    };
    let there_and_back = [vec![largest; 20_000], vec![-largest; 20_000], vec![-5]].concat();
    assert_eq!(sum(&there_and_back, Overflow::Flag), [Scalar::Int(-5), Scalar::Int(0)]);
    assert_eq!(sum(&[largest, 1], Overflow::Null), [Scalar::Null]);
    // This total is 2^128, whose low 128 bits would fit.
    assert_eq!(sum(&[1 << 126; 4], Overflow::Null), [Scalar::Null]);
    assert_eq!(sum(&[-largest, -1], Overflow::Flag)[1], Scalar::Int(1));
}

#[test]
fn float_sums_and_moments() {
    let count = 30_000.0;
    let rows: Vec<_> =
        (0..count as usize).map(|i| vec![Scalar::Float(i as f64), Scalar::Float(0.1)]).collect();
    let sum = Reduction::Sum(Sum { input: 0, result: DataType::Float64, overflow: Overflow::Wrap });
    let reductions = [
        sum,
        Reduction::Moments(Moments { inputs: vec![0] }),
        Reduction::Moments(Moments { inputs: vec![1] }),
    ];
    let actual = aggregate(&[DataType::Float64; 2], &rows, 0, &reductions).unwrap();
    let mean = (count - 1.0) / 2.0;
    let expected =
        [count * mean, count, mean, count * (count * count - 1.0) / 12.0, count, 0.1, 0.0];
    for (actual, expected) in actual[0].iter().zip(expected) {
        assert!(
            matches!(actual, Scalar::Float(actual) if (actual - expected).abs() <= 1e-12 * expected)
        );
    }
}

#[test]
fn the_union_of_bloom_filters_is_the_filter_of_the_union() {
    let filter = |data_type, rows: &[Row], null_if_empty| {
        let reduction =
            Reduction::BloomFilter(BloomFilter { input: 0, words: 64, hashes: 3, null_if_empty });
        aggregate(&[data_type], rows, 0, &[reduction]).unwrap().remove(0)
    };
    let values = rows(&mut Rng::with_seed(4), &[DataType::Int64], 300, 1000);
    let parts =
        [&values[..100], &[], &values[100..]].map(|part| filter(DataType::Int64, part, false));
    assert_ne!(parts[0], parts[2]);
    assert_eq!(filter(DataType::Binary, &parts, true), filter(DataType::Int64, &values, true));
    assert_eq!(filter(DataType::Binary, &parts[1..2], true), [Scalar::Null]);
}
