//! Demand, halving and cancellation, and failures that a limit or an earlier match hides.

use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use ferro_compute::Reduction;
use ferro_compute::accumulators::Collect;
use ferro_device::Cancellation;
use ferro_exec::Error;
use ferro_exec::plan::{Aggregate, Join, JoinKind, Operator, Side};
use ferro_plan::DataType::{Boolean, Int32};
use ferro_plan::{Comparison, DataType, Function, Op, Primitive, Scalar};

use crate::expressions::{call, int, ints, list, node, primitive, repeated};
use crate::harness::{Task, column, columns, engine, is_sanitized};
use crate::values::Row;

fn limited(input: Operator, limit: usize) -> Operator {
    Operator::Limit { input: Box::new(input), offset: 0, limit: Some(limit) }
}

fn measured(input: Operator) -> Operator {
    Operator::Measured { id: 0, name: "counted".into(), input: Box::new(input) }
}

/// Of rows of a key and a number. The condition divides 1 by the sum of the numbers, and wants it positive.
fn join(task: &mut Task, sides: [&[Row]; 2], kind: JoinKind) -> Join {
    let sum = call(Function::Add, Int32, [column(1, Int32), column(3, Int32)]);
    let quotient = call(Function::Divide, Int32, [sum, int(100)]);
    let holds = call(Function::Compare(Comparison::Greater), Boolean, [quotient, int(0)]);
    let [left, right] = sides.map(|rows| task.input(&[Int32; 2], rows));
    let (left_keys, right_keys) = (columns(&[Int32]), columns(&[Int32]));
    let (condition, build) = (Some(list([holds])), Some(Side::Right));
    Join {
        left,
        right,
        left_keys,
        right_keys,
        condition,
        kind,
        build,
        last_first: true,
        finishes_rows: true,
        band: None,
    }
}

#[test]
fn a_limit_bounds_the_work_below_it() {
    let engine = engine(256 << 20);
    let input = ints((0..50_000).map(|row| [row % 2, row % 7 + 1]));
    let plans: [&dyn Fn(&mut Task) -> Operator; 3] = [
        &|task| measured(*task.input(&[Int32; 2], &input)),
        &|task| measured(Operator::Join(join(task, [&input, &input], JoinKind::Inner))),
        &|task| {
            let input = task.input(&[Int32; 2], &input);
            let input = Box::new(Operator::Project { input, columns: list([int(i32::MAX)]) });
            measured(Operator::Repeat { input })
        },
    ];
    for plan in plans {
        let mut task = Task::new(&engine);
        let plan = limited(plan(&mut task), 3);
        let mut execution = task.open(plan, None);
        assert_eq!(execution.advance(false).unwrap(), Some(3));
        assert_eq!(execution.advance(false).unwrap(), None);
        assert!(execution.metrics()[0].rows <= 6, "{:?}", execution.metrics());
    }
}

#[test]
fn a_step_whose_output_outgrows_the_pool_is_halved() {
    let rows = if is_sanitized() { 2000 } else { 20_000 };
    let mut task = Task::new(&engine(32 << 20));
    let input = task.input(&[Int32], &ints((0..rows).map(|row| [row as i32 / 10])));
    let shared = node(Op::Literal(Scalar::Bytes(vec![b'x'; 4000])), DataType::String, []);
    let input = Box::new(Operator::Project { input, columns: list([column(0, Int32), shared]) });
    let element = DataType::String;
    let collect = Collect { input: 1, merges: false, element, distinct: false, as_array: true };
    let (keys, reductions) = (vec![0], vec![Reduction::Collect(collect)]);
    let input =
        Box::new(Operator::Aggregate(Aggregate { input, keys, reductions, partial: false }));
    let sizes = list([primitive(Primitive::Size, Int32, [column(1, DataType::Binary)])]);
    assert_eq!(
        task.run(Operator::Project { input, columns: sizes }).unwrap(),
        ints(vec![[10]; rows / 10])
    );
}

/// Heavy rows are evaluated apart, and their results count for the step all the same.
#[test]
fn a_step_with_heavy_rows_is_halved_too() {
    let mut task = Task::new(&engine(32 << 20));
    let count = if is_sanitized() { 6 } else { 60 };
    let input = task.input(&[Int32], &ints(vec![[1_100_000]; count]));
    let columns = list([repeated("a", column(0, Int32)), repeated("b", int(9000))]);
    let mut execution = task.open(Operator::Project { input, columns }, None);
    let batches: Vec<_> = std::iter::from_fn(|| execution.advance(false).unwrap()).collect();
    assert!(
        batches.iter().sum::<usize>() == count && batches.iter().all(|&rows| rows <= 2),
        "{batches:?}"
    );
}

