//! The text functions, on whichever device the tests run. Values that are written out are those of
//! Spark on JDK 17, and `integration-tests/cases/text_*.sql` asks Spark itself.

mod numbers;
mod strings;
mod times;

use fastrand::Rng;
use ferro_column::{Batch, Column};
use ferro_device::testing;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, OnError, Op, Primitive, Scalar};

const NULL: Scalar = Scalar::Null;

fn text(bytes: impl AsRef<[u8]>) -> Scalar {
    Scalar::Bytes(bytes.as_ref().to_vec())
}

fn int(value: impl Into<i128>) -> Scalar {
    Scalar::Int(value.into())
}

/// Tables as `code_point_table.cuh` reads them.
fn code_point_tables(tables: &[&[u32]]) -> Scalar {
    let words = tables.iter().flat_map(|table| [&[table.len() as u32], *table].concat());
    Scalar::Bytes(words.flat_map(u32::to_le_bytes).collect())
}

/// The same values on every run.
fn sample<T>(count: usize, draw: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(17);
    (0..count).map(|_| draw(&mut rng)).collect()
}

/// A function of one column and some constants.
struct Call {
    function: Primitive,
    from: DataType,
    to: DataType,
    constants: Vec<Scalar>,
}

fn call(function: Primitive, from: DataType, to: DataType, constants: &[Scalar]) -> Call {
    Call { function, from, to, constants: constants.to_vec() }
}

impl Call {
    /// A failure gives null.
    fn run(&self, inputs: impl IntoIterator<Item = Scalar>) -> Vec<Scalar> {
        let leaf = |op, data_type| Expr { op, args: Vec::new(), data_type };
        let mut args = Vec::from_iter(self.constants.iter().map(|value| match value {
            Scalar::Int(_) => leaf(Op::Literal(value.clone()), DataType::Int32),
            _ => leaf(Op::Literal(value.clone()), DataType::Binary),
        }));
        let position = if self.function == Primitive::Locate { args.len() } else { 0 };
        args.insert(position, leaf(Op::Column(0), self.from));
        let op =
            Op::Primitive { function: self.function, on_error: OnError::Null, types: Vec::new() };
        let expr = Expr { op, args, data_type: self.to };

        let stream = testing::stream();
        let column = Column::from_scalars(&stream, self.from, &Vec::from_iter(inputs)).unwrap();
        let evaluator = Evaluator::new(&stream, &[expr], &[self.from]).unwrap();
        let result = evaluator.evaluate(&Batch::new(column.rows(), vec![column])).unwrap();
        assert_eq!(result.failed_row, None);
        result.columns[0].to_scalars(&stream).unwrap()
    }

    /// Each case is an input and its result. Comparing their descriptions tells -0.0 from 0.0.
    #[track_caller]
    fn check(&self, cases: impl IntoIterator<Item = (Scalar, Scalar)>) {
        let (inputs, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        for ((input, expected), got) in inputs.iter().zip(expected).zip(self.run(inputs.clone())) {
            let (function, input) = (self.function, describe(input));
            assert_eq!(describe(&got), describe(&expected), "{function:?} of {input}");
        }
    }

    #[track_caller]
    fn refuses(&self, inputs: &[&str]) {
        self.check(inputs.iter().map(|input| (text(input), NULL)));
    }
}

fn describe(value: &Scalar) -> String {
    match value {
        Scalar::Bytes(bytes) => format!("'{}'", bytes.escape_ascii()),
        other => format!("{other:?}"),
    }
}
