//! Dates against counting days, and time zones against the rules of `java.time`.

use ferro_plan::DataType::{Binary, Date, Int32, Timestamp};
use ferro_plan::{Expr, Primitive, Scalar};

use crate::{Rows, column, evaluate, literal, primitive};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const ERA: i64 = 146_097 * DAY;

#[test]
fn dates_agree_with_counting_days() {
    let mut expected: Rows = Vec::new();
    // The first of January 1600, moved back by five eras of 400 years.
    let mut days = -135_140 - 5 * 146_097;
    for year in -400..=4 {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let lengths = [31, 28 + i128::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        for (month, length) in (1..).zip(lengths) {
            for day in [1, 15, length] {
                let row = [days + day - 1, year, month, day, days + length - 1];
                expected.push(row.map(Scalar::Int).into());
            }
            days += length;
        }
    }
    let part = |part, to| primitive(part, to, [column(0, Date)]);
    let fields =
        [Primitive::Year, Primitive::Month, Primitive::Day].map(|field| part(field, Int32));
    let remade = primitive(Primitive::MakeDate, Date, fields.clone());
    let exprs = [&[remade], &fields[..], &[part(Primitive::EndOfMonth, Date)]].concat();
    assert_eq!(evaluate(&exprs, &[Date], &expected), expected);
}

/// One hour east of UTC, and two from the start of day 10 until that of day 20, every 400 years.
fn zone() -> Expr {
    let times = [2, 0, 10 * DAY - HOUR, 20 * DAY - 2 * HOUR].map(i64::to_le_bytes).concat();
    let offsets = [HOUR, 2 * HOUR, HOUR].map(|offset| (offset as i32).to_le_bytes()).concat();
    literal(Scalar::Bytes([times, offsets].concat()), Binary)
}

fn check_seconds(function: Primitive, more: &[Expr], cases: &[(i64, i64)]) {
    let expr = primitive(function, Timestamp, [&[column(0, Timestamp)], more].concat());
    for era in [0, 7 * ERA] {
        let row = |seconds| vec![Scalar::Int(i128::from(seconds + era) * 1_000_000 + 1)];
        let (rows, expected): (Rows, Rows) = cases.iter().map(|&(a, b)| (row(a), row(b))).unzip();
        assert_eq!(evaluate(std::slice::from_ref(&expr), &[Timestamp], &rows), expected);
    }
}

#[test]
fn a_gap_moves_forward_and_an_overlap_is_the_earlier_instant() {
    let (gap, overlap) = (10 * DAY, 20 * DAY - HOUR);
    let cases = [
        (gap - 1, gap - 1 - HOUR),
        (gap + 60, gap + 60 - HOUR),
        (gap + HOUR, gap - HOUR),
        (overlap + 60, overlap + 60 - 2 * HOUR),
        (overlap + HOUR, overlap),
    ];
    check_seconds(Primitive::ToUtc, &[zone()], &cases);
    let change = gap - HOUR;
    check_seconds(Primitive::ToLocal, &[zone()], &[(change - 1, gap - 1), (change, gap + HOUR)]);
}

#[test]
fn a_day_passes_on_the_wall_clock_and_an_overlap_keeps_the_offset() {
    let back_a_day = literal(Scalar::Int((-DAY * 1_000_000).into()), Timestamp);
    let late_overlap = 20 * DAY - 2 * HOUR + 60;
    let cases = [(10 * DAY + 5 * HOUR, 9 * DAY + 6 * HOUR), (late_overlap + DAY, late_overlap)];
    check_seconds(Primitive::AddDayTime, &[back_a_day, zone()], &cases);
}
