//! Heavy rows among light ones, against the interpreter that takes each row however long it needs.

use fastrand::Rng;
use ferro_column::Batch;
use ferro_exec::Error;
use ferro_exec::plan::Operator;
use ferro_expr::Evaluator;
use ferro_plan::DataType::{Binary, Boolean, Float64, Int32, Int64};
use ferro_plan::{Comparison, DataType, Expr, Fold, Function, OnError, Op, Primitive, Scalar};

use crate::expressions::{call, int, ints, list, node, primitive, repeated};
use crate::harness::{Task, column, engine, rounds};
use crate::values::{WIDE, shown};

const TEXT: DataType = DataType::String;

fn typed(function: Primitive, of: DataType, gives: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    node(Op::Primitive { function, on_error: OnError::Raise, types: vec![of] }, gives, args)
}

fn variable(number: usize, data_type: DataType) -> Expr {
    node(Op::Variable(number), data_type, [])
}

fn has_rest(value: Expr, divisor: i32) -> Expr {
    let rest = call(Function::Pmod, Int32, [int(divisor), value]);
    call(Function::Compare(Comparison::Greater), Boolean, [rest, int(0)])
}

/// An array of `item`, in which the index is the variable `index`.
fn tabulate(index: usize, count: Expr, keep: Option<Expr>, item: Expr) -> Expr {
    let (of, so_far) = (item.data_type, variable(index + 1, Binary));
    let mut step = typed(Primitive::Append, of, Binary, [so_far.clone(), item]);
    if let Some(keep) = keep {
        step = node(Op::Case, Binary, [keep, step, so_far]);
    }
    let empty = primitive(Primitive::NewList, Binary, [count.clone()]);
    typed(Primitive::ListToArray, of, Binary, [node(Op::Loop(index), Binary, [empty, count, step])])
}

/// As many scattered values as the column says, with repeats and nulls.
fn array(of: DataType) -> Expr {
    let hash = node(Op::Fold(Fold::Murmur3), Int32, [int(1), variable(0, Int32)]);
    let number = call(Function::Pmod, Int32, [int(700), hash]);
    let value = match of {
        TEXT => primitive(Primitive::FormatDecimal, TEXT, [number, int(0), int(1)]),
        _ => node(Op::Call { function: Function::Convert, on_error: OnError::Raise }, of, [number]),
    };
    let null = node(Op::Literal(Scalar::Null), of, []);
    let item = node(Op::Case, of, [has_rest(variable(0, Int32), 11), value, null]);
    tabulate(0, column(0, Int32), Some(has_rest(variable(0, Int32), 7)), item)
}

fn assert_same(expr: Expr, heavy_rows: usize, seed: u64) {
    let (mut task, mut rng) = (Task::new(&engine(256 << 20)), Rng::with_seed(seed));
    let mut input =
        ints((0..heavy_rows + 20).map(|row| [rng.i32(0..9) + 1200 * i32::from(row < heavy_rows)]));
    input.push(vec![Scalar::Null]);
    rng.shuffle(&mut input);
    let stream = task.stream.clone();
    let evaluator = Evaluator::new(&stream, std::slice::from_ref(&expr), &[Int32]).unwrap();
    let batch = Batch::from_rows(&stream, &[Int32], &input).unwrap();
    assert!(
        evaluator.evaluate_within(&batch, stream.device().row_budget()).unwrap().heavy.is_some()
    );
    let expected = Batch::new(input.len(), evaluator.evaluate(&batch).unwrap().columns);

    let slot = task.slot([ferro_exec::Piece::Packed(batch.pack(&stream).unwrap().to_vec())]);
    let input = Box::new(Operator::Input { slot, types: vec![Int32] });
    let actual = task.run(Operator::Project { input, columns: list([expr]) }).unwrap();
    assert!(shown(&actual) == shown(&expected.to_rows(&stream).unwrap()), "seed {seed}");
}

#[test]
fn functions_of_large_arrays_give_the_same_bytes() {
    for (seed, of) in (0..).zip([Int32, Int64, Float64, WIDE, TEXT]).skip(rounds(4).start) {
        let flags = [seed % 2, seed / 2 % 2, 1].map(|flag| int(flag as i32));
        let sorted =
            typed(Primitive::SortedIndices, of, Binary, [&[array(of)], &flags[..]].concat());
        let equals = typed(Primitive::EqualIndices, of, Binary, [array(of), int(0)]);
        let twice = typed(Primitive::Flatten, of, Binary, [tabulate(2, int(2), None, array(of))]);
        [sorted, equals, twice]
            .into_iter()
            .for_each(|expr| assert_same(expr, 1 + seed as usize, seed));
    }
    assert_same(primitive(Primitive::Join, TEXT, [array(TEXT), repeated(", ", int(1))]), 3, 5);
}

#[test]
fn serial_work_is_the_same_on_the_host_and_in_rounds() {
    let times = call(Function::Multiply, Int32, [column(0, Int32), int(30)]);
    for heavy_rows in [2, 70] {
        assert_same(
            primitive(Primitive::Crc32, Int64, [repeated("ab", times.clone())]),
            heavy_rows,
            6,
        );
    }
}

#[test]
fn the_first_row_to_fail_counts_whether_it_is_heavy_or_not() {
    let distance = call(Function::Subtract, Int32, [column(1, Int32), variable(0, Int32)]);
    let quotients =
        tabulate(0, column(0, Int32), None, call(Function::Divide, Int32, [distance, int(1)]));
    let (fine, heavy, light) = ([9000, -1], [9000, 8999], [5, 2]);
    for rows in [[fine, heavy, light], [fine, light, heavy]] {
        let mut task = Task::new(&engine(64 << 20));
        let batch = Batch::from_rows(&task.stream, &[Int32; 2], &ints(rows)).unwrap();
        let (all, second) =
            (batch.pack(&task.stream).unwrap(), batch.slice(1..2).pack(&task.stream).unwrap());
        let slot = task.slot([ferro_exec::Piece::Packed(all.to_vec())]);
        let input = Box::new(Operator::Input { slot, types: vec![Int32; 2] });
        let outcome = task.run(Operator::Project { input, columns: list([quotients.clone()]) });
        assert!(matches!(outcome, Err(Error::Row { row, .. }) if row == second.to_vec()));
    }
}

#[test]
fn a_fold_takes_the_memory_of_a_few_steps() {
    let (fold, so_far) = (variable(0, Binary), variable(2, TEXT));
    let longer = primitive(Primitive::Concat, TEXT, [so_far.clone(), repeated("abcd", int(1))]);
    let step = primitive(Primitive::EndStep, TEXT, [fold.clone(), so_far, longer]);
    let folded = node(Op::Loop(1), TEXT, [repeated("", int(1)), column(0, Int32), step]);
    let ended = primitive(Primitive::EndFold, TEXT, [fold, folded]);
    let expr = node(Op::Let(0), TEXT, [primitive(Primitive::BeginFold, Binary, []), ended]);
    // All steps together come to 18 MB for each long row.
    let (mut task, counts) = (Task::new(&engine(8 << 20)), [3000, 0, 1, 70, 3000, 200]);
    let input = task.input(&[Int32], &ints(counts.map(|count| [count])));
    let expected = counts.map(|count| vec![Scalar::Bytes(b"abcd".repeat(count as usize))]);
    assert!(task.run(Operator::Project { input, columns: list([expr]) }).unwrap() == expected);
}
