//! Random trees of branches, nulls and failures, against a walk over the tree.

use fastrand::Rng;
use ferro_plan::DataType::{Boolean, Int8};
use ferro_plan::{Comparison, DataType, Expr, Fold, Function, OnError, Op, Rounding, Scalar};

use crate::{Rows, call, column, evaluate, integer, literal, node};

const INPUT: [DataType; 3] = [Int8; 3];

struct Raised;

fn value(rng: &mut Rng) -> Scalar {
    match rng.u8(0..12) {
        0 | 1 => Scalar::Null,
        2 => Scalar::Int(rng.i8(..).into()),
        _ => Scalar::Int(rng.i128(-3..=3)),
    }
}

fn number(rng: &mut Rng, depth: u32, variables: usize) -> Expr {
    let numbers = |rng: &mut Rng, count| -> Vec<_> {
        (0..count).map(|_| number(rng, depth - 1, variables)).collect()
    };
    let some = rng.usize(1..4);
    match rng.u8(0..if depth == 0 { 4 } else { 16 }) {
        0 => literal(value(rng), Int8),
        1 if variables > 0 => node(Op::Variable(rng.usize(0..variables)), Int8, []),
        1..=3 => column(rng.usize(0..INPUT.len()), Int8),
        4 => node(Op::Try, Int8, numbers(rng, 1)),
        5 => node(Op::Coalesce, Int8, numbers(rng, some)),
        6 => node(Op::Fold(Fold::Greatest), Int8, numbers(rng, some)),
        7 => node(
            Op::Let(0),
            Int8,
            [numbers(rng, some), vec![number(rng, depth - 1, some)]].concat(),
        ),
        8 | 9 => {
            let mut args = Vec::new();
            for _ in 0..some {
                args.push(predicate(rng, depth - 1, variables));
                args.extend(if rng.u8(0..8) == 0 {
                    vec![node(Op::Raise, Int8, [])]
                } else {
                    numbers(rng, 1)
                });
            }
            node(Op::Case, Int8, [args, numbers(rng, 1)].concat())
        }
        _ => {
            let functions = [Function::Add, Function::Multiply, Function::Quotient(Rounding::Down)];
            let on_error = [OnError::Raise, OnError::Null, OnError::Wrap][rng.usize(0..3)];
            call(functions[rng.usize(0..3)], on_error, Int8, numbers(rng, 2))
        }
    }
}

fn predicate(rng: &mut Rng, depth: u32, variables: usize) -> Expr {
    let below = depth.saturating_sub(1);
    let operand = |rng: &mut Rng| number(rng, below, variables);
    let condition = |rng: &mut Rng| predicate(rng, below, variables);
    match rng.u8(0..if depth == 0 { 3 } else { 7 }) {
        0 => node(Op::IsNull, Boolean, [operand(rng)]),
        1 => {
            let items = (0..rng.u8(0..6)).map(|_| Scalar::Int(rng.i128(-3..=3))).collect();
            node(Op::InSet(items), Boolean, [operand(rng)])
        }
        2 | 3 => {
            let less = Function::Compare(Comparison::Less);
            call(less, OnError::Raise, Boolean, [operand(rng), operand(rng)])
        }
        4 => call(Function::Not, OnError::Raise, Boolean, [condition(rng)]),
        5 => node(Op::And, Boolean, [condition(rng), condition(rng), condition(rng)]),
        _ => node(Op::Or, Boolean, [condition(rng), condition(rng)]),
    }
}

fn walk(expr: &Expr, row: &[Scalar], variables: &[Option<i128>]) -> Result<Option<i128>, Raised> {
    let known = |value: &Scalar| (*value != Scalar::Null).then(|| integer(value));
    let mut args = expr.args.iter().map(|arg| walk(arg, row, variables));
    let mut next = || args.next().expect("an argument");
    let count = expr.args.len();
    Ok(match &expr.op {
        Op::Column(index) => known(&row[*index]),
        Op::Literal(value) => known(value),
        Op::Variable(index) => variables[*index],
        Op::Raise => return Err(Raised),
        Op::Try => next().unwrap_or(None),
        Op::IsNull => Some(next()?.is_none().into()),
        Op::InSet(items) => next()?.map(|value| items.contains(&Scalar::Int(value)).into()),
        Op::Coalesce => args.find_map(Result::transpose).transpose()?,
        Op::Fold(_) => args.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().max(),
        Op::Let(_) => {
            let bound: Vec<_> = args.take(count - 1).collect::<Result<_, _>>()?;
            walk(&expr.args[count - 1], row, &bound)?
        }
        Op::And | Op::Or => {
            let decisive = i128::from(expr.op == Op::Or);
            let mut result = Some(1 - decisive);
            for arg in args {
                match arg? {
                    Some(value) if value == decisive => return Ok(Some(decisive)),
                    other => result = result.and(other),
                }
            }
            result
        }
        Op::Case => {
            for branch in expr.args.chunks(2) {
                if branch.len() == 1 || walk(&branch[0], row, variables)? == Some(1) {
                    return walk(&branch[branch.len() - 1], row, variables);
                }
            }
            unreachable!("a case has a last value")
        }
        Op::Call { function: Function::Not, .. } => next()?.map(|value| 1 - value),
        Op::Call { function, on_error } => {
            let Some(a) = next()? else { return Ok(None) };
            let Some(b) = next()? else { return Ok(None) };
            let exact = match function {
                Function::Add => Some(a + b),
                Function::Multiply => Some(a * b),
                Function::Quotient(_) => b.checked_div(a),
                _ => Some((a < b).into()),
            };
            let fitting = exact.filter(|&value| i8::try_from(value).is_ok());
            match on_error {
                OnError::Raise => Some(fitting.ok_or(Raised)?),
                OnError::Null => fitting,
                OnError::Wrap => exact.map(|value| (value as i8).into()),
            }
        }
        _ => unreachable!("not generated"),
    })
}

#[test]
fn only_what_a_row_reaches_can_fail() {
    let mut rng = Rng::with_seed(1);
    let mut raised = 0;
    for _ in 0..1000 {
        let exprs = [number(&mut rng, 4, 0), predicate(&mut rng, 3, 0)];
        let expected = |row: &Vec<Scalar>| -> Option<Vec<_>> {
            let result = |expr| Some(walk(expr, row, &[]).ok()?.map_or(Scalar::Null, Scalar::Int));
            exprs.iter().map(result).collect()
        };
        let mut rows: Rows = (0..150).map(|_| INPUT.map(|_| value(&mut rng)).into()).collect();
        if rng.bool() {
            rows.retain(|row| row[0] != Scalar::Null);
        }
        // Rows that raise go last, so that all others are checked.
        rows.sort_by_cached_key(|row| expected(row).is_none());
        let good: Rows = rows.iter().map_while(expected).collect();
        assert_eq!(evaluate(&exprs, &INPUT, &rows), good, "{exprs:?} of {rows:?}");
        raised += usize::from(good.len() < rows.len());
    }
    assert!((200..900).contains(&raised), "{raised} programs raised");
}
