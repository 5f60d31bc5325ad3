//! The CSV scan on seeded files, in any splits, with a stand-in for Spark's parser.

use std::fs;

use ferro_column::Batch;
use ferro_device::{Device, Options, Stream, testing};
use ferro_io::{AllRows, OddRecords, Scanned};
use ferro_plan::Scalar::{self, Bytes, Float, Int, Null};
use ferro_plan::{
    CsvColumn, CsvContent, CsvFormat, CsvScan, DataType, FileScan, FileSplit, LineEnding,
    ScanFormat,
};

const TYPES: [DataType; 4] = [
    DataType::Int64,
    DataType::String,
    DataType::Float64,
    DataType::Decimal { precision: 30, scale: 2 },
];
const PARTITION: Scalar = Int(7);

/// A line, and its row if it has one.
fn random_line(random: &mut fastrand::Rng) -> (String, Option<Vec<Scalar>>) {
    let (id, real, cents) = (random.i64(..), random.f64() * 1e9, random.i128(0..1 << 90));
    let word = "é,\"x".repeat(random.usize(1..20));
    let (quoted, text) = (word.replace('"', "\\\""), Bytes(word.into()));
    match random.u8(..20) {
        0 => (" ".repeat(random.usize(..3)), None),
        1 => (format!("{id},,bad"), Some(vec![Int(id.into()), Null, Null, Null])),
        2 => {
            let line = format!("{id},\"odd\"line");
            let row = stand_in(line.clone().into());
            (line, row)
        }
        _ => {
            let line = format!("{id},\"{quoted}\",{real},{}.{:02}", cents / 100, cents % 100);
            (line, Some(vec![Int(id.into()), text, Float(real), Int(cents)]))
        }
    }
}

/// Drops half of the odd lines, and gives the others as text.
fn stand_in(line: Vec<u8>) -> Option<Vec<Scalar>> {
    (line[0] != b'-').then(|| vec![Null, Bytes(line), Null, Int(1)])
}

fn settle(stream: &Stream, rows: &mut dyn OddRecords) {
    let Some(questions) = rows.questions().unwrap() else { return };
    for some in questions.to_rows(stream).unwrap().chunks(3) {
        let answer = |question: &Vec<Scalar>| {
            let Bytes(line) = question[2].clone() else { panic!("{question:?} has no line") };
            let row = stand_in(line);
            [vec![Int(row.is_some().into())], row.unwrap_or(vec![Null; TYPES.len()])].concat()
        };
        let answers: Vec<_> = some.iter().map(answer).collect();
        rows.settle(&Batch::from_rows(stream, &rows.answer_types(), &answers).unwrap()).unwrap();
    }
}

fn read(stream: &Stream, format: CsvFormat, splits: Vec<FileSplit>) -> Vec<Vec<Scalar>> {
    let column = |(data_type, field)| CsvColumn { data_type, content: CsvContent::Plain(field) };
    let columns = TYPES.into_iter().zip(0..).map(column).collect();
    let format = ScanFormat::Csv(Box::new(CsvScan { columns, format }));
    let scan = FileScan { slot: 0, declined: None, partition_types: vec![DataType::Int32], format };
    let (mut reader, mut all) =
        (ferro_io::reader(stream, &scan, splits, None).unwrap(), Vec::new());
    while let Some(scanned) = reader.next(&mut AllRows).unwrap() {
        match scanned {
            Scanned::Header(line) => {
                assert_eq!(line.to_rows(stream).unwrap(), [[Int(0), Int(-1), Bytes("id".into())]]);
            }
            Scanned::Rows { kept, .. } => all.extend(kept.to_rows(stream).unwrap()),
            Scanned::Records(mut rows) => {
                settle(stream, &mut *rows);
                all.extend(rows.finish().unwrap().to_rows(stream).unwrap());
            }
            Scanned::WantsText { .. } => panic!("no file is compressed"),
            Scanned::ForSpark { reason, .. } => panic!("{reason}"),
        }
    }
    all
}

#[test]
fn any_splits_give_each_line_once_and_in_order() {
    // So little memory that a file is several texts, and a text several pieces.
    let device = Device::open(&Options { device_memory: Some(8 << 20), ..testing::options() });
    let (stream, folder) = (device.unwrap().stream().unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("lines.csv");
    let line_ends = [
        (LineEnding::Any, "\n"),
        (LineEnding::Any, "\r\n"),
        (LineEnding::CrLf, "\r\n"),
        (LineEnding::Byte(b'~'), "~"),
    ];
    for (seed, (line_end, end)) in (0..).zip(line_ends) {
        for (count, length) in [(12, 1), (100, 97), (6000, 1 << 20)] {
            let mut random = fastrand::Rng::with_seed(seed);
            let (lines, rows): (Vec<_>, Vec<_>) =
                (0..count).map(|_| random_line(&mut random)).unzip();
            let text = format!("\u{feff}id{end}{}", lines.join(end));
            fs::write(&path, &text).unwrap();

            let path = path.display().to_string();
            let split = |start| FileSplit {
                path: path.clone(),
                start,
                length,
                partition_values: vec![PARTITION],
                ..FileSplit::default()
            };
            let splits = (0..text.len() as u64).step_by(length as usize).map(split).collect();
            let format = CsvFormat { has_header: true, line_end, ..CsvFormat::default() };
            let expected = rows.into_iter().flatten().map(|row| [row, vec![PARTITION]].concat());
            assert!(
                read(&stream, format, splits).into_iter().eq(expected),
                "{line_end:?}, {length}"
            );
        }
    }
}
