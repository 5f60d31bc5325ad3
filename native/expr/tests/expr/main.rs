//! The compiler and the kernel together, against reference code. Inputs are random but seeded.

mod calendar;
mod control;
mod evaluator;
mod functions;
mod nested;
mod numbers;
mod primitives;

use ferro_column::Batch;
use ferro_device::testing;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, Function, OnError, Op, Primitive, Scalar};

type Rows = Vec<Vec<Scalar>>;

fn node(op: Op, data_type: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    Expr { op, args: args.into(), data_type }
}

fn column(index: usize, data_type: DataType) -> Expr {
    node(Op::Column(index), data_type, [])
}

fn literal(value: Scalar, data_type: DataType) -> Expr {
    node(Op::Literal(value), data_type, [])
}

fn int(value: i32) -> Expr {
    literal(Scalar::Int(value.into()), DataType::Int32)
}

fn text(value: &str) -> Scalar {
    Scalar::Bytes(value.into())
}

fn call(function: Function, on_error: OnError, to: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    node(Op::Call { function, on_error }, to, args)
}

fn primitive(function: Primitive, to: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    node(Op::Primitive { function, on_error: OnError::Raise, types: Vec::new() }, to, args)
}

/// The results of the rows before the first that raises.
fn evaluate(exprs: &[Expr], types: &[DataType], rows: &[Vec<Scalar>]) -> Rows {
    let stream = testing::stream();
    let batch = Batch::from_rows(&stream, types, rows).unwrap();
    let result = Evaluator::new(&stream, exprs, types).unwrap().evaluate(&batch).unwrap();
    let good = result.failed_row.unwrap_or(rows.len());
    Batch::new(rows.len(), result.columns).slice(0..good).to_rows(&stream).unwrap()
}

/// Checks one expression on each row.
fn check(
    expr: &Expr,
    types: &[DataType],
    rows: &[Vec<Scalar>],
    expected: impl Fn(&[Scalar]) -> Scalar,
) {
    let results = evaluate(std::slice::from_ref(expr), types, rows);
    assert_eq!(results.len(), rows.len(), "{expr:?} raised");
    for (row, result) in rows.iter().zip(results) {
        assert_eq!(result[0], expected(row), "{expr:?} of {row:?}");
    }
}

fn integer(value: &Scalar) -> i128 {
    let Scalar::Int(value) = value else { panic!("{value:?} is not an integer") };
    *value
}
