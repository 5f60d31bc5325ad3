//! Writing expressions by hand.

use ferro_plan::DataType::Int32;
use ferro_plan::{DataType, Expr, Expressions, Function, OnError, Op, Primitive, Scalar};

use crate::harness::columns;
use crate::values::Row;

pub fn node(op: Op, data_type: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    Expr { op, args: args.into(), data_type }
}

pub fn int(value: i32) -> Expr {
    node(Op::Literal(Scalar::Int(value.into())), Int32, [])
}

pub fn call(function: Function, data_type: DataType, args: [Expr; 2]) -> Expr {
    node(Op::Call { function, on_error: OnError::Raise }, data_type, args)
}

pub fn primitive(function: Primitive, data_type: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    node(Op::Primitive { function, on_error: OnError::Raise, types: Vec::new() }, data_type, args)
}

pub fn repeated(text: &str, times: Expr) -> Expr {
    let text = node(Op::Literal(Scalar::Bytes(text.into())), DataType::String, []);
    primitive(Primitive::Repeat, DataType::String, [text, times])
}

pub fn list(list: impl Into<Vec<Expr>>) -> Expressions {
    Expressions { list: list.into(), ..columns(&[]) }
}

pub fn ints<const N: usize>(rows: impl IntoIterator<Item = [i32; N]>) -> Vec<Row> {
    rows.into_iter().map(|row| row.map(|value| Scalar::Int(value.into())).into()).collect()
}
