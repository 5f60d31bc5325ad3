//! Columns in Arrow's layout, as the parts of a parcel. `python/ferro/gpu/` is the other side.
//!
//! A column's parts are followed by those of its elements or fields. Each part's note has the column's
//! rows, and a *form*.
//!
//! | Type | Parts that go out | Parts that come back |
//! |---|---|---|
//! | any, first | validity as bytes; as bits | validity |
//! | boolean | values as bytes; as bits | values |
//! | other numbers; decimals, in 128 bits | values | values |
//! | string, binary | 32-bit offsets; text | offsets; text |
//! | array | 32-bit offsets | offsets |
//!
//! A form from 0 on means, for flags, that they are bits from that one on. For offsets it means that each
//! row has so many elements, and offsets that come back then have no bytes.

mod export;
mod import;

use ferro_column::{Batch, Column};
use ferro_device::{Error, Result, Stream};
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, Function, OnError, Op, Primitive, Scalar};

pub use export::export;
pub use import::import;

/// Validity, where no row is null.
const ABSENT: i64 = -1;
/// Values, a byte for each flag, or 32-bit offsets.
const PLAIN: i64 = -2;
/// 64-bit offsets.
const WIDE: i64 = -3;

const MOST_DIGITS: u8 = 38;

/// One expression of these columns.
fn compute(
    stream: &Stream,
    columns: &[Column],
    of: impl FnOnce(Vec<Expr>) -> Expr,
) -> Result<Column> {
    let rows = Batch::new(columns[0].rows(), columns.to_vec());
    let names = rows.types().into_iter().enumerate();
    let expr = of(names.map(|(at, data_type)| leaf(Op::Column(at), data_type)).collect());
    let mut evaluated = Evaluator::new(stream, &[expr], &rows.types())?.evaluate(&rows)?;
    match evaluated.failed_row {
        Some(_) => {
            Err(Error::BadData("a value for or from Python is too large for its type".into()))
        }
        None => Ok(evaluated.columns.remove(0)),
    }
}

fn leaf(op: Op, data_type: DataType) -> Expr {
    Expr { op, args: Vec::new(), data_type }
}

fn number(value: usize, data_type: DataType) -> Expr {
    leaf(Op::Literal(Scalar::Int(value as i128)), data_type)
}

fn call(function: Function, data_type: DataType, args: Vec<Expr>) -> Expr {
    Expr { op: Op::Call { function, on_error: OnError::Raise }, args, data_type }
}

fn primitive(function: Primitive, types: Vec<DataType>, gives: DataType, args: Vec<Expr>) -> Expr {
    Expr { op: Op::Primitive { function, on_error: OnError::Raise, types }, args, data_type: gives }
}

/// The distance from each offset to the next.
fn sizes(stream: &Stream, offsets: &Column) -> Result<Column> {
    let ends = [offsets.slice(1..offsets.rows()), offsets.slice(0..offsets.rows() - 1)];
    compute(stream, &ends, |ends| call(Function::Subtract, offsets.data_type(), ends))
}
