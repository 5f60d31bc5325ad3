//! Cached batches, and parcels for other processes.

use std::fs::OpenOptions;
use std::os::unix::fs::FileExt;

use fastrand::Rng;
use ferro_column::packed::Packed;
use ferro_column::{Batch, Parcel};
use ferro_exec::Piece;
use ferro_exec::plan::Operator;
use ferro_plan::{DataType, ParcelShape, Scalar};

use crate::harness::{Task, engine};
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

#[test]
fn a_parcel_gives_back_its_rows() {
    let (stream, types) = (engine(64 << 20).device.stream().unwrap(), &TYPES[..7]);
    let input = rows(&mut Rng::with_seed(2), types, 20_000, 999);
    let batch = Batch::from_rows(&stream, types, &input).unwrap().slice(3..input.len());
    let back = Parcel::of(&stream, &batch).unwrap().to_batch(&stream).unwrap();
    assert_same(&back.to_rows(&stream).unwrap(), &input[3..]);

    let text = ParcelShape { rows: 1, columns: vec![(DataType::String, false)] };
    assert!(Parcel::empty(&stream, &text).is_err());
}

#[test]
fn a_parcel_holds_only_its_values_and_takes_any_bytes() {
    let stream = engine(64 << 20).device.stream().unwrap();
    if stream.device().is_gpu() {
        return; // A process cannot open its own CUDA handle. The Python tests do.
    }
    let open = |parcel: &Parcel| {
        let path = String::from_utf8(parcel.label()[6 * 8..].to_vec()).unwrap();
        OpenOptions::new().read(true).write(true).open(path).unwrap()
    };
    let (values, valid) = (stream.upload(&[7u8, 8, 9]), stream.upload(&[1u8, 0, 1]));
    let column = ferro_column::Column::new(DataType::Int8, values.unwrap(), valid.ok());
    let parcel = Parcel::of(&stream, &Batch::new(3, vec![column])).unwrap();
    let mut bytes = std::io::read_to_string(open(&parcel)).unwrap().into_bytes();
    bytes.retain(|&byte| byte != 0);
    assert_eq!(bytes, [7, 9, 1, 1]);

    let shape = ParcelShape { rows: 3, columns: vec![(DataType::Boolean, true)] };
    let parcel = Parcel::empty(&stream, &shape).unwrap();
    let file = open(&parcel);
    file.write_all_at(&[200, 0, 5], 0).unwrap();
    file.write_all_at(&[2, 255, 0], 256).unwrap();
    assert!(file.set_len(0).is_err());
    let got = parcel.to_batch(&stream).unwrap().to_rows(&stream).unwrap();
    assert_eq!(got, [[Scalar::Int(1)], [Scalar::Int(0)], [Scalar::Null]]);
}
