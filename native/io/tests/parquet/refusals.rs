//! What is left to Spark's reader, and that no row is lost or repeated on the way.

use std::fs;

use ferro_device::testing;
use ferro_plan::{DataType, ParquetScan, Scalar};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use crate::files::{TestColumn, ints, write, write_with};
use crate::scans::*;

const FIRST_GREGORIAN_DAY: i128 = -141_427;

fn dates(days: impl IntoIterator<Item = i128>) -> [TestColumn; 1] {
    [TestColumn::new("day", "required int32 _ (DATE)", DataType::Date, ints(days))]
}

fn uncorrected(columns: &[TestColumn]) -> ParquetScan {
    ParquetScan { corrected_calendar: false, ..scan_of(columns) }
}

#[test]
fn files_that_are_not_whole() {
    let columns = dates(0..100);
    let (file, scan) = (write(&columns, 100), scan_of(&columns));
    let bytes = fs::read(&file).unwrap();
    let body = &bytes[..bytes.len() - 8];
    for (contents, cause) in [
        (Vec::new(), "too short"),
        (body.to_vec(), "does not end as"),
        ([body, b"\0\0\0\0PARE"].concat(), "encrypted"),
        ([body, b"\xff\xff\xff\x7fPAR1"].concat(), "larger than the file"),
        ([&[0x1c; 100_000][..], &100_000u32.to_le_bytes(), b"PAR1"].concat(), "damaged"),
    ] {
        let broken = write(&columns, 100);
        fs::write(&broken, contents).unwrap();
        read(&scan, &broken).assert_refused(cause);
    }
    read(&scan, file.path().with_extension("gone")).assert_refused("No such file");
}

#[test]
fn types_that_spark_refuses() {
    let decimal = |precision, scale| DataType::Decimal { precision, scale };
    for (declaration, read_as) in [
        ("required int64 _", DataType::Int32),
        ("required int64 _", DataType::Float64),
        ("required int64 _", DataType::Timestamp),
        ("required int64 _ (TIMESTAMP(NANOS,true))", DataType::Timestamp),
        ("required int32 _", DataType::String),
        ("required int32 _", decimal(9, 0)),
        ("required int32 _ (DECIMAL(7,2))", decimal(9, 1)),
        ("required int32 _ (DECIMAL(7,2))", decimal(7, 3)),
    ] {
        let columns = [TestColumn::new("n", declaration, read_as, ints([1]))];
        read(&scan_of(&columns), write(&columns, 1)).assert_refused("column `n`");
    }
}

#[test]
fn values_that_do_not_fit() {
    for (declaration, read_as, value) in [
        ("required int32 _", DataType::Int8, 128),
        ("required int32 _ (DECIMAL(3,0))", DataType::Decimal { precision: 3, scale: 0 }, -1000),
        ("required int64 _ (TIMESTAMP_MILLIS)", DataType::Timestamp, 1 << 60),
    ] {
        let columns = [TestColumn::new("n", declaration, read_as, ints([0, value]))];
        read(&scan_of(&columns), write(&columns, 2)).assert_refused("does not fit");
    }
}

#[test]
fn ambiguous_names() {
    let [lower] = dates([1]);
    let columns = [TestColumn { name: "DAY".into(), ..dates([2])[0].clone() }, lower];
    let file = write(&columns, 1);
    read(&scan_of(&columns), &file).assert_refused("several of its columns");
    read(&ParquetScan { case_sensitive: true, ..scan_of(&columns) }, &file).assert_is(&columns);
}

#[test]
fn only_early_values_of_legacy_files_need_rebasing() {
    let version = |version| ("org.apache.spark.version", version);
    let int96_of_1899 = TestColumn {
        stored: ints([(2_440_588 - 25_568) << 64]),
        ..TestColumn::new(
            "t",
            "required int96 _",
            DataType::Timestamp,
            ints([-25_568 * 86_400_000_000]),
        )
    };
    let early = [dates([FIRST_GREGORIAN_DAY - 1]), [int96_of_1899]];
    for (properties, rebased) in [
        (vec![], [true, true]),
        (vec![version("2.4.8")], [true, true]),
        (vec![version("3.0.1")], [false, true]),
        (vec![version("4.1.4")], [false, false]),
        (vec![version("4.1.4"), ("org.apache.spark.legacyDateTime", "")], [true, false]),
        (vec![version("4.1.4"), ("org.apache.spark.legacyINT96", "")], [false, true]),
    ] {
        let read_back = |columns: &[TestColumn]| {
            let pairs =
                properties.iter().map(|&(key, text)| KeyValue::new(key.into(), text.to_owned()));
            let properties =
                WriterProperties::builder().set_key_value_metadata(Some(pairs.collect()));
            read(&uncorrected(columns), write_with(columns, 1, properties))
        };
        for (columns, rebased) in early.iter().zip(rebased) {
            if rebased {
                read_back(columns).assert_refused("rebasing");
            } else {
                read_back(columns).assert_is(columns);
            }
        }
        read_back(&dates([FIRST_GREGORIAN_DAY])).assert_is(&dates([FIRST_GREGORIAN_DAY]));
    }
}

/// A scan with the corrected calendar stands in for Spark.
#[test]
fn spark_gets_exactly_the_rows_that_were_not_returned() {
    let stream = small_stream();
    for (group_rows, early_row) in [(100, 0), (100, 7000), (100, 19_999), (10_000, 19_999)] {
        let columns = dates((0..20_000).map(|row| if row == early_row { -500_000 } else { row }));
        let (before, after) = (dates(-50..0), dates(20_000..30_000));
        let files = [&before, &columns, &after].map(|columns| write(columns, group_rows));
        let splits = files.each_ref().map(whole);
        let mut outcome = read_on(&stream, &uncorrected(&columns), &splits, UNPACK_ON_DEVICE);
        assert!(outcome.rows() > 5000 && !outcome.for_spark.is_empty());

        let mut days = outcome.columns.remove(0);
        for (split, _, at) in outcome.for_spark.into_iter().rev() {
            let mut rest = read_on(&stream, &scan_of(&columns), &[split], UNPACK_ON_DEVICE);
            days.splice(at..at, rest.columns.remove(0));
        }
        let expected: Vec<Scalar> =
            [before, columns, after].into_iter().flat_map(|[c]| c.expected).collect();
        assert!(days == expected, "groups of {group_rows}, with row {early_row} early");
    }
}

#[test]
fn a_bad_file_leaves_its_neighbours_alone() {
    let columns = dates(0..3);
    let file = write(&columns, 2);
    let splits = [whole(&file), whole(file.path().with_extension("gone")), whole(&file)];
    let outcome = read_on(&testing::stream(), &scan_of(&columns), &splits, UNPACK_ON_DEVICE);
    assert_eq!(outcome.batch_rows, [3, 3]);
    let [(split, _, rows_before)] = &outcome.for_spark[..] else { panic!("one split is bad") };
    assert_eq!((&split.path, *rows_before), (&splits[1].path, 3));
}
