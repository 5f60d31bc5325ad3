//! Loops, and arrays that the interpreter builds, sorts and reads.

use fastrand::Rng;
use ferro_plan::DataType::{Binary, Int32, Int64};
use ferro_plan::{DataType, Expr, Function, OnError, Op, Primitive, Scalar};

use crate::{Rows, call, check, column, int, integer, node};

const WIDE: DataType = DataType::Decimal { precision: 38, scale: 0 };

fn nested(function: Primitive, item: DataType, to: DataType, args: impl Into<Vec<Expr>>) -> Expr {
    node(Op::Primitive { function, on_error: OnError::Raise, types: vec![item] }, to, args)
}

fn variable(number: usize, data_type: DataType) -> Expr {
    node(Op::Variable(number), data_type, [])
}

fn arithmetic(function: Function, left: Expr, right: Expr) -> Expr {
    call(function, OnError::Raise, right.data_type, [left, right])
}

/// An array of `item`, in which variable 0 is the index.
fn tabulate(count: &Expr, item: Expr) -> Expr {
    let of = item.data_type;
    let list = nested(Primitive::NewList, of, Binary, [count.clone()]);
    let step = nested(Primitive::Append, of, Binary, [variable(1, Binary), item]);
    nested(
        Primitive::ListToArray,
        of,
        Binary,
        [node(Op::Loop(0), Binary, [list, count.clone(), step])],
    )
}

/// A count below `most`, which may be null or negative, and a factor.
fn rows(rng: &mut Rng, rows: usize, most: i128) -> Rows {
    let row = |rng: &mut Rng| {
        let count = if rng.u8(0..9) == 0 { Scalar::Null } else { Scalar::Int(rng.i128(-2..most)) };
        vec![count, Scalar::Int(rng.i128(-(1 << 110)..1 << 110) >> rng.u32(0..110))]
    };
    (0..rows).map(|_| row(rng)).collect()
}

#[test]
fn each_row_takes_its_own_number_of_steps() {
    let step = arithmetic(Function::Add, variable(2, Int32), variable(3, Int32));
    let inner = node(Op::Loop(2), Int32, [variable(1, Int32), variable(0, Int32), step]);
    let outer = node(Op::Loop(0), Int32, [int(0), column(0, Int32), inner]);
    check(&outer, &[Int32, WIDE], &rows(&mut Rng::with_seed(1), 3000, 80), |row| {
        let count = if row[0] == Scalar::Null { 0 } else { integer(&row[0]) };
        Scalar::Int((0..count).flat_map(|outer| 0..outer).sum())
    });
}

/// Each row's array takes room in the heap, and the short ones are in order already.
fn check_third_least(rows: &Rows) {
    let spread = arithmetic(Function::Multiply, int(37), variable(0, Int32));
    let remainder = arithmetic(Function::Remainder, int(11), spread);
    let array =
        tabulate(&column(0, Int32), arithmetic(Function::Multiply, remainder, column(1, WIDE)));
    let indices = nested(
        Primitive::SortedIndices,
        WIDE,
        Binary,
        [variable(1, Binary), int(0), int(1), int(0)],
    );
    let index = nested(Primitive::Element, Int32, Int32, [indices, int(2)]);
    let third = nested(Primitive::Element, WIDE, WIDE, [variable(1, Binary), index]);
    check(&node(Op::Let(0), WIDE, [int(0), array, third]), &[Int32, WIDE], rows, |row| {
        let Scalar::Int(count) = row[0] else { return Scalar::Null };
        let mut items: Vec<_> = (0..count).map(|i| 37 * i % 11 * integer(&row[1])).collect();
        items.sort_unstable();
        items.get(2).map_or(Scalar::Null, |&item| Scalar::Int(item))
    });
}

#[test]
fn the_third_least_element_is_found() {
    check_third_least(&rows(&mut Rng::with_seed(2), 3000, 80));
}

#[test]
fn a_large_batch_finds_its_heap_however_untypical_its_first_rows_are() {
    let rng = &mut Rng::with_seed(3);
    let (short, long) = (rows(rng, 20_000, 3), rows(rng, 20_000, 14));
    check_third_least(&[&short[..], &long[..]].concat());
    check_third_least(&[long, short].concat());
}

#[test]
fn elements_are_read_at_any_alignment() {
    // The count, the null bits and one slot. An extra byte shifts the next row's array.
    let array = |word: i64| [[1, 0, word].map(i64::to_le_bytes).concat(), vec![0]].concat();
    let word = |row: i64| 0x0102_0304_0506_0708 * (row + 1);
    let rows: Rows = (0..16)
        .map(|row| vec![Scalar::Bytes(array(word(row))), Scalar::Int(word(row).into())])
        .collect();
    let first = |of| nested(Primitive::Element, of, of, [column(0, Binary), int(0)]);
    check(&first(Int64), &[Binary, Int64], &rows, |row| row[1].clone());
    check(&first(Int32), &[Binary, Int64], &rows, |row| {
        Scalar::Int((integer(&row[1]) as i32).into())
    });
}
