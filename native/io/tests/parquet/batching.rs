//! Splits, batches, and the columns that do not come from the file.

use std::fs;

use ferro_column::{Batch, Indices};
use ferro_device::{Result, Stream, testing};
use ferro_io::RowFilter;
use ferro_plan::{DataType, Field, FileSplit, Scalar};

use crate::files::{TestColumn, ints, write};
use crate::scans::*;

fn numbers(values: std::ops::Range<i128>) -> [TestColumn; 1] {
    [TestColumn::new("n", "required int64 _", DataType::Int64, ints(values))]
}

#[test]
fn adjacent_splits_read_each_row_group_once() {
    let columns = numbers(0..2000);
    let file = write(&columns, 90);
    for length in [97, 1000, 7001] {
        let starts = (0..file.as_file().metadata().unwrap().len()).step_by(length as usize);
        let splits: Vec<_> =
            starts.map(|start| FileSplit { start, length, ..whole(&file) }).collect();
        read_on(&testing::stream(), &scan_of(&columns), &splits, UNPACK_ON_DEVICE)
            .assert_is(&columns);
    }
}

#[test]
fn small_row_groups_are_joined_and_large_ones_divided() {
    let stream = small_stream();
    for (rows, group_rows) in [(10_000, 50), (60_000, 60_000)] {
        let columns = numbers(0..rows);
        let file = write(&columns, group_rows);
        let outcome = read_on(&stream, &scan_of(&columns), &[whole(&file)], UNPACK_ON_DEVICE);
        outcome.assert_is(&columns);
        let (_, full) = outcome.batch_rows.split_last().unwrap();
        assert!(full.iter().all(|rows| (1000..=4096).contains(rows)), "{full:?}");
    }
}

#[test]
fn one_batch_joins_files_of_different_shapes_and_partitions() {
    let text = |text: &str| Scalar::Bytes(text.into());
    let files = [
        write(&[TestColumn::new("N", "required int32 _", DataType::Int64, ints([1, 2]))], 1),
        write(&[TestColumn::new("s", "required binary _", DataType::String, vec![text("x")])], 1),
        write(&numbers(0..0), 1),
        write(&numbers(4..5), 1),
    ];
    let partitions = [text("a"), Scalar::Null, text("empty"), text("c")];
    let split = |(file, value)| FileSplit { partition_values: vec![value], ..whole(file) };
    let splits: Vec<_> = files.iter().zip(partitions).map(split).collect();
    let mut scan = scan_of(&numbers(0..0));
    scan.columns.push(Field::named("s", DataType::String));

    let outcome = read_on(&testing::stream(), &scan, &splits, UNPACK_ON_DEVICE);
    use Scalar::{Int, Null};
    let expected = [
        [Int(1), Int(2), Null, Int(4)],
        [Null, Null, text("x"), Null],
        [text("a"), text("a"), Null, text("c")],
    ];
    assert_eq!(outcome.columns, expected);
    assert_eq!(outcome.batch_rows, [4]);
}

/// Keeps the rows whose first column is a multiple of a number.
struct Multiples(i128);

impl RowFilter for Multiples {
    fn columns(&self) -> Vec<usize> {
        vec![0]
    }

    fn select(&mut self, stream: &Stream, tested: &Batch) -> Result<Option<Indices>> {
        let values = tested.column(0).to_scalars(stream)?;
        let passes = |&row: &usize| matches!(values[row], Scalar::Int(n) if n % self.0 == 0);
        let kept: Vec<_> = (0..values.len()).filter(passes).collect();
        Indices::upload(stream, &kept, values.len()).map(Some)
    }

    fn output(&self) -> Option<&[usize]> {
        None
    }
}

#[test]
fn a_filter_keeps_its_rows_whichever_pages_it_lets_the_scan_skip() {
    let table = |numbers: Vec<i128>| {
        let text = numbers.iter().map(|n| Scalar::Bytes(format!("row {n}").into())).collect();
        [
            TestColumn::new("n", "required int64 _", DataType::Int64, ints(numbers)),
            TestColumn::new("text", "optional binary _", DataType::String, text),
        ]
    };
    let all = table((1..30_000).collect());
    let file = write(&all, 11_000);
    for stream in [testing::stream(), small_stream()] {
        for step in [1, 3, 1024, 7001, 40_000] {
            let filter = &mut Multiples(step);
            read_where(&stream, &scan_of(&all), &[whole(&file)], UNPACK_ON_DEVICE, filter)
                .assert_is(&table((1..30_000).filter(|n| n % step == 0).collect()));
        }
    }
}

#[test]
fn names_can_be_case_sensitive() {
    let file = write(&numbers(0..3), 3);
    let mut scan = scan_of(&numbers(0..0));
    (scan.columns[0].name, scan.case_sensitive) = ("N".into(), true);
    assert_eq!(read(&scan, &file).columns, [vec![Scalar::Null; 3]]);
}

#[test]
fn rows_are_counted_without_reading_pages() {
    let (file, stream) = (write(&numbers(0..1000), 300), testing::stream());
    let outcome = read_on(&stream, &scan_of(&[]), &[whole(&file)], UNPACK_ON_DEVICE);
    assert_eq!(outcome.batch_rows, [1000]);
    assert!(stream.counters().copied < 1000);
}

#[test]
fn a_rewritten_file_is_not_read_with_its_old_footer() {
    let (old, new) = (numbers(0..10), numbers(0..20));
    let file = write(&old, 10);
    read(&scan_of(&old), &file).assert_is(&old);
    fs::copy(write(&new, 10), &file).unwrap();
    read(&scan_of(&new), &file).assert_is(&new);
}
