//! Files with random bytes changed. `FERRO_FUZZ_ROUNDS` makes the run longer.

use std::io::Write;
use std::{env, fs};

use fastrand::Rng;
use ferro_device::testing;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterVersion};
use tempfile::NamedTempFile;

use crate::files::write_with;
use crate::kinds::{any_nulls, every_column};
use crate::scans::*;

const ROWS: usize = 150;

/// Damage to a value cannot be noticed. All that can be asked is that the scan ends, either with
/// every row, whose strings are then followed, or by leaving the file to Spark.
#[test]
fn damage_gives_rows_or_a_refusal() {
    let (mut rng, stream) = (Rng::with_seed(6), testing::stream());
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::SNAPPY,
        Compression::ZSTD(Default::default()),
        Compression::LZ4,
        Compression::GZIP(Default::default()),
    ];
    let (mut scans, mut refusals) = (0, 0);
    for _ in 0..rounds() {
        for columns in every_column(&mut rng, ROWS, any_nulls).chunks(1) {
            let version =
                if rng.bool() { WriterVersion::PARQUET_1_0 } else { WriterVersion::PARQUET_2_0 };
            let properties = WriterProperties::builder()
                .set_writer_version(version)
                .set_compression(rng.choice(codecs).unwrap());
            let sound = fs::read(write_with(columns, ROWS, properties)).unwrap();
            for _ in 0..8 {
                let mut file = NamedTempFile::new().unwrap();
                file.write_all(&damage(&mut rng, sound.clone())).unwrap();
                let outcome =
                    read_on(&stream, &scan_of(columns), &[whole(&file)], UNPACK_ON_DEVICE);
                scans += 1;
                if !outcome.for_spark.is_empty() {
                    outcome.assert_refused("");
                    refusals += 1;
                }
                // A footer may be left with no row group, or with no column of this name.
                assert!(outcome.rows() == ROWS || outcome.columns[0].iter().all(is_null));
            }
        }
    }
    assert!(refusals > scans / 4 && refusals < scans, "{refusals} of {scans}");
}

fn is_null(value: &ferro_plan::Scalar) -> bool {
    *value == ferro_plan::Scalar::Null
}

pub fn rounds() -> usize {
    env::var("FERRO_FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

pub fn damage(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..rng.usize(1..4) {
        // Headers, levels and sizes are near the start.
        let end = if rng.bool() { bytes.len().min(80) } else { bytes.len() };
        let at = rng.usize(4..end);
        match rng.u8(..4) {
            0 => bytes[at] ^= 1 << rng.u8(..8),
            1 => bytes[at] = rng.u8(..),
            2 => bytes[at] = 0,
            _ => bytes[at..end.min(at + rng.usize(1..6))].fill(0xff),
        }
    }
    bytes
}
