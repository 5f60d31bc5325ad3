//! Times string functions on the lines of a file: `bench_text FILE`. Each line of output has a
//! function's name, its median seconds, and the sum of its results or of their sizes.
//! `scripts/against_pandas.py` sets these against pandas.

use std::time::Instant;
use std::{env, fs};

use ferro_column::{Batch, Column};
use ferro_device::testing;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, Function, OnError, Op, Primitive, Scalar};

fn leaf(op: Op, data_type: DataType) -> Expr {
    Expr { op, args: Vec::new(), data_type }
}

fn int(value: i128) -> Expr {
    leaf(Op::Literal(Scalar::Int(value)), DataType::Int32)
}

fn bytes(value: impl Into<Vec<u8>>) -> Expr {
    leaf(Op::Literal(Scalar::Bytes(value.into())), DataType::String)
}

/// What the JVM sends for `lower`, but without the two sets that only a final sigma needs.
fn lower_case_tables() -> Vec<u8> {
    let row = |letter: char| {
        let mapped = letter.to_lowercase().map(u32::from).chain([0, 0]).take(3);
        [u32::from(letter)].into_iter().chain(mapped)
    };
    let changes = |letter: &char| letter.to_lowercase().ne([*letter]);
    let map: Vec<_> = (char::MIN..=char::MAX).filter(changes).flat_map(row).collect();
    let words = [map.len() as u32].into_iter().chain(map).chain([0, 0]);
    words.flat_map(u32::to_le_bytes).collect()
}

fn functions() -> [(&'static str, Expr); 3] {
    let line = || leaf(Op::Column(0), DataType::String);
    let text = |function| Op::Primitive { function, on_error: OnError::Raise, types: Vec::new() };
    let substring = Op::Call { function: Function::Substring, on_error: OnError::Raise };
    [
        (
            "lower",
            text(Primitive::Lower),
            vec![line(), bytes(lower_case_tables())],
            DataType::String,
        ),
        ("locate", text(Primitive::Locate), vec![int(1), bytes("on "), line()], DataType::Int32),
        ("substring", substring, vec![line(), int(5), int(12)], DataType::String),
    ]
    .map(|(name, op, args, data_type)| (name, Expr { op, args, data_type }))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = fs::read_to_string(env::args().nth(1).ok_or("usage: bench_text FILE")?)?;
    let lines: Vec<_> = file.lines().map(|line| Scalar::Bytes(line.into())).collect();
    let stream = &testing::benchmark_device().stream().unwrap();
    let column = Column::from_scalars(stream, DataType::String, &lines)?;
    let input = Batch::new(lines.len(), vec![column]);
    for (name, expr) in functions() {
        let evaluator = Evaluator::new(stream, &[expr], &input.types())?;
        let results = evaluator.evaluate(&input)?.columns[0].to_scalars(stream)?;
        let size = |result: &Scalar| match result {
            Scalar::Int(position) => *position as usize,
            Scalar::Bytes(text) => text.len(),
            _ => 0,
        };
        let mut seconds = [0.0; 7];
        for time in &mut seconds {
            let start = Instant::now();
            evaluator.evaluate(&input)?;
            stream.sync()?;
            *time = start.elapsed().as_secs_f64();
        }
        seconds.sort_by(f64::total_cmp);
        println!("{name} {} {}", seconds[3], results.iter().map(size).sum::<usize>());
    }
    Ok(())
}
