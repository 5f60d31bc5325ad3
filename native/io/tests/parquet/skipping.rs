//! Row groups and pages are skipped by what a file says of them, and never wrongly.

use std::cmp::Ordering;

use fastrand::Rng;
use ferro_plan::Predicate::{self, Among, And, Between, IsNotNull, IsNull, Or};
use ferro_plan::Scalar::{self, Bytes, Float, Int, Null};
use ferro_plan::{DataType, ParquetScan};
use parquet::file::properties::WriterProperties;

use crate::files::{TestColumn, ints, write, write_with};
use crate::kinds::{Nulls, every_column};
use crate::scans::*;

fn between(min: impl Into<Option<Scalar>>, max: impl Into<Option<Scalar>>) -> Predicate {
    Between { column: 0, min: min.into(), max: max.into() }
}

/// The values of the row groups, of two rows each, that a filter keeps.
fn kept(column: &TestColumn, filter: Predicate) -> Vec<Scalar> {
    let columns = [column.clone()];
    let scan = ParquetScan { filters: vec![filter], ..scan_of(&columns) };
    let mut outcome = read(&scan, write(&columns, 2));
    assert!(outcome.for_spark.is_empty());
    outcome.columns.remove(0)
}

#[test]
fn ranges_and_nulls() {
    let values = vec![Int(1), Int(3), Null, Null, Int(7), Null, Int(10), Int(12)];
    let column = TestColumn::new("n", "optional int32 _", DataType::Int32, values.clone());
    assert_eq!(kept(&column, between(Int(3), Int(6))), ints([1, 3]));
    assert_eq!(kept(&column, between(Int(8), None)), ints([10, 12]));
    assert_eq!(kept(&column, between(None, Int(0))), []);
    assert_eq!(kept(&column, IsNull(0)), values[2..6]);
    assert_eq!(kept(&column, And(vec![IsNull(0), IsNotNull(0)])), values[4..6]);
    let ends = Or(vec![between(None, Int(1)), between(Int(12), None)]);
    assert_eq!(kept(&column, ends), ints([1, 3, 10, 12]));
    let among = |keys: &[i64]| kept(&column, Among { column: 0, keys: keys.into() });
    assert_eq!(among(&[0, 2, 8, 9, 12]), ints([1, 3, 10, 12]));
    assert_eq!(among(&[i64::MIN, 7, i64::MAX]), values[4..6]);
    assert_eq!(among(&[]), []);
}

#[test]
fn statistics_are_converted_as_values_are() {
    let to = DataType::Decimal { precision: 12, scale: 4 };
    let decimal =
        TestColumn::new("n", "required int32 _ (DECIMAL(7,2))", to, ints([1, 2, 150, 160]));
    assert_eq!(kept(&decimal, between(Int(150), Int(160))), ints([100, 200]));
    let values = ints([1, 2, 5, 4_000_000_000]);
    let unsigned =
        TestColumn::new("n", "required int32 _ (UINT_32)", DataType::Int64, values.clone());
    assert_eq!(kept(&unsigned, between(Int(3_000_000_000), None)), values[2..]);
}

#[test]
fn nan_is_above_every_bound_and_the_zeros_are_equal() {
    let values = [1.0, f64::NAN, -1.0, -0.0, 5.0, 6.0].map(Float).to_vec();
    let column = TestColumn::new("x", "required double _", DataType::Float64, values);
    let has_nan = |values: Vec<Scalar>| values.iter().any(|x| matches!(x, Float(x) if x.is_nan()));
    assert!(has_nan(kept(&column, between(Float(100.0), None))));
    assert!(has_nan(kept(&column, between(Float(f64::NAN), Float(f64::NAN)))));
    let zeros = kept(&column, between(Float(0.0), Float(0.0)));
    assert!(zeros.contains(&Float(-1.0)) && !zeros.contains(&Float(5.0)));
}

#[test]
fn strings_compare_unsigned() {
    let values = ["a", "b", "c", "é"].map(|text| Bytes(text.into())).to_vec();
    let column =
        TestColumn::new("s", "required binary _ (STRING)", DataType::String, values.clone());
    assert_eq!(kept(&column, between(Bytes("z".into()), None)), values[2..]);
}

#[test]
fn a_missing_column_is_all_null() {
    let column = TestColumn::new("n", "required int32 _", DataType::Int32, ints([1, 2]));
    let file = write(std::slice::from_ref(&column), 2);
    let scan = scan_of(&[TestColumn { name: "other".into(), ..column }]);
    for (filter, rows) in [(IsNull(0), 2), (IsNotNull(0), 0), (between(Int(1), None), 0)] {
        assert_eq!(
            read(&ParquetScan { filters: vec![filter], ..scan.clone() }, &file).rows(),
            rows
        );
    }
}

fn spark_order(a: &Scalar, b: &Scalar) -> Option<Ordering> {
    match (a, b) {
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (Bytes(a), Bytes(b)) => Some(a.cmp(b)),
        (Float(a), Float(b)) => a.partial_cmp(b).or(Some(a.is_nan().cmp(&b.is_nan()))),
        _ => None,
    }
}