/// Each of these kernels would run for minutes or hours. One heavy row goes to the host, and many stay.
#[test]
fn a_cancelled_task_stops_inside_a_kernel() {
    let long = |text| repeated(text, column(0, Int32));
    let ends_in_b =
        primitive(Primitive::Concat, DataType::String, [long("a"), repeated("b", int(1))]);
    let spin = |step| node(Op::Loop(0), Int32, [int(0), int(i32::MAX), step]);
    let endless = [
        primitive(Primitive::Levenshtein, Int32, [long("ab"), long("ba"), int(i32::MAX)]),
        primitive(Primitive::Contains, Boolean, [long("aa"), ends_in_b]),
        spin(spin(column(0, Int32))),
    ];
    let engine = engine(4 << 30);
    for (expr, rows) in endless.iter().flat_map(|expr| [(expr.clone(), 1), (expr.clone(), 70)]) {
        let (mut task, killed) = (Task::new(&engine), Cancellation::new(&engine.device).unwrap());
        let input = task.input(&[Int32], &ints(vec![[2_000_000]; rows]));
        task.stream = engine.device.task_stream("task".into(), &killed).unwrap();
        let killer = thread::spawn(move || {
            thread::sleep(Duration::from_millis(if cfg!(feature = "cuda") { 1500 } else { 200 }));
            killed.cancel();
            Instant::now()
        });
        let outcome = task.run(Operator::Project { input, columns: list([expr]) });
        println!("stopped after {:?}", killer.join().unwrap().elapsed());
        assert!(matches!(outcome, Err(Error::Device(ferro_device::Error::Cancelled))));
    }
    assert_eq!(engine.device.usage().device_used, 0);
}

/// The rows that Spark's nested loops give before a pair fails, and whether one does.
fn until_failure(
    left: &[[i32; 2]],
    right: &[[i32; 2]],
    kind: JoinKind,
    finishes_rows: bool,
) -> (Vec<Row>, bool) {
    let mut output = Vec::new();
    for &[key, a] in left {
        let (mut has_match, before) = (false, output.len());
        for &[_, b] in right.iter().filter(|other| other[0] == key) {
            if a + b == 0 {
                output.truncate(if finishes_rows { before } else { output.len() });
                return (output, true);
            }
            has_match |= a + b > 0;
            if a + b > 0 && kind == JoinKind::Inner {
                output.extend(ints([[key, a, key, b]]));
            } else if has_match && kind != JoinKind::Inner {
                break;
            }
        }
        match kind {
            JoinKind::LeftSemi if has_match => output.extend(ints([[key, a]])),
            JoinKind::LeftAnti if !has_match => output.extend(ints([[key, a]])),
            JoinKind::Existence => output.extend(ints([[key, a, has_match.into()]])),
            _ => {}
        }
    }
    (output, false)
}

#[test]
fn a_join_fails_only_on_a_pair_that_spark_reaches() {
    let (engine, mut rng) = (engine(8 << 20), Rng::with_seed(11));
    let (mut failures, step) = (0, if is_sanitized() { 7 } else { 1 });
    for round in (0..120).step_by(step) {
        let kind = [JoinKind::Inner, JoinKind::LeftSemi, JoinKind::LeftAnti, JoinKind::Existence]
            [round % 4];
        let (least, last_first, finishes_rows) = (-rng.i32(5..90), rng.bool(), round % 8 < 4);
        let mut draw =
            |count| Vec::from_iter((0..count).map(|_| [rng.i32(0..4), rng.i32(least..40)]));
        let (left, mut right) = (draw(round + 1), draw([6, 40, 300][round % 3]));
        let sides = [ints(left.clone()), ints(right.clone())];
        if last_first {
            right.reverse();
        }
        let (expected, fails) = until_failure(&left, &right, kind, finishes_rows);
        failures += usize::from(fails);
        for limit in [expected.len(), expected.len() + 1] {
            let mut task = Task::new(&engine);
            let plan = join(&mut task, [&sides[0], &sides[1]], kind);
            let plan = Operator::Join(Join { last_first, finishes_rows, ..plan });
            match task.run(limited(plan, limit)) {
                Err(Error::Row { .. }) => assert!(fails && limit > expected.len(), "round {round}"),
                rows => assert!(
                    rows.unwrap() == expected && !(fails && limit > expected.len()),
                    "round {round}"
                ),
            }
        }
    }
    assert!((20..100).contains(&(failures * step)), "{failures}");
}

/// The pair that fails is several steps beyond those that meet the limit.
#[test]
fn a_limit_does_not_hide_a_failure_among_its_last_rows_pairs() {
    let (engine, partners) = (engine(256 << 20), if is_sanitized() { 300 } else { 30_000 });
    let right = ints((0..partners).map(|row| [0, if row == 0 { 1 } else { 5 }]));
    let left = ints([[0, 1], [0, -1]]);
    for (limit, fails) in [(1, false), (partners, false), (partners + 1, true)] {
        let mut task = Task::new(&engine);
        let plan = Operator::Join(join(&mut task, [&left, &right], JoinKind::Inner));
        match task.run(limited(plan, limit as usize)) {
            Err(Error::Row { .. }) => assert!(fails, "{limit}"),
            rows => assert!(rows.unwrap().len() == limit as usize && !fails, "{limit}"),
        }
    }
}
