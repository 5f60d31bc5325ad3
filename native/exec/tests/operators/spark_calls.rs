//! Expressions of which Spark evaluates a part.

use ferro_column::Batch;
use ferro_exec::plan::Operator;
use ferro_exec::{Error, Piece, Result};
use ferro_plan::{DataType, Expressions, Scalar, SparkCall};

use crate::harness::{Task, column, columns, engine};
use crate::values::Row;

const ROWS: i128 = 500;

fn is_reached(row: i128) -> bool {
    row % 3 == 1
}

fn result(row: i128) -> Row {
    vec![Scalar::Bytes(format!("the result for row {row}").into_bytes())]
}

/// Projects a guarded call, whose results Spark gives for the rows before `failing`.
fn project(failing: i128, limit: Option<usize>) -> Result<Vec<Row>> {
    let mut task = Task::new(&engine(64 << 20));
    let mut slot_with = |types: &[DataType], rows: Vec<Row>| {
        let batch = Batch::from_rows(&task.stream, types, &rows).unwrap();
        let piece = Piece::Packed(batch.pack(&task.stream).unwrap().to_vec());
        task.slot([piece])
    };
    let types = vec![DataType::Int64, DataType::Boolean];
    let rows = (0..ROWS).map(|row| vec![Scalar::Int(row), Scalar::Int(is_reached(row).into())]);
    let input = Box::new(Operator::Input { slot: slot_with(&types, rows.collect()), types });
    let results = (0..failing).filter(|&row| is_reached(row)).map(result);
    let call = SparkCall {
        slot: slot_with(&[DataType::String], results.collect()),
        guard: Some(column(1, DataType::Boolean)),
        reads: vec![0],
        types: vec![DataType::String],
    };
    let list = vec![column(2, DataType::String)];
    let columns = Expressions { list, calls: vec![call], ..columns(&[]) };
    let input = Box::new(Operator::Project { input, columns });
    task.run(Operator::Limit { input, offset: 0, limit })
}

fn expected(rows: i128) -> Vec<Row> {
    (0..rows).map(|row| if is_reached(row) { result(row) } else { vec![Scalar::Null] }).collect()
}

#[test]
fn results_return_to_the_rows_that_reached_the_call() {
    assert_eq!(project(ROWS, None).unwrap(), expected(ROWS));
}

#[test]
fn a_failure_comes_after_the_rows_before_it() {
    assert_eq!(project(100, Some(100)).unwrap(), expected(100));
    assert!(matches!(project(100, Some(101)), Err(Error::Row { .. })));
}
