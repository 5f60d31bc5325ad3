//! Casts between strings and dates, timestamps and intervals.

use ferro_plan::DataType::{Date, Int32, Int64, String, Timestamp, TimestampNtz};
use ferro_plan::{Primitive, Scalar};

use crate::{call, int, sample, text};

const HOUR: i32 = 3600;

fn bytes_of(longs: &[i64], ints: &[i32]) -> Vec<u8> {
    [bytemuck::cast_slice::<_, u8>(longs), bytemuck::cast_slice(ints)].concat()
}

fn fixed_zone(offset: i32) -> Vec<u8> {
    bytes_of(&[0, i64::MAX], &[offset])
}

/// A directory with one zone, "CET", which has followed the European Union's rule since 1970.
fn directory() -> Scalar {
    let (march, october) = ([3, -1, 6, HOUR, HOUR, 2 * HOUR], [10, 25, 6, HOUR, 2 * HOUR, HOUR]);
    let index = bytes_of(&[], &[1, 16, 3, 24]);
    let rules = bytes_of(&[0, 2], &[march, october].concat());
    text([index, b"CET     ".to_vec(), rules, fixed_zone(HOUR)].concat())
}

#[test]
fn dates_parse_and_print() {
    let (parse, print) = (
        call(Primitive::ParseDate, String, Date, &[]),
        call(Primitive::FormatDate, Date, String, &[]),
    );
    let cases = [("1970", 0), (" 1970-2 ", 31), ("1969-12-31Tea", -1), ("+2000-2-29 x", 11016)];
    parse.check(cases.map(|(input, days)| (text(input), int(days))));
    parse.refuses(&["", "70-01-01", "2017-02-29", "2017-06 x", "2017-06-09Z", "5881580-07-12"]);
    let cases =
        [(i32::MAX, "+5881580-07-11"), (-719_529, "-0001-12-31"), (2_932_896, "9999-12-31")];
    print.check(cases.map(|(days, shown)| (int(days), text(shown))));

    let days = sample(1000, |rng| int(rng.i32(..)));
    assert_eq!(parse.run(print.run(days.clone())), days);
}

#[test]
fn timestamps_survive_printing() {
    let zone = text(fixed_zone(-12_600));
    let print = call(Primitive::FormatTimestamp, Timestamp, String, std::slice::from_ref(&zone));
    print.check([(int(-500_000), text("1969-12-31 20:29:59.5"))]);
    let micros = [vec![i64::MIN, i64::MAX, 0], sample(1000, |rng| rng.i64(..))].concat();
    let micros = Vec::from_iter(micros.into_iter().map(int));
    let parse = call(Primitive::ParseTimestamp, String, Timestamp, &[directory(), zone]);
    assert_eq!(parse.run(print.run(micros.clone())), micros);
}

#[test]
fn timestamps_name_their_zones() {
    let parse =
        call(Primitive::ParseTimestamp, String, Timestamp, &[directory(), text(fixed_zone(0))]);
    let cases = [
        ("1970-1-1T0:0:0-1:2", 3720),
        ("1970-01-01 00:00:00. GMT+010203", -3723),
        // Before a gap, in it, and in an overlap.
        ("2021-03-28 01:59:59 CET", 1_616_893_199),
        ("2021-03-28 02:20:00 CET", 1_616_894_400),
        ("2021-10-31 02:20:00CET", 1_635_639_600),
    ];
    parse.check(cases.map(|(input, seconds): (_, i64)| (text(input), int(seconds * 1_000_000))));
    parse.refuses(&[
        "1970-1-1 0:0 CET",
        "1970-1-1 0:0:0 cet",
        "1970-1-1 0:0:0+18:01",
        "24:00",
        " T7",
    ]);

    let today =
        || int(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() / 86_400 * 86_400_000_000);
    let (before, midnight, after) = (today(), parse.run([text("T0")]).remove(0), today());
    assert!(midnight == before || midnight == after);

    let wall_clock = call(Primitive::ParseTimestampNtz, String, TimestampNtz, &[directory()]);
    wall_clock.check([(text("1970-01-01 00:00:01.2345678 CET"), int(1_234_567))]);
    wall_clock.refuses(&["07:05", "1970-01-01 00:00:00 Nowhere", "294248-01-01"]);
}

#[test]
fn intervals_print() {
    let day_time =
        |first, last| call(Primitive::FormatDayTime, Int64, String, &[int(first), int(last)]);
    day_time(0, 3).check([(int(i64::MIN), text("-106751991 04:00:54.775808"))]);
    day_time(2, 3).check([(int(69_500_000), text("01:09.5"))]);
    call(Primitive::FormatYearMonth, Int32, String, &[int(0), int(1)])
        .check([(int(-14), text("-1-2"))]);
}
