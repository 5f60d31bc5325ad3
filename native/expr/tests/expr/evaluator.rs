//! What a batch costs, what its results hold on to, and what is refused.

use ferro_column::Batch;
use ferro_device::testing;
use ferro_expr::Evaluator;
use ferro_plan::DataType::{self, Int32, Int64, String};
use ferro_plan::{Expr, Function, OnError, Op, Scalar};

use crate::{Rows, call, column, evaluate, int, literal, node, text};

fn add(to: DataType, left: Expr, right: Expr) -> Expr {
    call(Function::Add, OnError::Raise, to, [left, right])
}

#[test]
fn waits_only_if_a_row_can_raise() {
    let stream = testing::stream();
    let batch = Batch::from_rows(&stream, &[Int32], &[vec![Scalar::Int(1)]]).unwrap();
    let syncs = |expr| {
        let before = stream.counters().syncs;
        Evaluator::new(&stream, &[expr], &[Int32]).unwrap().evaluate(&batch).unwrap();
        stream.counters().syncs - before
    };
    assert_eq!(syncs(add(Int64, column(0, Int32), int(1))), 0);
    assert_eq!(syncs(add(Int32, column(0, Int32), int(1))), 1);
}

#[test]
fn shares_a_plain_column_and_omits_needless_validity() {
    let stream = testing::stream();
    let rows = [vec![Scalar::Int(1), Scalar::Null]];
    let batch = Batch::from_rows(&stream, &[Int32; 2], &rows).unwrap();
    let exprs = [
        column(0, Int32),
        add(Int64, column(0, Int32), int(1)),
        node(Op::Coalesce, Int32, [column(1, Int32), int(0)]),
        add(Int64, column(1, Int32), int(1)),
    ];
    let columns =
        Evaluator::new(&stream, &exprs, &[Int32; 2]).unwrap().evaluate(&batch).unwrap().columns;
    assert_eq!(columns[0].values().ptr::<i32>(), batch.column(0).values().ptr());
    let nullable: Vec<_> = columns.iter().map(|column| column.valid().is_some()).collect();
    assert_eq!(nullable, [false, false, false, true]);
}

#[test]
fn strings_outlive_their_input_and_their_program() {
    let stream = testing::stream();
    let rows = [vec![text("input")], vec![Scalar::Null]];
    let expr = node(Op::Coalesce, String, [column(0, String), literal(text("constant"), String)]);
    let columns = {
        let batch = Batch::from_rows(&stream, &[String], &rows).unwrap();
        Evaluator::new(&stream, &[expr], &[String]).unwrap().evaluate(&batch).unwrap().columns
    };
    assert_eq!(columns[0].to_scalars(&stream).unwrap(), [text("input"), text("constant")]);
}

#[test]
fn reports_the_first_of_many_failing_rows() {
    let value = |row| if row >= 70_001 && row % 3 == 2 { i32::MAX } else { row };
    let rows: Rows = (0..100_000).map(|row| vec![Scalar::Int(value(row).into())]).collect();
    let results = evaluate(&[add(Int32, column(0, Int32), int(1))], &[Int32], &rows);
    assert_eq!(results.concat(), (1..=70_001).map(Scalar::Int).collect::<Vec<_>>());
}

#[test]
fn names_what_it_refuses() {
    let refusal = |expr| match Evaluator::new(&testing::stream(), &[expr], &[Int32]) {
        Ok(_) => "accepted".to_owned(),
        Err(error) => error.to_string(),
    };
    assert_eq!(
        refusal(column(1, Int32)),
        "internal error: column 1 of [Int32] does not have type Int32"
    );
    let mixed = refusal(add(Int32, int(1), literal(text("1"), String)));
    assert!(mixed.ends_with("cannot give Int32 from [Int32, String]"), "{mixed}");

    let nested =
        |depth| (0..depth).fold(column(0, Int32), |sum, _| add(Int64, column(0, Int32), sum));
    assert_eq!(evaluate(&[nested(63)], &[Int32], &[vec![Scalar::Int(1)]]), [[Scalar::Int(64)]]);
    assert_eq!(refusal(nested(64)), "an expression holds 65 values at once, and the limit is 64");
}
