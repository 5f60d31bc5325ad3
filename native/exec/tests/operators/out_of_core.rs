//! Inputs many times larger than an operator's step, and allocations that fail at seeded points. The
//! rows must be those that a roomy device gives, which the other tests check against definitions.

use std::sync::Arc;
use std::thread;

use fastrand::Rng;
use ferro_compute::{Bound, WindowFunction};
use ferro_device::{Device, Faults, Options, testing};
use ferro_exec::Engine;
use ferro_exec::plan::JoinKind::*;
use ferro_exec::plan::{Aggregate, Operator, Side, Window};
use ferro_plan::{DataType, Scalar};

use crate::aggregate::exact_reductions;
use crate::harness::{Task, engine, is_sanitized, many, rounds};
use crate::join::Case;
use crate::values::{Row, any_order, any_types, ascending, compare_by, rows, shown, unordered};

const POOL: usize = 4 << 20;

fn cramped(seed: Option<u64>) -> Arc<Engine> {
    let faults = Faults { allocation_seed: seed, ..Faults::default() };
    let (device_memory, host_memory) = (Some(POOL), Some(POOL));
    let options = Options { device_memory, host_memory, faults, ..testing::options() };
    Arc::new(Engine::new(Device::open(&options).unwrap()))
}

/// The rows on a roomy device and on a cramped one, where odd rounds have failing allocations.
pub fn both(round: usize, plan: impl Fn(&mut Task) -> Operator) -> [Vec<Row>; 2] {
    [engine(1 << 30), cramped((round % 2 == 1 && !is_sanitized()).then_some(round as u64))].map(
        |engine| {
            let mut task = Task::new(&engine);
            let root = plan(&mut task);
            let rows = task.run(root).unwrap();
            engine.broadcasts.remove(0);
            let usage = engine.device.usage();
            assert_eq!((usage.device_used, usage.host_used, usage.disk_used), (0, 0, 0));
            rows
        },
    )
}

/// Gives four rows in five the first row's first column.
pub fn skew(rows: &mut [Row]) {
    let common = rows.iter().map(|row| row[0].clone()).find(|key| *key != Scalar::Null).unwrap();
    rows.iter_mut()
        .enumerate()
        .filter(|(at, _)| at % 5 > 0)
        .for_each(|(_, row)| row[0] = common.clone());
}

#[test]
fn sorts() {
    let mut rng = Rng::with_seed(20);
    for round in rounds(6) {
        let (types, keys) = (any_types(&mut rng, 3), any_order(&mut rng, 0..1 + round % 2));
        let mut input = rows(&mut rng, &types, many(40_000), 30_000);
        if round >= 3 {
            skew(&mut input);
        }
        let limit = (round % 3 == 2).then_some(input.len() * 2 / 3);
        let sort = |task: &mut Task| Operator::Sort {
            input: task.input(&types, &input),
            keys: keys.clone(),
            limit,
        };
        let [expected, actual] = both(round, sort);
        assert!(shown(&actual) == shown(&expected), "round {round}, {types:?}");
    }
}

#[test]
fn aggregates() {
    let mut rng = Rng::with_seed(21);
    for round in rounds(4) {
        let types = [vec![DataType::Int64], any_types(&mut rng, 2), vec![DataType::Int64]].concat();
        let mut input = rows(&mut rng, &types, many(40_000), 20_000);
        if round >= 2 {
            skew(&mut input);
        }
        let [expected, actual] = both(round, |task| {
            let (input, keys) = (task.input(&types, &input), (0..1 + round % 2).collect());
            Operator::Aggregate(Aggregate {
                input,
                keys,
                reductions: exact_reductions(2, 3),
                partial: false,
            })
        });
        assert!(unordered(&actual) == unordered(&expected), "round {round}, {types:?}");
    }
}

#[test]
fn joins_of_every_kind_with_a_key_that_most_build_rows_have() {
    let mut rng = Rng::with_seed(22);
    let kinds =
        [Inner, LeftOuter, RightOuter, LeftSemi, LeftAnti, Existence, NullAwareAnti, FullOuter];
    for round in rounds(16) {
        let kind = kinds[round % 8];
        let keys = vec![[DataType::Int64, DataType::String][rng.usize(..2)]];
        let conditional = kind != NullAwareAnti && round >= 8;
        let mut case = Case { keys, left: Vec::new(), right: Vec::new(), kind, conditional };
        let types = case.types();
        case.right = rows(&mut rng, &types, many(20_000), 100_000);
        skew(&mut case.right);
        case.right.retain(|row| kind != NullAwareAnti || row[0] != Scalar::Null);
        case.left = rows(&mut rng, &types, 3000, 100_000);
        case.left.retain(|row| row[0] != case.right[1][0]);
        case.left.extend(case.right[..3].iter().cloned());

        let [expected, actual] = both(round + round / 8, |task| {
            let right = Operator::Broadcast {
                slot: task.slot_of(&types, &case.right),
                id: 0,
                types: types.clone(),
            };
            case.plan(task.input(&types, &case.left), Box::new(right), Some(Side::Right))
        });
        assert!(unordered(&actual) == unordered(&expected), "{kind:?}, round {round}");
        if !matches!((kind, conditional), (RightOuter | FullOuter, _) | (LeftOuter, true)) {
            let left =
                |rows: &[Row]| shown(&rows.iter().map(|row| row[..2].to_vec()).collect::<Vec<_>>());
            assert!(left(&actual) == left(&expected), "{kind:?} keeps the probe order");
        }
    }
}

