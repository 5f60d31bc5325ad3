//! The reductions with large states, in two halves as Spark plans them.

use fastrand::Rng;
use ferro_compute::accumulators::{Collect, Estimator, Sketch, Statistic, Tally, TallyResult};
use ferro_compute::{Bound, Reduction, WindowFunction};
use ferro_exec::plan::{Aggregate, Operator, Window};
use ferro_plan::{DataType, Scalar};

use crate::harness::{Task, engine, many, rounds};
use crate::out_of_core::{both, skew};
use crate::values::{Row, TYPES, ascending, compare, compare_by, rows, shown, unordered};

const SKETCH_WORDS: usize = 7;

/// Of rows of a key, an `element` and an `Int64` or, with `merges`, of the buffers that these give.
fn reductions(element: DataType, merges: bool, finishes: bool) -> Vec<Reduction> {
    let input = |buffer| if merges { buffer } else { 1 };
    let collect = |input, distinct| {
        Reduction::Collect(Collect { input, merges, element, distinct, as_array: finishes })
    };
    let tally = |input, result| {
        let result = if finishes { result } else { TallyResult::Buffer };
        Reduction::Tally(Tally { input, merges, element, frequency: None, result })
    };
    let fractions = vec![0.0, 0.5, 1.0];
    let (raw_estimates, biases) = (vec![50.0, 300.0], vec![9.0, 1.0]);
    vec![
        collect(input(1), false),
        collect(input(2), true),
        tally(input(3), TallyResult::Percentiles { fractions, discrete: true, descending: false }),
        tally(input(4), TallyResult::Mode { descending: false }),
        Reduction::Sketch(Sketch {
            inputs: if merges { (5..5 + SKETCH_WORDS).collect() } else { vec![2] },
            merges,
            precision: 6,
            estimator: finishes.then_some(Estimator { threshold: 40.0, raw_estimates, biases }),
        }),
    ]
}

fn in_halves(task: &mut Task, types: &[DataType], rows: &[Row]) -> Operator {
    let half = |input, is_final| {
        let reductions = reductions(types[1], is_final, is_final);
        Operator::Aggregate(Aggregate { input, keys: vec![0], reductions, partial: !is_final })
    };
    half(Box::new(half(task.input(types, rows), false)), true)
}

/// Spark's `UnsafeArrayData` of values that are not null.
fn array(values: &[Scalar], element: DataType) -> Scalar {
    let pad = |bytes: &mut Vec<u8>| bytes.resize(bytes.len().next_multiple_of(8), 0);
    let (mut bytes, mut tail) = ((values.len() as u64).to_le_bytes().to_vec(), Vec::new());
    bytes.resize(8 + values.len().div_ceil(64) * 8, 0);
    let tail_start = bytes.len() + 8 * values.len();
    for value in values {
        let mut in_tail = |data: &[u8]| {
            let slot = ((tail_start + tail.len()) << 32 | data.len()) as u64;
            tail.extend(data);
            pad(&mut tail);
            slot
        };
        let slot = match *value {
            Scalar::Bytes(ref text) => in_tail(text),
            Scalar::Int(wide) if element.width() == 16 => {
                let size = (1..16).find(|size| wide >> (8 * size - 1) == wide >> 127).unwrap_or(16);
                in_tail(&wide.to_be_bytes()[16 - size..])
            }
            Scalar::Int(number) => number as u64,
            Scalar::Float(real) if element == DataType::Float32 => (real as f32).to_bits().into(),
            Scalar::Float(real) => real.to_bits(),
            Scalar::Null => unreachable!(),
        };
        bytes.extend(&slot.to_le_bytes()[..element.width().min(8)]);
    }
    pad(&mut bytes);
    Scalar::Bytes([bytes, tail].concat())
}

/// The key and all results but the sketch's.
fn by_definition(group: &[Row], element: DataType) -> Row {
    let values = group.iter().map(|row| row[1].clone());
    let mut values: Vec<_> = values.filter(|value| *value != Scalar::Null).collect();
    let mut set = Vec::new();
    for value in &values {
        set.extend((!set.contains(value)).then(|| value.clone()));
    }
    let mut row = vec![group[0][0].clone(), array(&values, element), array(&set, element)];
    // The two zeros count apart, and the negative one is first.
    let bits =
        |value: &Scalar| if let Scalar::Float(real) = value { real.to_bits() as i64 } else { 0 };
    let order = |a: &Scalar, b: &Scalar| compare(a, b).then(bits(a).cmp(&bits(b)));
    values.sort_by(order);
    let runs: Vec<_> = values.chunk_by(|a, b| order(a, b).is_eq()).collect();
    for rank in [0, values.len().div_ceil(2), values.len()] {
        let value = values.get(rank.saturating_sub(1)).map_or(Scalar::Null, Scalar::clone);
        row.extend([Scalar::Int(values.len() as i128), value.clone(), value]);
    }
    let most_frequent = runs.iter().rev().max_by_key(|run| run.len());
    row.push(most_frequent.map_or(Scalar::Null, |run| run[0].clone()));
    row
}

