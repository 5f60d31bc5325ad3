//! What is written is read.

use fastrand::Rng;
use ferro_device::testing;
use ferro_io::Scanned;
use ferro_plan::{DataType, Scalar};
use parquet::basic::Compression;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};

use crate::files::{TestColumn, ints, write, write_with};
use crate::kinds::{NULLS, any_nulls, every_column};
use crate::scans::*;

const VERSIONS: [WriterVersion; 2] = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];

#[test]
fn every_type_and_encoding_with_every_pattern_of_nulls() {
    let mut rng = Rng::with_seed(1);
    for version in VERSIONS {
        for nulls in NULLS {
            let columns = every_column(&mut rng, 700, |_| nulls);
            let statistics =
                if rng.bool() { EnabledStatistics::Page } else { EnabledStatistics::None };
            // Dictionaries overflow, so their chunks go on in the plain encoding.
            let properties = WriterProperties::builder()
                .set_writer_version(version)
                .set_statistics_enabled(statistics)
                .set_write_batch_size(rng.usize(20..90))
                .set_data_page_row_count_limit(rng.usize(100..300))
                .set_dictionary_page_size_limit(500);
            read(&scan_of(&columns), write_with(&columns, 450, properties)).assert_is(&columns);
        }
    }
}

#[test]
fn every_codec() {
    let mut rng = Rng::with_seed(2);
    let codecs = [
        (Compression::SNAPPY, UNPACK_ON_DEVICE),
        (Compression::SNAPPY, UNPACK_ON_WORKERS),
        (Compression::GZIP(Default::default()), UNPACK_ON_DEVICE),
        (Compression::ZSTD(Default::default()), UNPACK_ON_DEVICE),
        (Compression::ZSTD(Default::default()), UNPACK_ON_WORKERS),
        (Compression::LZ4, UNPACK_ON_DEVICE),
        (Compression::LZ4_RAW, UNPACK_ON_DEVICE),
    ];
    for version in VERSIONS {
        for (codec, tuning) in codecs {
            let columns = every_column(&mut rng, 300, any_nulls);
            let properties =
                WriterProperties::builder().set_writer_version(version).set_compression(codec);
            let file = write_with(&columns, 300, properties);
            read_on(&testing::stream(), &scan_of(&columns), &[whole(&file)], tuning)
                .assert_is(&columns);
        }
    }
}

#[test]
fn batches_begin_and_end_inside_pages() {
    let (mut rng, stream) = (Rng::with_seed(3), small_stream());
    for version in VERSIONS {
        let columns = every_column(&mut rng, 700, any_nulls);
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_compression(Compression::SNAPPY)
            .set_write_batch_size(100)
            .set_data_page_row_count_limit(300);
        let file = write_with(&columns, 700, properties);
        let outcome = read_on(&stream, &scan_of(&columns), &[whole(&file)], UNPACK_ON_DEVICE);
        outcome.assert_is(&columns);
        assert!(outcome.batch_rows.len() > 10, "{:?}", outcome.batch_rows);
    }
}

/// These have long literals, distant and overlapping copies, and dictionaries of several pieces.
#[test]
fn large_pages_and_dictionaries() {
    let (mut rng, rows) = (Rng::with_seed(4), 12_000);
    let noise = ints((0..rows).map(|_| rng.i64(..).into()));
    let periodic = ints((0..rows).map(|row| row % 3001 / 2));
    let text: Vec<_> =
        (0..rows).map(|row| Scalar::Bytes(format!("{}", row * row).into())).collect();
    let plain = [
        TestColumn::new("noise", "required int64 _", DataType::Int64, noise),
        TestColumn::new("periodic", "optional int64 _", DataType::Int64, periodic),
        TestColumn::new("text", "optional binary _", DataType::String, text),
    ];
    let with_dictionary = plain.clone().map(|column| TestColumn { encoding: None, ..column });
    let by_cost = ferro_io::Tuning { device_cost: 2000 };
    let zstd = Compression::ZSTD(Default::default());
    for (columns, codec) in
        [plain, with_dictionary].iter().flat_map(|it| [(it, Compression::SNAPPY), (it, zstd)])
    {
        let properties = WriterProperties::builder().set_compression(codec);
        let file = write_with(columns, usize::MAX / 2, properties);
        for tuning in [UNPACK_ON_DEVICE, UNPACK_ON_WORKERS, by_cost] {
            read_on(&testing::stream(), &scan_of(columns), &[whole(&file)], tuning)
                .assert_is(columns);
        }
    }
}

#[test]
fn a_heap_holds_only_its_own_columns_strings() {
    let text = (0..5000).map(|row| Scalar::Bytes(vec![b'a' + (row % 20) as u8; 10])).collect();
    let columns = [
        TestColumn::new("number", "required int64 _", DataType::Int64, ints(0..5000)),
        TestColumn {
            encoding: None,
            ..TestColumn::new("text", "optional binary _", DataType::String, text)
        },
    ];
    // A device of its own, since a wait for other tests' memory would count as a sync.
    let stream = ferro_device::Device::open(&testing::options()).unwrap().stream().unwrap();
    let file = write(&columns, 5000);
    let mut reader =
        crate::scans::reader(&stream, &scan_of(&columns), &[whole(&file)], UNPACK_ON_DEVICE);
    let Some(Scanned::Rows { kept: batch, .. }) = reader.next(&mut ferro_io::AllRows).unwrap()
    else {
        panic!("no batch")
    };
    let heap_bytes: usize = batch.column(1).heaps().iter().map(|heap| heap.len()).sum();
    assert!((20 * 10..400).contains(&heap_bytes), "{heap_bytes}");
    assert!(batch.column(1).valid().is_none(), "the statistics say that no row is null");
    assert_eq!(stream.counters().syncs, 1);
}