#[test]
fn a_key_that_is_common_on_both_sides_and_a_nested_loop() {
    let mut rng = Rng::with_seed(23);
    for (round, keys) in [vec![DataType::Int32], vec![]].into_iter().enumerate() {
        let mut case = Case {
            keys,
            left: Vec::new(),
            right: Vec::new(),
            kind: LeftSemi,
            conditional: round == 1,
        };
        let types = case.types();
        case.right = rows(&mut rng, &types, many(30_000), 9000);
        case.left = rows(&mut rng, &types, [many(30_000), 40][round], 9000);
        for row in case.left.iter_mut().chain(&mut case.right).skip(9).filter(|_| round == 0) {
            row[0] = Scalar::Int(7);
        }
        let [expected, actual] = both(round, |task| {
            case.plan(
                task.input(&types, &case.left),
                task.input(&types, &case.right),
                Some(Side::Right),
            )
        });
        assert!(!expected.is_empty() && shown(&actual) == shown(&expected), "round {round}");
    }
}

#[test]
fn windows_with_a_partition_larger_than_a_step() {
    use WindowFunction::*;
    let mut rng = Rng::with_seed(24);
    for round in rounds(8) {
        let drawn = any_types(&mut rng, 1);
        let types = [DataType::Int32, DataType::Int64, DataType::Int64, drawn[0], DataType::Int64];
        let mut input = rows(&mut rng, &types, many(12_000), [12, 5000][round / 4]);
        skew(&mut input);
        let order_by = any_order(&mut rng, 1..2);
        // As in SQL, a frame's bound is a fixed distance from the row's key.
        let distance = rng.i128(-3..4);
        for row in &mut input {
            if let Scalar::Int(key) = row[1] {
                (row[1], row[2]) = (Scalar::Int(key % 2000), Scalar::Int(key % 2000 + distance));
            } else {
                row[2] = Scalar::Null;
            }
        }
        input.sort_by(|a, b| compare_by(&ascending(1), a, b).then(compare_by(&order_by, a, b)));

        let far = |rng: &mut Rng| rng.i64(-9..9) * [1, 500][rng.usize(..2)];
        let lag = Offset { input: 1, rows: far(&mut rng), default: 2 };
        let mut functions = vec![RowNumber, Rank, DenseRank, PercentRank, CumeDist, Ntile(7), lag];
        let mut bound = || {
            [Bound::Unbounded, Bound::Rows(far(&mut rng)), Bound::Peers, Bound::Value(2)]
                [rng.usize(..4)]
        };
        for (n, ignore_nulls) in [(3, true), (-1, true), (2500, false), (-1500, true)] {
            functions.push(Nth { input: 3, n, ignore_nulls, lower: bound(), upper: bound() });
        }
        let framed = |reduction| Aggregate { reduction, lower: bound(), upper: bound() };
        functions.extend(exact_reductions(3, 4).into_iter().map(framed));

        let [expected, actual] = both(round, |task| {
            let (input, order_by, functions) =
                (task.input(&types, &input), order_by.clone(), functions.clone());
            Operator::Window(Window { input, partition_by: vec![0], order_by, functions })
        });
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.chunks(1).zip(expected.chunks(1)) {
            assert_eq!(shown(actual), shown(expected), "round {round}, {functions:?}");
        }
    }
}

#[test]
fn tasks_that_each_want_the_whole_pool_all_finish() {
    let (engine, types) = (cramped(None), [DataType::Int64, DataType::String]);
    thread::scope(|scope| {
        for seed in 0..4 {
            let engine = &engine;
            scope.spawn(move || {
                let mut input = rows(&mut Rng::with_seed(seed), &types, many(60_000), 50_000);
                let mut task = Task::new(engine);
                let sort = Operator::Sort {
                    input: task.input(&types, &input),
                    keys: ascending(2),
                    limit: None,
                };
                let actual = task.run(sort).unwrap();
                input.sort_by(|a, b| compare_by(&ascending(2), a, b));
                assert!(shown(&actual) == shown(&input));
            });
        }
    });
    assert_eq!(engine.device.usage().device_used, 0);
}
