//! Measures the Parquet scan alone. `FERRO_TEST_DEVICE=cuda` picks the GPU.

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;
use std::{env, process, thread};

use ferro_device::{Device, testing};
use ferro_io::{AllRows, Scanned, Tuning};
use ferro_plan::{Caching, DataType, Field, FileScan, FileSplit, ParquetScan, ScanFormat};
use parquet::basic::{ConvertedType, Type};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::ColumnDescriptor;

const USAGE: &str = "usage: bench_scan FILE_OR_FOLDER... [--threads=N] [--columns=A,B] \
                     [--device-cost=N,M] [--split-mib=N] [--passes=N]";

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

struct Arguments {
    files: Vec<PathBuf>,
    threads: usize,
    columns: Vec<String>,
    /// Values of `Tuning::device_cost` to compare.
    costs: Vec<usize>,
    split_bytes: u64,
    passes: usize,
}

fn main() {
    if let Err(error) = parse_arguments().and_then(|arguments| run(&arguments)) {
        eprintln!("bench_scan: {error}\n{USAGE}");
        process::exit(1);
    }
}

fn parse_arguments() -> Outcome<Arguments> {
    let mut parsed = Arguments {
        files: Vec::new(),
        threads: thread::available_parallelism()?.get(),
        columns: Vec::new(),
        costs: Vec::new(),
        split_bytes: 128 << 20,
        passes: 3,
    };
    for argument in env::args().skip(1) {
        match argument.split_once('=') {
            Some(("--threads", n)) => parsed.threads = n.parse::<usize>()?.max(1),
            Some(("--columns", names)) => {
                parsed.columns = names.split(',').map(Into::into).collect()
            }
            Some(("--device-cost", costs)) => {
                parsed.costs = costs.split(',').map(str::parse).collect::<Result<_, _>>()?;
            }
            Some(("--split-mib", n)) => {
                parsed.split_bytes = u64::from(n.parse::<u32>()?.max(1)) << 20
            }
            Some(("--passes", n)) => parsed.passes = n.parse()?,
            _ if argument.starts_with('-') => {
                return Err(format!("unknown option {argument}").into());
            }
            _ => list_files(Path::new(&argument), &mut parsed.files)?,
        }
    }
    parsed.files.sort();
    Ok(parsed)
}

fn list_files(path: &Path, files: &mut Vec<PathBuf>) -> Outcome<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let path = entry?.path();
        if path.is_dir() || path.extension().is_some_and(|extension| extension == "parquet") {
            list_files(&path, files)?;
        }
    }
    Ok(())
}

fn run(arguments: &Arguments) -> Outcome<()> {
    let scan = scan_of(&footer(arguments.files.first().ok_or("no files")?)?, &arguments.columns)?;
    let (mut splits, mut bytes) = (Vec::new(), 0);
    for file in &arguments.files {
        for start in (0..fs::metadata(file)?.len()).step_by(arguments.split_bytes as usize) {
            let (path, length) = (file.display().to_string(), arguments.split_bytes);
            splits.push(FileSplit { path, start, length, ..FileSplit::default() });
        }
        for chunk in footer(file)?.row_groups().iter().flat_map(|group| group.columns()) {
            let name = chunk.column_descr().name();
            if arguments.columns.is_empty() || arguments.columns.iter().any(|it| it == name) {
                bytes += chunk.compressed_size();
            }
        }
    }

    let device = testing::benchmark_device();
    device.warm_up();
    let gigabytes = bytes as f64 / 1e9;
    println!(
        "{device}: {gigabytes:.3} GB in {} columns and {} splits",
        scan.types().len(),
        splits.len()
    );
    let mut costs = arguments.costs.clone();
    if costs.is_empty() {
        costs.push(Tuning::for_device(&device).device_cost);
    }
    for device_cost in costs {
        for pass in 1..=arguments.passes {
            let (tuning, start) = (Tuning { device_cost }, Instant::now());
            let rows = read_all(&device, &scan, &splits, tuning, arguments.threads)?;
            let seconds = start.elapsed().as_secs_f64();
            println!(
                "{} threads, device cost {device_cost}, pass {pass}: {seconds:.3} s, \
                 {:.2} GB/s, {:.1} M rows/s",
                arguments.threads,
                gigabytes / seconds,
                rows as f64 / 1e6 / seconds
            );
        }
    }
    Ok(())
}

/// Each thread takes one split at a time, as Spark's tasks do. Gives the number of rows.
fn read_all(
    device: &Arc<Device>,
    scan: &FileScan,
    splits: &[FileSplit],
    tuning: Tuning,
    threads: usize,
) -> Outcome<usize> {
    let next = AtomicUsize::new(0);
    let work = || -> Outcome<usize> {
        let (stream, mut rows) = (device.stream()?, 0);
        while let Some(split) = splits.get(next.fetch_add(1, Relaxed)) {
            let mut reader =
                ferro_io::tuned_reader(&stream, scan, vec![split.clone()], None, tuning)?;
            while let Some(scanned) = reader.next(&mut AllRows)? {
                match scanned {
                    Scanned::Rows { read, .. } => rows += read,
                    Scanned::Header(_) | Scanned::Records(_) | Scanned::WantsText { .. } => {}
                    Scanned::ForSpark { reason, .. } => return Err(reason.into()),
                }
            }
        }
        stream.sync()?;
        Ok(rows)
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a scan does not panic")).sum()
    })
}

fn footer(path: &Path) -> Outcome<ParquetMetaData> {
    let file = File::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(ParquetMetaDataReader::new().parse_and_finish(&file)?)
}

fn scan_of(footer: &ParquetMetaData, names: &[String]) -> Outcome<FileScan> {
    let leaves = footer.file_metadata().schema_descr().columns();
    if let Some(name) = names.iter().find(|name| leaves.iter().all(|leaf| leaf.name() != *name)) {
        return Err(format!("there is no column {name}").into());
    }
    let wanted =
        leaves.iter().filter(|leaf| names.is_empty() || names.contains(&leaf.name().into()));
    let columns = wanted.map(|leaf| Field::named(leaf.name(), sql_type(leaf)));
    let format = ScanFormat::Parquet(ParquetScan {
        columns: columns.collect(),
        nested: Vec::new(),
        requires_ids: false,
        case_sensitive: true,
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
    });
    Ok(FileScan { slot: 0, declined: None, partition_types: Vec::new(), format })
}

/// A type that is stored as the one that Spark infers.
fn sql_type(leaf: &ColumnDescriptor) -> DataType {
    match (leaf.converted_type(), leaf.physical_type()) {
        (ConvertedType::DECIMAL, _) => DataType::Decimal {
            precision: leaf.type_precision() as u8,
            scale: leaf.type_scale() as u8,
        },
        (ConvertedType::UINT_32, _) => DataType::Int64,
        (ConvertedType::UINT_64, _) => DataType::Decimal { precision: 20, scale: 0 },
        (_, Type::BOOLEAN) => DataType::Boolean,
        (_, Type::INT32) => DataType::Int32,
        (_, Type::INT64) => DataType::Int64,
        (_, Type::INT96) => DataType::Timestamp,
        (_, Type::FLOAT) => DataType::Float32,
        (_, Type::DOUBLE) => DataType::Float64,
        (_, Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => DataType::Binary,
    }
}