#[test]
fn no_matching_row_is_lost_for_any_type() {
    let mut rng = Rng::with_seed(5);
    let mut columns = every_column(&mut rng, 90, |_| Nulls::Few);
    columns.retain(|column| column.encoding.is_none());
    let properties = WriterProperties::builder().set_statistics_truncate_length(Some(3));
    let (file, mut skipped) = (write_with(&columns, 3, properties), 0);
    for column in columns.chunks(1) {
        for _ in 0..6 {
            let value = rng.choice(&column[0].expected).cloned().filter(|value| *value != Null);
            let (min, max) = [(&value, &None), (&None, &value), (&value, &value)][rng.usize(..3)];
            let matches = |x: &&Scalar| {
                **x != Null
                    && min.as_ref().is_none_or(|min| spark_order(x, min).unwrap().is_ge())
                    && max.as_ref().is_none_or(|max| spark_order(x, max).unwrap().is_le())
            };
            let filters = vec![between(min.clone(), max.clone())];
            let got = read(&ParquetScan { filters, ..scan_of(column) }, &file).columns.remove(0);
            let count = |values: &[Scalar]| values.iter().filter(matches).count();
            let declaration = &column[0].declaration;
            assert_eq!(
                count(&got),
                count(&column[0].expected),
                "{declaration}: {min:?} to {max:?}"
            );
            skipped += 90 - got.len();
        }
    }
    assert!(skipped > 2000, "{skipped}");
}

#[test]
fn page_indexes_leave_one_stretch_of_rows_in_every_column() {
    let (mut rng, rows) = (Rng::with_seed(6), 1500);
    let mut columns = every_column(&mut rng, rows, |_| Nulls::Few);
    let number = |row: usize| if (400..700).contains(&row) { Null } else { Int(row as i128) };
    let numbers = (0..rows).map(number).collect();
    columns.insert(0, TestColumn::new("n", "optional int32 _", DataType::Int32, numbers));
    let properties = WriterProperties::builder()
        .set_write_batch_size(7)
        .set_data_page_size_limit(300)
        .set_dictionary_page_size_limit(900);
    let file = write_with(&columns, rows, properties);
    let of_rows = |first: usize, last: usize| between(Int(first as i128), Int(last as i128));
    for _ in 0..12 {
        let first = rng.choice([rng.clone().usize(..300), rng.clone().usize(700..1400)]).unwrap();
        let scan = ParquetScan { filters: vec![of_rows(first, first + 99)], ..scan_of(&columns) };
        let got = read(&scan, &file);
        let start = columns[0].expected.iter().position(|n| *n == got.columns[0][0] && *n != Null);
        let start =
            start.unwrap_or_else(|| 700 - got.columns[0].iter().filter(|n| **n == Null).count());
        assert!(start <= first && (first + 100 - start..700).contains(&got.rows()), "{first}");
        let kept = |it: &TestColumn| TestColumn {
            expected: it.expected[start..][..got.rows()].to_vec(),
            ..it.clone()
        };
        got.assert_is(&columns.iter().map(kept).collect::<Vec<_>>());
        assert_eq!(read(&ParquetScan { uses_page_indexes: false, ..scan }, &file).rows(), rows);
    }
}

#[test]
fn a_bloom_filter_leaves_the_row_groups_that_may_have_a_value() {
    let value = |row: i128| row * 7919 % 80_000;
    let text = |row| Bytes(format!("text {}", value(row)).into());
    let columns = [
        TestColumn::new("n", "required int64 _", DataType::Int64, ints((0..80_000).map(value))),
        TestColumn::new(
            "s",
            "required binary _",
            DataType::Binary,
            (0..80_000).map(text).collect(),
        ),
    ];
    let properties = WriterProperties::builder().set_bloom_filter_fpp(1e-4);
    let file = write_with(&columns, 20_000, properties);
    let equals = |column: usize, row: usize| {
        let value = Some(columns[column].expected[row].clone());
        Between { column, min: value.clone(), max: value }
    };
    let groups = |filter, uses_bloom_filters| {
        let scan = ParquetScan { filters: vec![filter], uses_bloom_filters, ..scan_of(&columns) };
        let got = read(&ParquetScan { uses_page_indexes: false, ..scan }, &file).columns.remove(0);
        let has = |group: &usize| got.contains(&columns[0].expected[group * 20_000]);
        (0..4).filter(has).collect::<Vec<_>>()
    };
    assert_eq!(groups(equals(0, 45_678), true), [2]);
    assert_eq!(groups(equals(0, 45_678), false), [0, 1, 2, 3]);
    assert_eq!(groups(Or(vec![equals(1, 123), equals(1, 70_001), equals(0, 5)]), true), [0, 3]);
    assert_eq!(groups(And(vec![equals(1, 123), equals(0, 30_000)]), true), []);
    assert_eq!(groups(Or(vec![equals(1, 123), IsNotNull(0)]), true), [0, 1, 2, 3]);
}
