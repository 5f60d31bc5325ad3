//! Casts between strings and numbers.

use ferro_plan::DataType::{Boolean, Decimal, Float32, Float64, Int8, Int64, String};
use ferro_plan::Primitive;
use ferro_plan::Scalar::{self, Float};

use crate::{NULL, call, code_point_tables, int, sample, text};

const JDK_17: i32 = 0;
const SHORTEST: i32 = 1;

#[test]
fn floats_print_as_in_jdk_17() {
    let doubles = [
        (2e23, "1.9999999999999998E23"),
        (1e23, "9.999999999999999E22"),
        (2f64.powi(62), "4.6116860184273879E18"),
        (2f64.powi(-44), "5.6843418860808015E-14"),
        (5e-324, "4.9E-324"),
        (1e-323, "1.0E-323"),
        (f64::MAX, "1.7976931348623157E308"),
        (0.001, "0.001"),
        (-9e-4, "-9.0E-4"),
        (9999999.5, "9999999.5"),
        (1e7, "1.0E7"),
        (100.0, "100.0"),
        (-0.0, "-0.0"),
        (f64::NAN, "NaN"),
        (f64::NEG_INFINITY, "-Infinity"),
    ];
    call(Primitive::FormatFloat64, Float64, String, &[int(JDK_17)])
        .check(doubles.map(|(value, shown)| (Float(value), text(shown))));
    let floats = [(1e17, "9.9999998E16"), (f32::MIN_POSITIVE, "1.17549435E-38"), (0.1, "0.1")];
    call(Primitive::FormatFloat32, Float32, String, &[int(JDK_17)])
        .check(floats.map(|(value, shown)| (Float(value.into()), text(shown))));
}

#[test]
fn floats_print_as_in_jdk_21() {
    let doubles = [
        (2e23, "2.0E23"),
        (1e23, "1.0E23"),
        (2f64.powi(62), "4.611686018427388E18"),
        (2f64.powi(-44), "5.684341886080802E-14"),
        (1e-323, "9.9E-324"),
        (100.0, "100.0"),
    ];
    call(Primitive::FormatFloat64, Float64, String, &[int(SHORTEST)])
        .check(doubles.map(|(value, shown)| (Float(value), text(shown))));
}

/// The digests are each JDK's `h = 31 * h + Double.toString(d).hashCode()`, and likewise for floats.
#[test]
fn many_floats_print_as_in_java() {
    let values = (1..=20_000u64).map(|i| {
        let bits = i.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if i % 2 == 0 { f64::from_bits(bits) } else { (bits as i64 >> (i % 64)) as f64 / 1000.0 }
    });
    let mix = |hash: i32, next: i32| hash.wrapping_mul(31).wrapping_add(next);
    let digest = |function, from, digits: i32| {
        let shown = call(function, from, String, &[int(digits)]).run(values.clone().map(Float));
        let hashes = shown.iter().map(|shown| match shown {
            Scalar::Bytes(bytes) => bytes.iter().map(|&byte| byte.into()).fold(0, mix),
            other => panic!("{other:?} is not a string"),
        });
        hashes.fold(0, mix)
    };
    assert_eq!(digest(Primitive::FormatFloat64, Float64, JDK_17), 1_816_005_003);
    assert_eq!(digest(Primitive::FormatFloat32, Float32, JDK_17), -328_365_014);
    assert_eq!(digest(Primitive::FormatFloat64, Float64, SHORTEST), 77_048_877);
    assert_eq!(digest(Primitive::FormatFloat32, Float32, SHORTEST), -139_382_831);
}

#[test]
fn floats_parse_correctly_rounded() {
    let mut inputs = Vec::new();
    for (bits, digits) in sample(3000, |rng| (rng.u64(..), rng.usize(..30))) {
        inputs.push(format!("{:.digits$e}", f64::from_bits(bits)));
        // Exactly halfway between two floats, and nearly so.
        let float = f32::from_bits(bits as u32);
        let halfway = (f64::from(float) + f64::from(float.next_up())) / 2.0;
        inputs.extend([format!("{halfway:.200}"), format!("{halfway:.digits$e}")]);
        // The same for doubles.
        let halfway = u128::from(bits >> 10 | 1 << 53 | 1) << digits;
        inputs.extend([format!("{halfway}"), format!("{halfway}.0000000000000000000001")]);
    }
    call(Primitive::ParseFloat64, String, Float64, &[])
        .check(inputs.iter().map(|input| (text(input), Float(input.parse().unwrap()))));
    let as_float = |input: &str| Float(input.parse::<f32>().unwrap().into());
    call(Primitive::ParseFloat32, String, Float32, &[])
        .check(inputs.iter().map(|input| (text(input), as_float(input))));
}

