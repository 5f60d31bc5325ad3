//! Cached batches, and parcels for other processes.

use std::fs::OpenOptions;
use std::os::unix::fs::FileExt;

use fastrand::Rng;
use ferro_column::packed::Packed;
use ferro_column::{Batch, Column, Note, Parcel};
use ferro_exec::plan::Operator;
use ferro_exec::{Piece, arrow};
use ferro_plan::{DataType, Scalar, Shape};

use crate::harness::{Task, engine, rounds};
use crate::values::{Row, TYPES, rows};

/// NaN is not equal to itself, but its text is.
fn assert_same(got: &[Row], expected: &[Row]) {
    assert!(format!("{got:?}") == format!("{expected:?}"));
}

#[test]
fn cached_columns_come_back_from_a_spill_and_leave_nothing_behind() {
    let (engine, input) = (engine(2 << 20), rows(&mut Rng::with_seed(1), &TYPES, 40_000, 999));
    let mut task = Task::new(&engine);
    let pack = |rows| Batch::from_rows(&task.stream, &TYPES, rows)?.pack(&task.stream);
    let pieces: Vec<_> = input.chunks(200).map(|rows| pack(rows).unwrap().to_vec()).collect();
    let slot = task.slot(pieces.into_iter().map(Piece::Packed));
    let mut execution = task.open(Operator::Input { slot, types: TYPES.to_vec() }, None);
    let mut ids = Vec::new();
    while let Some(batch) = execution.next_cached().unwrap() {
        ids.push(engine.cached.insert(batch));
    }
    drop(execution);
    assert!(engine.device.usage().host_used > 0, "nothing was spilled");

    let columns = [8, 0, 7, 8];
    let types = columns.map(|at| TYPES[at]).to_vec();
    let expected: Vec<_> =
        input.iter().map(|row| columns.map(|at| row[at].clone()).to_vec()).collect();
    let mut task = Task::new(&engine);
    let slot = task.slot(ids.iter().map(|&id| Piece::Cached { id, columns: columns.to_vec() }));
    assert_same(&task.run(Operator::Input { slot, types: types.clone() }).unwrap(), &expected);

    let packed =
        engine.cached.get(ids[0]).unwrap().pack(&engine.device.stream().unwrap(), &columns, 5);
    let first = Packed::parse(&packed.unwrap(), &types).unwrap().scalar(2, 0);
    assert_eq!(first, expected[5][2]);

    ids.iter().for_each(|&id| engine.cached.remove(id));
    let usage = engine.device.usage();
    assert_eq!((usage.device_used, usage.host_used, usage.disk_used), (0, 0, 0));
    assert!(engine.cached.get(ids[0]).is_err());
}

/// Of flags, only the bits come back.
#[test]
fn a_parcel_gives_back_its_rows() {
    let stream = engine(64 << 20).device.stream().unwrap();
    for data_type in TYPES {
        let input = rows(&mut Rng::with_seed(2), &[data_type], 2000, 999);
        let batch = Batch::from_rows(&stream, &[data_type], &input).unwrap().slice(3..input.len());
        let shapes = [Shape::Flat(data_type)];
        // SAFETY: that is the column's type.
        let lent = unsafe { arrow::export(&stream, &batch, &shapes).unwrap() };
        let mut parts = lent.to_parts(&stream).unwrap();
        parts.remove(0);
        if data_type == DataType::Boolean {
            parts.remove(1);
        }
        let back = arrow::import(&stream, &Parcel::of(&stream, &parts).unwrap(), &shapes);
        assert_same(&back.unwrap().to_rows(&stream).unwrap(), &input[3..]);
    }
}

#[test]
fn a_parcel_holds_only_its_values() {
    let stream = engine(64 << 20).device.stream().unwrap();
    let (values, valid) = (stream.upload(&[7u8, 8, 9]), stream.upload(&[1u8, 0, 4]));
    let batch = Batch::new(3, vec![Column::new(DataType::Int8, values.unwrap(), valid.ok())]);
    // SAFETY: that is the column's type.
    let parcel = unsafe { arrow::export(&stream, &batch, &[Shape::Flat(DataType::Int8)]) };
    let parts = parcel.unwrap().to_parts(&stream).unwrap();
    let bytes: Vec<_> =
        parts.iter().map(|(_, part)| stream.download::<u8>(part).unwrap()).collect();
    assert_eq!(bytes, [&[1, 0, 1][..], &[0b101], &[7, 0, 9]]);
}