#[test]
fn collections_agree_with_their_definitions() {
    let (engine, mut rng) = (engine(64 << 20), Rng::with_seed(30));
    for round in rounds(2 * TYPES.len()) {
        let types = [DataType::Int32, TYPES[round / 2], DataType::Int64];
        let mut input = rows(&mut rng, &types, [60, 9000][round % 2], [9, 300][round % 2]);
        if round % 4 == 1 {
            skew(&mut input);
        }
        let mut task = Task::new(&engine);
        let plan = in_halves(&mut task, &types, &input);
        let mut actual = task.run(plan).unwrap();
        actual.iter_mut().for_each(|row| drop(row.pop()));

        input.sort_by(|a, b| compare_by(&ascending(1), a, b));
        let groups = input.chunk_by(|a, b| a[0] == b[0]);
        let expected: Vec<_> = groups.map(|group| by_definition(group, types[1])).collect();
        assert!(unordered(&actual) == unordered(&expected), "round {round}, {types:?}");
    }
}

#[test]
fn many_small_groups_and_a_large_one_in_little_memory() {
    let mut rng = Rng::with_seed(31);
    for round in rounds(4) {
        let types =
            [DataType::Int32, [DataType::String, DataType::Int16][round % 2], DataType::Int64];
        let mut input = rows(&mut rng, &types, many(20_000), 15_000);
        if round >= 2 {
            skew(&mut input[..3000]);
        }
        let [expected, actual] = both(round, |task| in_halves(task, &types, &input));
        assert!(unordered(&actual) == unordered(&expected), "round {round}");
    }
}

#[test]
fn a_partial_aggregate_without_keys_hands_on_lists_that_fill_a_batch() {
    let types = [DataType::Int32, DataType::Int64, DataType::Int64];
    let input = rows(&mut Rng::with_seed(34), &types, 60_000, 9);
    let [roomy, cramped] = both(0, |task| {
        let (input, mut reductions) =
            (task.input(&types, &input), reductions(types[1], false, true));
        reductions.truncate(1);
        Operator::Aggregate(Aggregate { input, keys: vec![], reductions, partial: true })
    });
    assert!(roomy.len() == 1 && cramped.len() > 1);
    let mut values: Vec<_> = input.iter().map(|row| row[1].clone()).collect();
    values.retain(|value| *value != Scalar::Null);
    for row in cramped {
        let Scalar::Bytes(bytes) = &row[0] else { panic!("a list is never null") };
        let count = usize::from_le_bytes(bytes[..8].try_into().unwrap());
        assert!(row[0] == array(values.drain(..count).as_slice(), types[1]));
    }
    assert!(values.is_empty());
}

#[test]
fn whole_partitions_in_little_memory() {
    let mut rng = Rng::with_seed(32);
    for round in rounds(2) {
        let types = [DataType::Int32, DataType::Int8, DataType::Int64];
        let mut input = rows(&mut rng, &types, many(20_000), 5000);
        skew(&mut input);
        input.sort_by(|a, b| compare_by(&ascending(1), a, b));
        let (lower, upper) = (Bound::Unbounded, Bound::Unbounded);
        let [expected, actual] = both(round, |task| {
            // Not the list, which each of the large partition's rows would repeat.
            let functions = reductions(types[1], false, true).into_iter().skip(1);
            let functions =
                functions.map(|reduction| WindowFunction::Aggregate { reduction, lower, upper });
            let (input, functions) = (task.input(&types, &input), functions.collect());
            Operator::Window(Window { input, partition_by: vec![0], order_by: vec![], functions })
        });
        assert!(shown(&actual) == shown(&expected), "round {round}");
    }
}

#[test]
fn statistics_agree_with_two_passes() {
    let types = [DataType::Int32, DataType::Float64, DataType::Float64];
    let mut rng = Rng::with_seed(33);
    let mut row = |at| {
        let x = rng.f64().powi(3);
        vec![Scalar::Int(at % 3), Scalar::Float(x), Scalar::Float(x + rng.f64())]
    };
    let input: Vec<_> = (0..many(30_000) as i128).map(&mut row).collect();
    let statistic = |inputs: &[usize], width| {
        let (inputs, paired) = (inputs.to_vec(), inputs.len() == 2);
        Reduction::Statistic(Statistic { inputs, merges: false, paired, width })
    };
    let real = |value: &Scalar| if let Scalar::Float(real) = *value { real } else { panic!() };
    for results in both(0, |task| {
        let (input, reductions) =
            (task.input(&types, &input), vec![statistic(&[1], 5), statistic(&[1, 2], 6)]);
        Operator::Aggregate(Aggregate { input, keys: vec![0], reductions, partial: false })
    }) {
        assert_eq!(results.len(), 3);
        for result in results {
            let group = || input.iter().filter(|row| row[0] == result[0]);
            let sum = |of: &dyn Fn(f64, f64) -> f64| {
                group().map(|row| of(real(&row[1]), real(&row[2]))).sum::<f64>()
            };
            let n = group().count() as f64;
            let (mx, my) = (sum(&|x, _| x) / n, sum(&|_, y| y) / n);
            let moment = |i, j| sum(&|x, y| (x - mx).powi(i) * (y - my).powi(j));
            let central = [n, mx, moment(2, 0), moment(3, 0), moment(4, 0)];
            let paired = [n, mx, my, moment(1, 1), moment(2, 0), moment(0, 2)];
            for (actual, expected) in result[1..].iter().zip(central.iter().chain(&paired)) {
                assert!(
                    (real(actual) / expected - 1.0).abs() < 1e-9,
                    "{actual:?} is not {expected}"
                );
            }
        }
    }
}
