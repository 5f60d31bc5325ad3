//! The copies of rows that generators make.

use fastrand::Rng;
use ferro_exec::plan::Operator;
use ferro_plan::{DataType, Scalar};

use crate::harness::{Task, engine};
use crate::values::Row;

#[test]
fn copies_come_in_order_even_if_one_row_fills_many_batches() {
    let mut rng = Rng::with_seed(3);
    let mut counts: Vec<_> = (0..20_000).map(|_| rng.i128(-2..4)).collect();
    counts[77] = 200_000;
    let count = |n| if n == -2 { Scalar::Null } else { Scalar::Int(n) };
    let input: Vec<Row> =
        (0..).zip(&counts).map(|(id, &n)| vec![Scalar::Int(id), count(n)]).collect();

    let mut task = Task::new(&engine(16 << 20));
    let repeat = Operator::Repeat { input: task.input(&[DataType::Int64; 2], &input) };
    let copies = |(id, &n)| (0..n).map(move |copy| vec![Scalar::Int(id), Scalar::Int(copy)]);
    let expected: Vec<Row> = (0..).zip(&counts).flat_map(copies).collect();
    assert!(task.run(repeat).unwrap() == expected);
}
