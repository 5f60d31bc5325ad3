//! Measures the CSV scan alone. `FERRO_TEST_DEVICE=cuda` picks the GPU.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs, process, thread};

use ferro_device::{Device, testing};
use ferro_io::{AllRows, Scanned};
use ferro_plan::{
    CsvColumn, CsvContent, CsvFormat, CsvMode, CsvScan, DataType, FileScan, FileSplit, ScanFormat,
    TimeFormat,
};

const USAGE: &str = "usage: bench_csv FILE TYPE,TYPE,... [--header] [--sep=C] [--threads=N] \
                     [--passes=N]\nA TYPE is string, boolean, int, long, float, double, \
                     decimal:PRECISION:SCALE, date, timestamp or skip.";

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

struct Arguments {
    path: String,
    scan: CsvScan,
    threads: usize,
    passes: usize,
}

fn main() {
    if let Err(error) = parse_arguments().and_then(|arguments| run(&arguments)) {
        eprintln!("bench_csv: {error}\n{USAGE}");
        process::exit(1);
    }
}

fn parse_arguments() -> Outcome<Arguments> {
    let mut arguments = env::args().skip(1);
    let (path, types) = arguments.next().zip(arguments.next()).ok_or("too few arguments")?;
    let threads = thread::available_parallelism()?.get();
    let mut parsed = Arguments { path, scan: scan_of(&types)?, threads, passes: 3 };
    for argument in arguments {
        match argument.split_once('=') {
            Some(("--sep", sep)) if sep.len() == 1 => {
                parsed.scan.format.separator = sep.as_bytes()[0]
            }
            Some(("--threads", n)) => parsed.threads = n.parse::<usize>()?.max(1),
            Some(("--passes", n)) => parsed.passes = n.parse()?,
            None if argument == "--header" => parsed.scan.format.has_header = true,
            _ => return Err(format!("unknown option {argument}").into()),
        }
    }
    Ok(parsed)
}

fn run(arguments: &Arguments) -> Outcome<()> {
    let path = &arguments.path;
    let bytes = fs::metadata(path).map_err(|error| format!("{path}: {error}"))?.len();
    let length = bytes.div_ceil(arguments.threads as u64).max(1);
    let split = |start| FileSplit { path: path.clone(), start, length, ..FileSplit::default() };
    let splits: Vec<_> = (0..bytes).step_by(length as usize).map(split).collect();

    let device = testing::benchmark_device();
    device.warm_up();
    let gigabytes = bytes as f64 / 1e9;
    println!("{device}: {gigabytes:.3} GB in {} splits", splits.len());
    for pass in 1..=arguments.passes {
        let start = Instant::now();
        let rows = thread::scope(|scope| {
            let read = |split| {
                let device = &device;
                scope.spawn(move || read_split(device, &arguments.scan, split))
            };
            let tasks: Vec<_> = splits.iter().map(read).collect();
            let rows = tasks.into_iter().map(|task| task.join().expect("a scan does not panic"));
            rows.sum::<Outcome<usize>>()
        })?;
        let seconds = start.elapsed().as_secs_f64();
        println!("pass {pass}: {rows} rows, {seconds:.4} s, {:.2} GB/s", gigabytes / seconds);
    }
    Ok(())
}

/// Gives the number of rows. There is no Spark to ask, so an odd or malformed line is an error.
fn read_split(device: &Arc<Device>, scan: &CsvScan, split: &FileSplit) -> Outcome<usize> {
    let (stream, mut rows) = (device.stream()?, 0);
    let format = ScanFormat::Csv(Box::new(scan.clone()));
    let scan = FileScan { slot: 0, declined: None, partition_types: Vec::new(), format };
    let mut reader = ferro_io::reader(&stream, &scan, vec![split.clone()], None)?;
    while let Some(scanned) = reader.next(&mut AllRows)? {
        match scanned {
            Scanned::Header(_) | Scanned::WantsText { .. } => {}
            Scanned::Rows { read, .. } => rows += read,
            Scanned::Records(parsed) if parsed.unsettled() == 0 => rows += parsed.finish()?.rows(),
            Scanned::Records(parsed) => {
                return Err(format!("{} lines are odd or malformed", parsed.unsettled()).into());
            }
            Scanned::ForSpark { reason, .. } => return Err(reason.into()),
        }
    }
    stream.sync()?;
    Ok(rows)
}

/// Spark's defaults, but for failing fast and doubling quotes.
fn scan_of(types: &str) -> Outcome<CsvScan> {
    let fields = types.split(',').count();
    let wanted = types.split(',').zip(0..).filter(|(name, _)| *name != "skip");
    let columns: Vec<_> =
        wanted.map(|(name, field)| column(name, field)).collect::<Outcome<_>>()?;
    let format = CsvFormat {
        escape: Some(b'"'),
        on_malformed: CsvMode::Fail,
        fields: (columns.len() == fields).then_some(fields as u32),
        ..CsvFormat::default()
    };
    Ok(CsvScan { columns, format })
}

fn column(name: &str, field: u32) -> Outcome<CsvColumn> {
    let data_type = match name.split(':').collect::<Vec<_>>()[..] {
        ["string"] => DataType::String,
        ["boolean"] => DataType::Boolean,
        ["int"] => DataType::Int32,
        ["long"] => DataType::Int64,
        ["float"] => DataType::Float32,
        ["double"] => DataType::Float64,
        ["decimal", precision, scale] => {
            DataType::Decimal { precision: precision.parse()?, scale: scale.parse()? }
        }
        ["date"] => DataType::Date,
        ["timestamp"] => DataType::Timestamp,
        _ => return Err(format!("unknown type {name}").into()),
    };
    let content = if matches!(data_type, DataType::Date | DataType::Timestamp) {
        // No transitions, which never repeat, and an offset of 0.
        let zone = [&0i64.to_le_bytes()[..], &i64::MAX.to_le_bytes(), &[0; 4]].concat();
        let format = TimeFormat { pattern: None, zone, tries_cast: true, may_raise: false };
        CsvContent::Time { field, format }
    } else {
        CsvContent::Plain(field)
    };
    Ok(CsvColumn { data_type, content })
}
