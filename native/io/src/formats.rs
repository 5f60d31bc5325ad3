//! The formats, by the messages that name them.

use std::sync::Arc;

use ferro_device::{Result, Stream};
use ferro_plan::{FileField, FileScan, FileSplit, ScanFormat, SinkFormat};

use crate::csv;
use crate::fetch::RemoteFiles;
use crate::lines::{LineDecoder, LineEncoder, Lines, WholeLines};
use crate::orc::{OrcDecoder, OrcEncoder};
use crate::parquet::{ParquetDecoder, ParquetEncoder, Tuning};
use crate::scan::{FileReader, Splits};
use crate::sink::FileEncoder;

/// Starts to read a task's splits.
pub fn reader(
    stream: &Stream,
    scan: &FileScan,
    splits: Vec<FileSplit>,
    remote: Option<Arc<dyn RemoteFiles>>,
) -> Result<FileReader> {
    tuned_reader(stream, scan, splits, remote, Tuning::for_device(stream.device()))
}

/// The same, for tests and benchmarks.
pub fn tuned_reader(
    stream: &Stream,
    scan: &FileScan,
    splits: Vec<FileSplit>,
    remote: Option<Arc<dyn RemoteFiles>>,
    tuning: Tuning,
) -> Result<FileReader> {
    let splits = Splits::new(stream, splits, &scan.partition_types, remote)?;
    Ok(match &scan.format {
        ScanFormat::Parquet(plan) => FileReader::new(splits, ParquetDecoder::new(plan, tuning)?),
        ScanFormat::Orc(plan) => FileReader::new(splits, OrcDecoder::new(stream, plan)),
        ScanFormat::Csv(plan) => FileReader::new(splits, csv::decoder(stream, plan)?),
        &ScanFormat::Lines(line_end) => FileReader::new(
            splits,
            LineDecoder::new(Lines { line_end, preamble: None }, WholeLines),
        ),
    })
}

pub fn encoder(format: SinkFormat, columns: Vec<FileField>) -> Box<dyn FileEncoder> {
    match format {
        SinkFormat::Parquet(format) => Box::new(ParquetEncoder { format, columns }),
        SinkFormat::Orc(format) => Box::new(OrcEncoder { format, columns }),
        SinkFormat::Lines => Box::new(LineEncoder),
    }
}
