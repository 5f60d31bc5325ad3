//! Random rows, and Spark's order on them.

use std::cmp::Ordering;

use fastrand::Rng;
use ferro_plan::{DataType, Scalar, SortKey};

pub type Row = Vec<Scalar>;

pub const WIDE: DataType = DataType::Decimal { precision: 38, scale: 0 };
pub const TYPES: [DataType; 9] = [
    DataType::Boolean,
    DataType::Int8,
    DataType::Int16,
    DataType::Int32,
    DataType::Int64,
    DataType::Float32,
    DataType::Float64,
    WIDE,
    DataType::String,
];

/// One of about `distinct` values, edge values among them, or null.
pub fn value(rng: &mut Rng, data_type: DataType, distinct: usize) -> Scalar {
    if rng.u8(..8) == 0 {
        return Scalar::Null;
    }
    let pick = rng.usize(..distinct);
    let number = pick as i128 - distinct as i128 / 2;
    match data_type {
        DataType::Boolean => Scalar::Int(number & 1),
        DataType::Int8 => Scalar::Int((number as i8).into()),
        DataType::Int16 => Scalar::Int((number as i16).into()),
        DataType::Int32 => Scalar::Int(number),
        DataType::Int64 => Scalar::Int((number as i64).wrapping_mul(i64::MAX / 3).into()),
        DataType::Float32 | DataType::Float64 => {
            let edges = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
            Scalar::Float(edges.get(pick).copied().unwrap_or(number as f64 / 4.0))
        }
        DataType::String => {
            let prefix = ["", "é", "a long shared prefix "][pick % 3];
            Scalar::Bytes(if pick == 0 { Vec::new() } else { format!("{prefix}{number}").into() })
        }
        _ => Scalar::Int(number << (pick % 3 * 45)),
    }
}

pub fn rows(rng: &mut Rng, types: &[DataType], count: usize, distinct: usize) -> Vec<Row> {
    (0..count)
        .map(|_| types.iter().map(|&data_type| value(rng, data_type, distinct)).collect())
        .collect()
}

pub fn any_types(rng: &mut Rng, count: usize) -> Vec<DataType> {
    (0..count).map(|_| TYPES[rng.usize(..TYPES.len())]).collect()
}

/// Nulls first.
pub fn compare(a: &Scalar, b: &Scalar) -> Ordering {
    match (a, b) {
        (Scalar::Int(a), Scalar::Int(b)) => a.cmp(b),
        (Scalar::Float(a), Scalar::Float(b)) => {
            a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
        }
        (Scalar::Bytes(a), Scalar::Bytes(b)) => a.cmp(b),
        _ => (*a != Scalar::Null).cmp(&(*b != Scalar::Null)),
    }
}

pub fn compare_by(keys: &[SortKey], a: &Row, b: &Row) -> Ordering {
    let by = |key: &SortKey| {
        let (a, b) = (&a[key.column], &b[key.column]);
        let reverse = if *a == Scalar::Null || *b == Scalar::Null {
            !key.nulls_first
        } else {
            key.descending
        };
        if reverse { compare(b, a) } else { compare(a, b) }
    };
    keys.iter().map(by).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

pub fn ascending(columns: usize) -> Vec<SortKey> {
    (0..columns).map(|column| SortKey { column, descending: false, nulls_first: true }).collect()
}

pub fn any_order(rng: &mut Rng, columns: std::ops::Range<usize>) -> Vec<SortKey> {
    columns
        .map(|column| SortKey { column, descending: rng.bool(), nulls_first: rng.bool() })
        .collect()
}

/// Rows as text, in which NaN equals itself and the two zeros differ.
pub fn shown(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| format!("{row:?}")).collect()
}

pub fn unordered(rows: &[Row]) -> Vec<String> {
    let mut shown = shown(rows);
    shown.sort();
    shown
}
