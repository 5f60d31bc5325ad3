//! Structs, arrays and maps.

use std::fs;
use std::io::Write;

use fastrand::Rng;
use ferro_device::testing;
use ferro_plan::{DataType, Field, FileField, FileType, NestedColumn, ParquetScan, Scalar};
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use tempfile::NamedTempFile;

use crate::damage::{damage, rounds};
use crate::files::{ints, write_entries};
use crate::model::*;
use crate::scans::*;

fn scan_for(field: &FileField) -> ParquetScan {
    ParquetScan {
        columns: vec![Field::named(&field.name, DataType::Binary)],
        nested: vec![NestedColumn { column: 0, file_type: field.file_type.clone() }],
        ..scan_of(&[])
    }
}

fn any_properties(rng: &mut Rng) -> WriterPropertiesBuilder {
    let versions = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];
    WriterProperties::builder()
        .set_writer_version(rng.choice(versions).unwrap())
        .set_compression(rng.choice([Compression::UNCOMPRESSED, Compression::SNAPPY]).unwrap())
        .set_dictionary_enabled(rng.bool())
        .set_write_batch_size(7)
        .set_data_page_row_count_limit(rng.usize(1..400))
}

/// A random column, a file of it in `groups` row groups, and its values.
fn random_file(
    rng: &mut Rng,
    rows: usize,
    groups: usize,
) -> (FileField, NamedTempFile, Vec<Scalar>) {
    let (depth, variety) = (rng.usize(1..5), rng.choice([1, 9, 1 << 40]).unwrap());
    let field = random_field(rng, "column", depth);
    let rows: Vec<_> = (0..rows).map(|_| random_value(rng, &field, variety)).collect();
    let groups: Vec<_> = rows.chunks(rows.len() / groups).map(|it| entries(&field, it)).collect();
    let file = write_entries(&declaration(&field), &groups, any_properties(rng));
    let values = rows.iter().map(|row| scalar(&field, row)).collect();
    (field, file, values)
}

#[test]
fn random_types_read_as_sparks_bytes() {
    let (mut rng, streams) = (Rng::with_seed(1), [testing::stream(), small_stream()]);
    let mut divided = 0;
    for round in 0..60 {
        let groups = rng.usize(1..4);
        let (field, file, expected) = random_file(&mut rng, 900, groups);
        let got =
            read_on(&streams[round % 2], &scan_for(&field), &[whole(&file)], UNPACK_ON_DEVICE);
        assert_eq!(got.for_spark.first().map(|(_, reason, _)| reason), None);
        assert!(got.columns[0] == expected, "{}", declaration(&field));
        divided += usize::from(got.batch_rows.len() > groups);
    }
    assert!(divided > 5, "only {divided} files had a row group that made several batches");
}

#[test]
fn damage_gives_rows_or_a_refusal() {
    let (mut rng, mut refusals) = (Rng::with_seed(2), 0);
    for _ in 0..30 * rounds() {
        let (field, sound, _) = random_file(&mut rng, 40, 1);
        for _ in 0..20 {
            let mut file = NamedTempFile::new().unwrap();
            file.write_all(&damage(&mut rng, fs::read(&sound).unwrap())).unwrap();
            let outcome = read(&scan_for(&field), &file);
            if !outcome.for_spark.is_empty() {
                outcome.assert_refused("");
                refusals += 1;
            }
            assert!(
                outcome.rows() == 40 || outcome.columns[0].iter().all(|it| *it == Scalar::Null)
            );
        }
    }
    assert!(refusals > 100 * rounds(), "{refusals}");
}

fn optional(name: &str, file_type: FileType) -> FileField {
    FileField { name: name.to_owned(), id: None, nullable: true, file_type }
}

fn number(name: &str) -> FileField {
    optional(name, FileType::Leaf(DataType::Int64))
}

fn array_of(element: FileField) -> FileField {
    optional("column", FileType::Array(element.into()))
}

fn struct_of(names: &[&str]) -> FileField {
    optional("column", FileType::Struct(names.iter().copied().map(number).collect()))
}

/// Each leaf is given by its entries' repetition and definition levels, and its values count from 1.
fn read_levels(schema: &str, leaves: &[&[(i16, i16)]], wanted: &FileField) -> Outcome {
    let leaf = |levels: &&[(i16, i16)]| {
        let (repetitions, definitions): (_, Vec<_>) = levels.iter().copied().unzip();
        Entries { repetitions, values: ints(1..=definitions.len() as i128), definitions }
    };
    let leaves = leaves.iter().map(leaf).collect();
    read(&scan_for(wanted), write_entries(schema, &[leaves], WriterProperties::builder()))
}

fn items<const N: usize>(items: [Value; N]) -> Value {
    Value::Items(items.into())
}

fn int(value: i128) -> Value {
    Value::Leaf(Scalar::Int(value))
}

#[test]
fn lists_of_two_levels() {
    let (levels, list) = ([(0, 2), (1, 2), (0, 1)], "optional group column (LIST)");
    let numbers = array_of(number(""));
    let got = read_levels(&format!("{list} {{ repeated int64 n; }}"), &[&levels], &numbers);
    assert_eq!(
        got.columns[0],
        [items([int(1), int(2)]), items([])].map(|it| scalar(&numbers, &it))
    );

    let structs = array_of(struct_of(&["n"]));
    let expected = [items([items([int(1)]), items([int(2)])]), items([])];
    for name in ["array", "column_tuple"] {
        let schema = format!("{list} {{ repeated group {name} {{ required int64 n; }} }}");
        let got = read_levels(&schema, &[&levels], &structs);
        assert_eq!(got.columns[0], expected.each_ref().map(|it| scalar(&structs, it)));
    }
    let pairs = format!("{list} {{ repeated group g {{ required int64 n; required int64 m; }} }}");
    read_levels(&pairs, &[&levels, &levels], &structs).assert_refused("ambiguous structure");
}

#[test]
fn fields_are_found_by_name() {
    let schema = "optional group column { required int64 a; required int64 B; }";
    let levels: &[&[_]] = &[&[(0, 0), (0, 1)], &[(0, 0), (0, 1)]];
    for (names, fields) in [(&["x", "b"][..], items([NULL, int(1)])), (&["x"], items([NULL]))] {
        let wanted = struct_of(names);
        let expected = [Scalar::Null, scalar(&wanted, &fields)];
        assert_eq!(read_levels(schema, levels, &wanted).columns[0], expected);
    }
    let twice = schema.replace(" a;", " b;");
    read_levels(&twice, levels, &struct_of(&["b"])).assert_refused("several of its columns");
    read_levels(schema, levels, &array_of(number(""))).assert_refused("another structure");
}

#[test]
fn impossible_levels_are_refused() {
    let wanted = array_of(optional("element", struct_of(&["a", "b"]).file_type));
    let sound: &[_] = &[(0, 4), (1, 4)];
    // Leaves of different lengths, and an element after an empty array or after a null one.
    for levels in [&[(0, 4)][..], &[(0, 1), (1, 4), (1, 4)], &[(0, 4), (1, 0), (1, 4)]] {
        let outcome = read_levels(&declaration(&wanted), &[sound, levels], &wanted);
        outcome.assert_refused("a page's levels are wrong");
    }
}
