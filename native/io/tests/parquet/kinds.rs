//! Random columns of every type, conversion and encoding that the scan reads.

use fastrand::Rng;
use ferro_plan::DataType::{self, *};
use ferro_plan::Scalar::{self, Bytes, Float, Int};
use parquet::basic::Encoding;

use crate::files::TestColumn;

const MICROS_PER_DAY: i128 = 86_400_000_000;

#[derive(Clone, Copy, Debug)]
pub enum Nulls {
    Required,
    None,
    Few,
    Half,
    Runs,
    All,
}

pub const NULLS: [Nulls; 6] =
    [Nulls::Required, Nulls::None, Nulls::Few, Nulls::Half, Nulls::Runs, Nulls::All];

/// A declaration, the type to read it as, and a source of stored values with what each reads as.
type Kind = (&'static str, DataType, fn(&mut Rng) -> (Scalar, Scalar));

const fn decimal(precision: u8, scale: u8) -> DataType {
    Decimal { precision, scale }
}

const KINDS: &[Kind] = &[
    ("boolean _", Boolean, |rng| same(Int(rng.bool().into()))),
    ("int32 _ (INT_8)", Int8, |rng| times(signed(rng, 8), 1)),
    ("int32 _ (INT_16)", Int16, |rng| times(signed(rng, 16), 1)),
    ("int32 _", Int32, |rng| times(signed(rng, 32), 1)),
    ("int32 _", Int64, |rng| times(signed(rng, 32), 1)),
    ("int32 _", Float64, |rng| map(signed(rng, 32), |x| Float(x as f64))),
    ("int32 _", decimal(12, 2), |rng| times(signed(rng, 32), 100)),
    ("int32 _ (UINT_8)", Int16, |rng| times(rng.u8(..).into(), 1)),
    ("int32 _ (UINT_32)", Int64, |rng| times(rng.u32(..).into(), 1)),
    ("int32 _ (DATE)", Date, |rng| times(signed(rng, 32), 1)),
    ("int32 _ (DATE)", TimestampNtz, |rng| times(signed(rng, 24), MICROS_PER_DAY)),
    ("int32 _ (DECIMAL(7,2))", decimal(7, 2), |rng| times(digits(rng, 7), 1)),
    ("int32 _ (DECIMAL(7,2))", decimal(38, 30), |rng| times(digits(rng, 7), 10i128.pow(28))),
    ("int64 _", Int64, |rng| times(signed(rng, 64), 1)),
    ("int64 _", decimal(21, 1), |rng| times(signed(rng, 64), 10)),
    ("int64 _ (UINT_64)", decimal(20, 0), |rng| times(rng.u64(..).into(), 1)),
    ("int64 _ (DECIMAL(18,3))", decimal(18, 3), |rng| times(digits(rng, 18), 1)),
    ("int64 _ (TIMESTAMP(MICROS,true))", Timestamp, |rng| times(signed(rng, 64), 1)),
    ("int64 _ (TIMESTAMP(MILLIS,false))", TimestampNtz, |rng| times(signed(rng, 50), 1000)),
    ("int96 _", Timestamp, int96),
    ("float _", Float32, |rng| same(Float(float(rng) as f32 as f64))),
    ("float _", Float64, |rng| same(Float(float(rng) as f32 as f64))),
    ("double _", Float64, |rng| same(Float(float(rng)))),
    ("binary _ (STRING)", String, text),
    ("binary _ (DECIMAL(9,2))", decimal(12, 4), |rng| {
        big_endian(digits(rng, 9), rng.usize(4..20), 100)
    }),
    ("binary _ (DECIMAL(38,2))", decimal(38, 2), |rng| {
        big_endian(digits(rng, 38), rng.usize(16..20), 1)
    }),
    ("fixed_len_byte_array(5) _", Binary, |rng| {
        same(Bytes((0..5).map(|_| rng.u8(254..)).collect()))
    }),
    ("fixed_len_byte_array(3) _ (DECIMAL(6,1))", decimal(6, 1), |rng| {
        big_endian(digits(rng, 6), 3, 1)
    }),
    ("fixed_len_byte_array(11) _ (DECIMAL(25,2))", decimal(30, 3), |rng| {
        big_endian(digits(rng, 25), 11, 10)
    }),
];

/// One column for each kind in each of its encodings.
pub fn every_column(
    rng: &mut Rng,
    rows: usize,
    nulls: impl Fn(&mut Rng) -> Nulls,
) -> Vec<TestColumn> {
    let mut columns = Vec::new();
    for kind in KINDS {
        for encoding in encodings(kind.0) {
            let nulls = nulls(rng);
            let repetition = if matches!(nulls, Nulls::Required) { "required" } else { "optional" };
            let (stored, expected) = values(rng, kind, rows, nulls).into_iter().unzip();
            let (name, declaration) =
                (format!("c{}", columns.len()), format!("{repetition} {}", kind.0));
            columns.push(TestColumn {
                name,
                declaration,
                encoding,
                stored,
                read_as: kind.1,
                expected,
            });
        }
    }
    columns
}

pub fn any_nulls(rng: &mut Rng) -> Nulls {
    NULLS[rng.usize(..NULLS.len())]
}

fn encodings(declaration: &str) -> Vec<Option<Encoding>> {
    let special: &[Encoding] = match declaration.split([' ', '(']).next().unwrap() {
        "boolean" => &[Encoding::RLE],
        "int32" | "int64" => &[Encoding::DELTA_BINARY_PACKED, Encoding::BYTE_STREAM_SPLIT],
        "float" | "double" => &[Encoding::BYTE_STREAM_SPLIT],
        "binary" => &[Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY],
        "fixed_len_byte_array" => &[Encoding::DELTA_BYTE_ARRAY],
        _ => &[],
    };
    // Spark's reader fails on a dictionary of these, so the scan leaves it one.
    let dictionary = (declaration != "binary _ (DECIMAL(9,2))").then_some(None);
    special.iter().copied().chain([Encoding::PLAIN]).map(Some).chain(dictionary).collect()
}

/// Stretches of fresh values and of repeated ones, so that pages have both kinds of run.
fn values(rng: &mut Rng, kind: &Kind, rows: usize, nulls: Nulls) -> Vec<(Scalar, Scalar)> {
    let (mut value, mut repeating, mut in_null_run) = (kind.2(rng), false, false);
    let next = |_| {
        repeating ^= rng.u8(..40) == 0;
        in_null_run ^= rng.u8(..70) == 0;
        if !repeating {
            value = kind.2(rng);
        }
        let is_null = match nulls {
            Nulls::Required | Nulls::None => false,
            Nulls::Few => rng.u8(..25) == 0,
            Nulls::Half => rng.bool(),
            Nulls::Runs => in_null_run,
            Nulls::All => true,
        };
        if is_null { same(Scalar::Null) } else { value.clone() }
    };
    (0..rows).map(next).collect()
}

fn same(value: Scalar) -> (Scalar, Scalar) {
    (value.clone(), value)
}

fn map(stored: i128, read: impl Fn(i128) -> Scalar) -> (Scalar, Scalar) {
    (Int(stored), read(stored))
}

fn times(stored: i128, factor: i128) -> (Scalar, Scalar) {
    (Int(stored), Int(stored * factor))
}

fn between(rng: &mut Rng, min: i128, max: i128) -> i128 {
    match rng.u8(..100) {
        0 => min,
        1 => max,
        _ => rng.i128(min..=max) >> rng.u32(..=max.ilog2()),
    }
}

fn signed(rng: &mut Rng, bits: u32) -> i128 {
    between(rng, -1 << (bits - 1), (1 << (bits - 1)) - 1)
}

fn digits(rng: &mut Rng, digits: u32) -> i128 {
    between(rng, 1 - 10i128.pow(digits), 10i128.pow(digits) - 1)
}

fn float(rng: &mut Rng) -> f64 {
    let special = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e-40];
    special.get(rng.usize(..60)).copied().unwrap_or_else(|| rng.f64() * 2e9 - 1e9)
}

fn int96(rng: &mut Rng) -> (Scalar, Scalar) {
    let (days, nanos) = (rng.i128(-700_000..2_900_000), rng.i128(0..MICROS_PER_DAY * 1000));
    (Int((days + 2_440_588) << 64 | nanos), Int(days * MICROS_PER_DAY + nanos / 1000))
}

fn text(rng: &mut Rng) -> (Scalar, Scalar) {
    let mut text = "shared prefix é".as_bytes()[..rng.usize(..=16)].to_vec();
    let most = if rng.u8(..30) == 0 { 300 } else { 4 };
    text.extend((0..rng.usize(..most)).map(|_| rng.u8(..)));
    same(Bytes(text))
}

fn big_endian(value: i128, size: usize, factor: i128) -> (Scalar, Scalar) {
    let bytes = (0..size).rev().map(|byte| (value >> (byte * 8).min(127)) as u8);
    (Bytes(bytes.collect()), Int(value * factor))
}