#[test]
fn the_other_process_sees_only_the_parts_and_may_write_any_bytes() {
    let stream = engine(64 << 20).device.stream().unwrap();
    if stream.device().is_gpu() {
        return; // A process cannot open its own CUDA handle. The Python tests do.
    }
    let open = |parcel: &Parcel, parts: usize| {
        let path = String::from_utf8(parcel.label()[8 * (3 + 4 * parts)..].to_vec()).unwrap();
        OpenOptions::new().read(true).write(true).open(path).unwrap()
    };
    let part = (Note { rows: 3, form: -2 }, stream.upload(&[7u8, 0, 9]).unwrap());
    let parcel = Parcel::of(&stream, &[part]).unwrap();
    let mut bytes = std::io::read_to_string(open(&parcel, 1)).unwrap().into_bytes();
    bytes.retain(|&byte| byte != 0);
    assert_eq!(bytes, [7, 9]);

    let request = [3_i64, -2, 3].map(i64::to_le_bytes).concat().repeat(2);
    let parcel = Parcel::empty(&stream, &request).unwrap();
    let file = open(&parcel, 2);
    file.write_all_at(&[2, 255, 0], 0).unwrap();
    file.write_all_at(&[200, 0, 5], 256).unwrap();
    assert!(file.set_len(0).is_err());
    let got = arrow::import(&stream, &parcel, &[Shape::Flat(DataType::Boolean)]).unwrap();
    assert_eq!(got.to_rows(&stream).unwrap(), [[Scalar::Int(1)], [Scalar::Int(0)], [Scalar::Null]]);
}

#[test]
fn any_parts_make_sound_columns_or_an_error() {
    let (stream, mut rng) = (engine(64 << 20).device.stream().unwrap(), Rng::with_seed(3));
    let text = Shape::Flat(DataType::String);
    let fields = Shape::Struct(vec![Shape::Flat(DataType::Boolean), text.clone()]);
    let shapes = [Shape::Array(Box::new(fields))];
    // Two arrays of three structs, each part with its rows, its form and its 32-bit words.
    let sound: [(usize, i64, &[i32]); 8] = [
        (2, 0, &[3]),
        (2, -2, &[0, 1, 3]),
        (3, -1, &[]),
        (3, 1, &[10]),
        (3, 0, &[5]),
        (3, -1, &[]),
        (3, -2, &[0, 1, 1, 4]),
        (3, -2, &[0x6463_6261]),
    ];
    let mut accepted = 0;
    for round in rounds(300).chain([0]) {
        let mut parts = sound.map(|(rows, form, words)| (Note { rows, form }, words.to_vec()));
        let (note, words) = &mut parts[rng.usize(..sound.len())];
        let odd = rng.choice([-3, -2, -1, 0, 1, 2, 5, i32::MAX, i32::MIN]).unwrap();
        match rng.usize(..4) {
            _ if round == 0 => {}
            0 => note.rows = rng.usize(..6),
            1 => note.form = odd.into(),
            2 => words.truncate(rng.usize(..3)),
            _ => rng.choice(words).into_iter().for_each(|word| *word = odd),
        }
        let parts = parts.map(|(note, words)| (note, stream.upload(&words).unwrap()));
        let outcome = arrow::import(&stream, &Parcel::of(&stream, &parts).unwrap(), &shapes);
        assert!(outcome.is_ok() || round > 0);
        if let Ok(batch) = outcome {
            // SAFETY: it was just imported with this shape. This reads all of it.
            unsafe { arrow::export(&stream, &batch, &shapes).unwrap() };
            accepted += 1;
        }
    }
    assert!(accepted < 300);
}
