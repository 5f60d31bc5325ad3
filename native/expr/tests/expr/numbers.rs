//! Exact arithmetic against big integers, and conversions against Rust's.

use fastrand::Rng;
use ferro_plan::{DataType, Function, OnError, Rounding, Scalar};
use num_bigint::{BigInt, Sign};

use crate::{Rows, call, check, column, int, integer};

const INTEGERS: [DataType; 4] = [DataType::Int8, DataType::Int16, DataType::Int32, DataType::Int64];
const ROUNDINGS: [Rounding; 5] =
    [Rounding::Down, Rounding::HalfUp, Rounding::HalfEven, Rounding::Floor, Rounding::Ceiling];

fn decimal(rng: &mut Rng, scales: std::ops::RangeInclusive<u8>) -> DataType {
    let scale = rng.u8(scales);
    let precision = if rng.bool() { 38 } else { rng.u8(scale.max(1)..=38) };
    DataType::Decimal { precision, scale }
}

fn scale(data_type: DataType) -> u8 {
    if let DataType::Decimal { scale, .. } = data_type { scale } else { 0 }
}

fn range(data_type: DataType) -> (i128, i128) {
    let half = || 1 << (8 * data_type.width() - 1);
    match data_type {
        DataType::Decimal { precision, .. } => {
            (1 - 10i128.pow(precision.into()), 10i128.pow(precision.into()) - 1)
        }
        _ => (-half(), half() - 1),
    }
}

/// Values of all lengths, with many extremes and ties.
fn rows(rng: &mut Rng, types: &[DataType]) -> Rows {
    let mut value = |&data_type: &DataType| {
        let (low, high) = range(data_type);
        Scalar::Int(match rng.u8(0..8) {
            0 => [low, high, 0, -1][rng.usize(0..4)],
            1 | 2 => (5 * rng.i128(-9..=9) * 10i128.pow(rng.u32(0..36))).clamp(low, high),
            _ => rng.i128(low..=high) >> rng.u32(0..=high.ilog2()),
        })
    };
    (0..100).map(|_| types.iter().map(&mut value).collect()).collect()
}

fn ten(exponent: u8) -> BigInt {
    BigInt::from(10).pow(exponent.into())
}

fn divide(dividend: BigInt, divisor: BigInt, rounding: Rounding) -> Option<BigInt> {
    let (whole, rest) = (dividend.checked_div(&divisor)?, &dividend % &divisor);
    let negative = dividend.sign() * divisor.sign() == Sign::Minus;
    let against_half = (rest.magnitude() * 2u8).cmp(divisor.magnitude());
    let away = rest.sign() != Sign::NoSign
        && match rounding {
            Rounding::Down => false,
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfEven => against_half.is_gt() || against_half.is_eq() && whole.bit(0),
            Rounding::Floor => negative,
            Rounding::Ceiling => !negative,
        };
    Some(whole + i32::from(away) * if negative { -1 } else { 1 })
}

fn or_null(value: Option<BigInt>, data_type: DataType) -> Scalar {
    let (low, high) = range(data_type);
    let value = value.and_then(|value| i128::try_from(value).ok());
    value.filter(|value| (low..=high).contains(value)).map_or(Scalar::Null, Scalar::Int)
}

#[test]
fn decimal_arithmetic_is_exact_and_rounds_once() {
    use Function::{Add, Divide, Multiply, Pmod, Remainder, Subtract};
    let mut rng = Rng::with_seed(1);
    for _ in 0..150 {
        let types = [decimal(&mut rng, 0..=38), decimal(&mut rng, 0..=38)];
        let [left, right] = types.map(scale);
        let common = left.max(right);
        let rows = rows(&mut rng, &types);
        for function in [Add, Subtract, Multiply, Divide, Remainder, Pmod] {
            let scales = match function {
                Add | Subtract => 0..=common,
                Multiply => 0..=(left + right).min(38),
                Divide => 0..=38,
                _ => common..=common,
            };
            let to = decimal(&mut rng, scales);
            let expr = call(function, OnError::Null, to, [0, 1].map(|at| column(at, types[at])));
            check(&expr, &types, &rows, |row| {
                let a = integer(&row[0]) * ten(common - left);
                let b = integer(&row[1]) * ten(common - right);
                let (numerator, denominator) = match function {
                    Add => (a + b, ten(common)),
                    Subtract => (a - b, ten(common)),
                    Multiply => (a * b, ten(2 * common)),
                    _ if a.sign() == Sign::NoSign => return Scalar::Null,
                    Divide => (b, a),
                    Pmod if (&b % &a).sign() == Sign::Minus => ((b % &a + &a) % a, ten(common)),
                    _ => (b % a, ten(common)),
                };
                or_null(divide(numerator * ten(scale(to)), denominator, Rounding::HalfUp), to)
            });
        }
    }
}