#[test]
fn floats_parse_by_javas_grammar() {
    let parse = call(Primitive::ParseFloat64, String, Float64, &[]);
    let cases = [
        (" -.5d\n", -0.5),
        ("3.F", 3.0),
        ("0x1.8p1", 3.0),
        ("0x1.00000000000008000001p0", 1f64.next_up()),
        ("0x1p-1075", 0.0),
        ("2.4703282292062327e-324", 0.0),
        ("2.4703282292062328e-324", 5e-324),
        ("1.7976931348623158e308", f64::MAX),
        ("1.7976931348623159e308", f64::INFINITY),
        ("-1e-99999999999999999999", -0.0),
        ("-iNf", f64::NEG_INFINITY),
        ("-NaN", f64::NAN),
        ("nan", f64::NAN),
    ];
    parse.check(cases.map(|(input, value)| (text(input), Float(value))));
    parse.refuses(&["", ".", "4e", "0x1.8", "-nan", "1ff", "1.2.3", "\x7f1", "４"]);
}

#[test]
fn integers_and_booleans_parse() {
    let exact = call(Primitive::ParseInteger, String, Int64, &[int(64), int(0)]);
    let values = [vec![i64::MIN, i64::MAX, 0], sample(100, |rng| rng.i64(..))].concat();
    exact.check(values.iter().map(|&value| (text(format!("\x7f{value:+} ")), int(value))));
    exact.refuses(&["", "-", "1.0", "9223372036854775808", "18446744073709551617", "1 2"]);

    let lenient = call(Primitive::ParseInteger, String, Int8, &[int(8), int(1)]);
    lenient.check([(text("-128.9"), int(-128)), (text("."), int(0))]);
    lenient.refuses(&["128", "1.x", "1e1"]);

    let boolean = call(Primitive::ParseBoolean, String, Boolean, &[]);
    boolean.check([(text(" tRuE"), int(1)), (text("Y"), int(1)), (text("no\n"), int(0))]);
    boolean.refuses(&["", "tr", "10"]);
}

#[test]
fn decimals_parse_and_print() {
    let zeros = code_point_tables(&[&['0', '\u{660}', '０'].map(u32::from)]);
    let parse = |precision, scale, any_exponent: bool| {
        let constants = [zeros.clone(), int(precision), int(scale), int(any_exponent)];
        call(Primitive::ParseDecimal, String, Decimal { precision, scale }, &constants)
    };
    let cases =
        [("0.005", 1), ("-.0049", 0), ("٤.５", 450), ("-9999e-2", -9999), ("0e2147483647", 0)];
    parse(4, 2, false).check(cases.map(|(input, unscaled)| (text(input), int(unscaled))));
    parse(4, 2, false).refuses(&["", ".", "99.995", "1e2", "1e", "0e2147483648", "1d", "𝟘"]);
    parse(4, 2, true).check([(text("0e2147483648"), int(0))]);
    parse(4, 2, true).refuses(&["0e2147483649", "1e2147483648"]);

    let print = |scale: u8, plain: bool| {
        let from = Decimal { precision: 38, scale };
        call(Primitive::FormatDecimal, from, String, &[int(scale), int(plain)])
    };
    let cases = [(0, "0E-9"), (-120, "-1.20E-7"), (1000, "0.000001000")];
    print(9, false).check(cases.map(|(unscaled, shown)| (int(unscaled), text(shown))));
    print(9, true).check([(int(-120), text("-0.000000120")), (NULL, NULL)]);

    let limit = 10i128.pow(38);
    let values = sample(500, |rng| rng.i128(1 - limit..limit) >> rng.u32(..128));
    print(0, true).check(values.iter().map(|&value| (int(value), text(value.to_string()))));
    for scale in [1, 19, 38] {
        let unscaled = Vec::from_iter(values.iter().copied().map(int));
        assert_eq!(
            parse(38, scale, false).run(print(scale, false).run(unscaled.clone())),
            unscaled
        );
    }
}
