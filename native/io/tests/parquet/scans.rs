//! Running scans and looking at what they give.

use std::path::Path;

use ferro_device::{Device, Options, Stream, testing};
use ferro_io::{AllRows, FileReader, RowFilter, Scanned, Tuning};
use ferro_plan::{Caching, DataType, Field, FileScan, FileSplit, ParquetScan, Scalar, ScanFormat};

use crate::files::TestColumn;

pub const UNPACK_ON_DEVICE: Tuning = Tuning { device_cost: usize::MAX };
pub const UNPACK_ON_WORKERS: Tuning = Tuning { device_cost: 0 };

#[derive(Default)]
pub struct Outcome {
    pub columns: Vec<Vec<Scalar>>,
    pub batch_rows: Vec<usize>,
    /// What was left to Spark, each with the reason and the number of rows before it.
    pub for_spark: Vec<(FileSplit, String, usize)>,
}

impl Outcome {
    pub fn rows(&self) -> usize {
        self.batch_rows.iter().sum()
    }

    #[track_caller]
    pub fn assert_is(&self, columns: &[TestColumn]) {
        assert_eq!(self.for_spark.first().map(|(_, reason, _)| reason), None);
        for (got, column) in self.columns.iter().zip(columns) {
            let TestColumn { declaration, encoding, read_as, expected, .. } = column;
            assert_eq!(got.len(), expected.len());
            for (row, (got, expected)) in got.iter().zip(expected).enumerate() {
                let same = match (got, expected) {
                    (Scalar::Float(a), Scalar::Float(b)) => a.to_bits() == b.to_bits(),
                    _ => got == expected,
                };
                assert!(
                    same,
                    "{declaration} in {encoding:?} as {read_as:?}, row {row}: {got:?} for {expected:?}"
                );
            }
        }
    }

    /// Checks that one split, and nothing else, came of the scan, with `cause` in its reason.
    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert_eq!((self.rows(), self.for_spark.len()), (0, 1));
        let (split, reason, _) = &self.for_spark[0];
        assert!(reason.contains(cause) && reason.contains(&split.path), "{reason}");
        assert_eq!(split.start, 0);
    }
}

pub fn scan_of(columns: &[TestColumn]) -> ParquetScan {
    let field = |column: &TestColumn| Field::named(&column.name, column.read_as);
    ParquetScan {
        columns: columns.iter().map(field).collect(),
        nested: Vec::new(),
        case_sensitive: false,
        requires_ids: false,
        corrected_calendar: true,
        widens: true,
        split_streams: true,
        nanos_as_long: true,
        checks_pages: false,
        uses_page_indexes: true,
        uses_bloom_filters: true,
        skips_by_keys: true,
        caching: Caching::Never,
        structs_outlive_fields: true,
        filters: Vec::new(),
    }
}

pub fn whole(file: impl AsRef<Path>) -> FileSplit {
    let path = file.as_ref().display().to_string();
    FileSplit { path, start: 0, length: 1 << 40, ..FileSplit::default() }
}

/// A device whose batches have at most 4,096 rows and about 64 KiB, and which has so little pinned
/// memory that large chunks do without.
pub fn small_stream() -> Stream {
    let (device_memory, host_memory) = (Some(8 << 20), Some(512 << 10));
    Device::open(&Options { device_memory, host_memory, ..testing::options() })
        .unwrap()
        .stream()
        .unwrap()
}

pub fn read(scan: &ParquetScan, file: impl AsRef<Path>) -> Outcome {
    read_on(&testing::stream(), scan, &[whole(&file)], UNPACK_ON_DEVICE)
}

pub fn read_on(
    stream: &Stream,
    scan: &ParquetScan,
    splits: &[FileSplit],
    tuning: Tuning,
) -> Outcome {
    read_where(stream, scan, splits, tuning, &mut AllRows)
}

fn partition_columns(splits: &[FileSplit]) -> usize {
    splits.first().map_or(0, |split| split.partition_values.len())
}

/// Any partition values are strings.
pub fn reader(
    stream: &Stream,
    scan: &ParquetScan,
    splits: &[FileSplit],
    tuning: Tuning,
) -> FileReader {
    let partition_types = vec![DataType::String; partition_columns(splits)];
    let scan = FileScan {
        slot: 0,
        declined: None,
        partition_types,
        format: ScanFormat::Parquet(scan.clone()),
    };
    ferro_io::tuned_reader(stream, &scan, splits.to_vec(), None, tuning).unwrap()
}

pub fn read_where(
    stream: &Stream,
    scan: &ParquetScan,
    splits: &[FileSplit],
    tuning: Tuning,
    filter: &mut dyn RowFilter,
) -> Outcome {
    let mut reader = reader(stream, scan, splits, tuning);
    let columns = vec![Vec::new(); scan.columns.len() + partition_columns(splits)];
    let mut outcome = Outcome { columns, ..Outcome::default() };
    while let Some(scanned) = reader.next(filter).unwrap() {
        match scanned {
            Scanned::Rows { kept: batch, .. } => {
                outcome.batch_rows.push(batch.rows());
                assert_eq!(batch.columns().len(), outcome.columns.len());
                for row in batch.to_rows(stream).unwrap() {
                    outcome.columns.iter_mut().zip(row).for_each(|(all, value)| all.push(value));
                }
            }
            Scanned::Header(_) | Scanned::Records(_) | Scanned::WantsText { .. } => {
                panic!("Parquet has no records")
            }
            Scanned::ForSpark { split, start, length, reason } => {
                let rest = FileSplit { start, length, ..splits[split].clone() };
                outcome.for_spark.push((rest, reason, outcome.rows()));
            }
        }
    }
    outcome
}