#[test]
fn integers_wrap_or_overflow_as_in_java() {
    use Function::{Add, Multiply, Pmod, Quotient, Remainder, Subtract};
    let mut rng = Rng::with_seed(2);
    for to in INTEGERS {
        let wrap = |value: i128, width: usize| value << (128 - 8 * width) >> (128 - 8 * width);
        let rows = [rows(&mut rng, &[to, to]), rows(&mut rng, &[to, to])].concat();
        for function in [Add, Subtract, Multiply, Quotient(Rounding::Down), Remainder, Pmod] {
            let exact = |row: &[Scalar]| {
                let (a, b) = (integer(&row[0]), integer(&row[1]));
                Some(match function {
                    Add => a + b,
                    Subtract => a - b,
                    Multiply => a * b,
                    Quotient(_) => b.checked_div(a)?,
                    Pmod if b.checked_rem(a)? < 0 => wrap(b % a + a, to.width().max(4)) % a,
                    _ => b.checked_rem(a)?,
                })
            };
            let expr = |on_error| call(function, on_error, to, [column(0, to), column(1, to)]);
            check(&expr(OnError::Null), &[to, to], &rows, |row| {
                or_null(exact(row).map(BigInt::from), to)
            });
            check(&expr(OnError::Wrap), &[to, to], &rows, |row| {
                exact(row).map_or(Scalar::Null, |value| Scalar::Int(wrap(value, to.width())))
            });
        }
    }
}

#[test]
fn decimals_convert_and_round() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let from = decimal(&mut rng, 0..=38);
        let rows = rows(&mut rng, &[from]);
        let whole = INTEGERS[rng.usize(0..4)];
        for (to, rounding) in
            [(decimal(&mut rng, 0..=38), Rounding::HalfUp), (whole, Rounding::Down)]
        {
            let expr = call(Function::Convert, OnError::Null, to, [column(0, from)]);
            check(&expr, &[from], &rows, |row| {
                or_null(divide(integer(&row[0]) * ten(scale(to)), ten(scale(from)), rounding), to)
            });
        }

        let (rounding, dropped) = (ROUNDINGS[rng.usize(0..5)], rng.u8(0..=38));
        let places = scale(from) as i8 - dropped as i8;
        let kept = places.max(0) as u8;
        let to = decimal(&mut rng, kept..=kept);
        let round = Function::Round { rounding, scale: places };
        check(&call(round, OnError::Null, to, [column(0, from)]), &[from], &rows, |row| {
            let rounded = divide(integer(&row[0]).into(), ten(dropped), rounding);
            or_null(rounded.map(|value| value * ten((-places).max(0) as u8)), to)
        });
    }
}

#[test]
fn a_decimal_becomes_the_nearest_float() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let from = decimal(&mut rng, 0..=38);
        let rows = rows(&mut rng, &[from]);
        let written = |row: &[Scalar]| format!("{}e-{}", integer(&row[0]), scale(from));
        let convert = |to| call(Function::Convert, OnError::Raise, to, [column(0, from)]);
        check(&convert(DataType::Float64), &[from], &rows, |row| {
            Scalar::Float(written(row).parse().unwrap())
        });
        check(&convert(DataType::Float32), &[from], &rows, |row| {
            Scalar::Float(written(row).parse::<f32>().unwrap().into())
        });
    }
}

#[test]
fn a_double_rounds_as_its_printed_digits() {
    let mut rng = Rng::with_seed(5);
    let float = DataType::Float64;
    // Doubles print up to 15 digits as they were written.
    let thousandths: Vec<i64> = (0..2000).map(|_| rng.i64(-9_999_999..=9_999_999) * 5).collect();
    let rows: Rows = thousandths.iter().map(|&n| vec![Scalar::Float(n as f64 / 1e3)]).collect();
    let hundredths = |row: &[Scalar], rounding| {
        let Scalar::Float(value) = row[0] else { unreachable!() };
        i128::try_from(divide(((value * 1e3).round() as i64).into(), ten(1), rounding).unwrap())
            .unwrap()
    };
    for (rounding, digits) in [(Rounding::HalfUp, 0), (Rounding::HalfEven, 1)] {
        let round = Function::Round { rounding, scale: 2 };
        check(
            &call(round, OnError::Raise, float, [column(0, float), int(digits)]),
            &[float],
            &rows,
            |row| Scalar::Float(hundredths(row, rounding) as f64 / 1e2),
        );
    }
    let to = DataType::Decimal { precision: 6, scale: 2 };
    check(
        &call(Function::Convert, OnError::Null, to, [column(0, float), int(0)]),
        &[float],
        &rows,
        |row| or_null(Some(hundredths(row, Rounding::HalfUp).into()), to),
    );
}

#[test]
fn a_double_saturates_when_cast_to_an_integer() {
    let float = DataType::Float64;
    let values = [f64::NAN, f64::INFINITY, -1e300, 9.3e18, -2147483648.9, 300.7, -0.9, 4e9];
    let rows: Rows = values.map(|value| vec![Scalar::Float(value)]).into();
    for to in INTEGERS {
        check(
            &call(Function::Convert, OnError::Wrap, to, [column(0, float)]),
            &[float],
            &rows,
            |row| {
                let Scalar::Float(value) = row[0] else { unreachable!() };
                Scalar::Int(match to {
                    DataType::Int8 => (value as i32 as i8).into(),
                    DataType::Int16 => (value as i32 as i16).into(),
                    DataType::Int32 => (value as i32).into(),
                    _ => (value as i64).into(),
                })
            },
        );
    }
}
