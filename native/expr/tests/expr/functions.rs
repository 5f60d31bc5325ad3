//! Sets, substrings, hashes and mathematics.

use fastrand::Rng;
use ferro_plan::DataType::{Binary, Boolean, Float64, Int32, Int64, String};
use ferro_plan::{Fold, Function, OnError, Op, Primitive, Scalar};

use crate::{Rows, call, check, column, evaluate, int, integer, literal, node, text};

#[test]
fn a_set_of_any_size_finds_exactly_its_members() {
    let mut rng = Rng::with_seed(1);
    let mut word = || Scalar::Bytes((0..rng.usize(0..5)).map(|_| rng.u8(126..130)).collect());
    for size in [0, 1, 2, 3, 7, 8, 100] {
        let items: Vec<_> = (0..size).map(|_| word()).collect();
        let rows: Rows = (0..200).map(|_| word()).chain(items.clone()).map(|w| vec![w]).collect();
        let expr = node(Op::InSet(items.clone()), Boolean, [column(0, Binary)]);
        check(&expr, &[Binary], &rows, |row| Scalar::Int(items.contains(&row[0]).into()));
    }
}

#[test]
fn a_set_of_floats_has_one_zero_and_one_nan() {
    let items = [f64::NAN, 3.0, -0.0, f64::NEG_INFINITY].map(Scalar::Float).into();
    let expr = node(Op::InSet(items), Boolean, [column(0, Float64)]);
    let rows = [-f64::NAN, 0.0, 3.0, f64::INFINITY].map(|value| vec![Scalar::Float(value)]);
    assert_eq!(evaluate(&[expr], &[Float64], &rows).concat(), [1, 1, 1, 0].map(Scalar::Int));
}

#[test]
fn a_substring_counts_characters() {
    const WHOLE: &str = "aé€😀z";
    let ends = || (-7..=7).chain([i32::MIN, i32::MAX]).map(|end| Scalar::Int(end.into()));
    let rows: Rows = ends().flat_map(|at| ends().map(move |size| vec![at.clone(), size])).collect();
    let args = [literal(text(WHOLE), String), column(0, Int32), column(1, Int32)];
    check(&call(Function::Substring, OnError::Raise, String, args), &[Int32; 2], &rows, |row| {
        let (at, size) = (integer(&row[0]), integer(&row[1]));
        let start = if at < 0 { 5 + at } else { (at - 1).max(0) };
        let kept =
            (0..).zip(WHOLE.chars()).filter(|(index, _)| (start..start + size).contains(index));
        text(&kept.map(|(_, letter)| letter).collect::<std::string::String>())
    });
}

#[test]
fn hashes_match_known_values() {
    let string = |value| literal(text(value), String);
    let long = |value| literal(Scalar::Int(value), Int64);
    let murmur3 = |args: &[_]| node(Op::Fold(Fold::Murmur3), Int32, [&[int(42)], args].concat());
    let xx_hash = |arg| node(Op::Fold(Fold::XxHash64), Int64, [long(0), arg]);
    let cases = [
        (murmur3(&[long(1)]), -1712319331),
        (murmur3(&[string("é")]), 2119106806),
        (murmur3(&[int(1), literal(Scalar::Null, Int32), string("a")]), -936062819),
        (xx_hash(string("")), 0xef46db3751d8e999_u64 as i64),
        (xx_hash(string("abc")), 0x44bc2cf5ad770999),
        (xx_hash(string("Nobody inspects the spammish repetition")), 0xfbcea83c8a378bf1_u64 as i64),
    ];
    for (expr, hash) in cases {
        check(&expr, &[], &[vec![]], |_| Scalar::Int(hash.into()));
    }
    let numbers = [xx_hash(long(0x6867666564636261)), xx_hash(int(0x64636261))];
    let bytes = [xx_hash(string("abcdefgh")), xx_hash(string("abcd"))];
    assert_eq!(evaluate(&numbers, &[], &[vec![]]), evaluate(&bytes, &[], &[vec![]]));
}

#[test]
fn round_powers_roots_and_logarithms_are_exact() {
    let math = |function, args: &[_]| crate::primitive(function, Float64, args);
    let double = |value| literal(Scalar::Float(value), Float64);
    let x = column(0, Float64);
    let exprs = [
        math(Primitive::Log10, &[math(Primitive::Pow, &[double(10.0), x.clone()])]),
        math(Primitive::Cbrt, &[math(Primitive::Pow, &[x, double(3.0)])]),
    ];
    let rows: Rows = (0..=22).map(|n| vec![Scalar::Float(n.into()); 2]).collect();
    assert_eq!(evaluate(&exprs, &[Float64], &rows), rows);
}
