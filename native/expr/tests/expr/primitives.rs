//! What holds for every entry in the table of primitives.

use ferro_column::{Batch, Column};
use ferro_device::testing;
use ferro_expr::Evaluator;
use ferro_plan::DataType::{Binary, Boolean, Float64, Int64};
use ferro_plan::primitive::{Gives, Takes};
use ferro_plan::{Comparison, DataType, Expr, Function, OnError, Op, Primitive};

use crate::{call, column, int, literal, node, primitive, text};

const KINDS: [DataType; 3] = [Int64, Float64, Binary];

#[test]
fn a_wrong_count_or_kind_of_operands_is_refused() {
    let stream = testing::stream();
    for &function in Primitive::ALL {
        let definition = function.definition();
        let kind = |takes: &Takes| match takes {
            Takes::Exact | Takes::Any => Some(0),
            Takes::Float => Some(1),
            Takes::Bytes => Some(2),
            Takes::Type | Takes::Types | Takes::Clock => None,
        };
        let right: Vec<_> =
            definition.operands.iter().chain(&definition.more).filter_map(kind).collect();
        let gives = match definition.gives {
            Gives::Float => 1,
            Gives::Bytes => 2,
            _ => 0,
        };
        let compiles = |kinds: &[usize], gives: usize| {
            let args = Vec::from_iter(kinds.iter().map(|&kind| column(kind, KINDS[kind])));
            let op = Op::Primitive { function, on_error: OnError::Raise, types: vec![Int64] };
            Evaluator::new(&stream, &[node(op, KINDS[gives], args)], &KINDS).is_ok()
        };
        assert!(compiles(&right, gives), "{function:?}");
        assert!(!compiles(&right, (gives + 1) % 3), "{function:?}");
        for at in 0..right.len() {
            let mut wrong = right.clone();
            wrong[at] = (wrong[at] + 1) % 3;
            assert!(!compiles(&wrong, gives), "{function:?}, operand {at}");
        }
        if definition.more.is_none() {
            assert!(right.is_empty() || !compiles(&right[1..], gives), "{function:?}");
            assert!(!compiles(&[&right[..], &[0]].concat(), gives), "{function:?}");
        }
    }
}

/// A GPU's lanes that take room on the heap together share one atomic. Those of a warp that are in
/// different functions must not be mixed up, which would spoil about one row in millions.
#[test]
fn rows_that_branch_to_different_functions_get_text_of_their_own() {
    let stream = testing::stream();
    let rows = if stream.device().is_gpu() { 4 << 20 } else { 1 << 14 };
    let string = |function, args: Vec<Expr>| primitive(function, DataType::String, args);
    let exact = |function, args: [Expr; 2]| call(function, OnError::Wrap, Int64, args);
    let id = || column(0, Int64);
    let noise = |count| {
        let hash = node(Op::Fold(ferro_plan::Fold::Murmur3), DataType::Int32, [int(count), id()]);
        exact(Function::Pmod, [int(count), hash])
    };
    let digits = || string(Primitive::FormatDecimal, vec![id(), int(0), int(1)]);
    let zeros = || literal(text("0"), DataType::String);
    let ways = [
        string(Primitive::Reverse, vec![string(Primitive::Reverse, vec![digits()])]),
        string(
            Primitive::Concat,
            vec![string(Primitive::Repeat, vec![zeros(), noise(23)]), digits()],
        ),
        string(
            Primitive::PadLeft,
            vec![digits(), exact(Function::Add, [int(20), noise(9)]), zeros()],
        ),
        string(Primitive::Decode, vec![digits(), int(0)]),
    ];
    let is_way = |way| {
        call(Function::Compare(Comparison::Equal), OnError::Raise, Boolean, [noise(5), int(way)])
    };
    let branches = (0..).zip(ways).flat_map(|(way, text)| [is_way(way), text]);
    let printed = node(Op::Case, DataType::String, Vec::from_iter(branches.chain([digits()])));

    let print = Evaluator::new(&stream, &[printed], &[Int64]).unwrap();
    let parse =
        primitive(Primitive::ParseInteger, Int64, [column(0, DataType::String), int(64), int(0)]);
    let parse = Evaluator::new(&stream, &[parse], &[DataType::String]).unwrap();
    let rounds = std::env::var("FERRO_TEST_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    for first in (0..rounds).map(|round: i64| round * rows as i64) {
        let ids = Column::sequence(&stream, Int64, first, 1, rows).unwrap();
        let texts = print.evaluate(&Batch::new(rows, vec![ids])).unwrap().columns;
        let parsed = parse.evaluate(&Batch::new(rows, texts)).unwrap();
        assert_eq!(parsed.failed_row, None);
        let numbers: Vec<i64> = stream.download(parsed.columns[0].values()).unwrap();
        assert!(numbers.into_iter().eq(first..first + rows as i64));
    }
}
