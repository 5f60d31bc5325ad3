//! Partitioning, both kinds of shuffle output, and packed batches.

use fastrand::Rng;
use ferro_column::Batch;
use ferro_column::compact::{compact, expand};
use ferro_column::packed::Packed;
use ferro_exec::plan::{Operator, Partitioning, Scheme};
use ferro_exec::{BlockRun, Piece};
use ferro_plan::{DataType, Scalar};

use crate::harness::{Task, columns, engine};
use crate::values::{Row, TYPES, any_order, any_types, compare_by, rows, shown};

/// Each partition's rows, by way of packed blocks. The first `keys` columns are the keys.
fn shuffle(
    types: &[DataType],
    input: &[Row],
    keys: usize,
    partitions: usize,
    scheme: Scheme,
) -> Vec<Vec<Row>> {
    let mut task = Task::new(&engine(8 << 20));
    let root = *task.input(types, input);
    let mut map = task.open(
        root,
        Some(Partitioning {
            partitions,
            keys: columns(&types[..keys]),
            scheme,
            measured: None,
            checksum: false,
        }),
    );
    let mut output = vec![Vec::new(); partitions];
    while let Some(blocks) = map.next_partitions().unwrap() {
        for (rows, block) in output.iter_mut().zip(blocks) {
            let Some(block) = block else { continue };
            let block = expand(&block).unwrap();
            let batch =
                Batch::unpack(map.stream(), &[Packed::parse(&block, types).unwrap()]).unwrap();
            rows.extend(batch.to_rows(map.stream()).unwrap());
        }
    }
    output
}

#[test]
fn hash_partitions_are_sparks() {
    let text = |text: &str| Scalar::Bytes(text.into());
    let spark_hashes = [
        (vec![DataType::Int32], vec![Scalar::Int(1)], -559580957_i32),
        (vec![DataType::Int64], vec![Scalar::Int(1)], -1712319331),
        (vec![DataType::String], vec![text("abcde")], 814637928),
        (vec![DataType::String], vec![text("é")], 2119106806),
        (vec![DataType::Int32, DataType::String], vec![Scalar::Int(1), text("a")], -936062819),
        (vec![DataType::Float64], vec![Scalar::Null], 42),
    ];
    for (types, row, hash) in spark_hashes {
        let output = shuffle(&types, &[row], types.len(), 997, Scheme::Hash);
        assert_eq!(
            output.iter().position(|rows| !rows.is_empty()),
            Some(hash.rem_euclid(997) as usize)
        );
    }
}

#[test]
fn a_key_equal_to_a_range_bound_goes_below_it() {
    let mut rng = Rng::with_seed(7);
    for data_type in TYPES {
        let (types, order) = ([data_type, DataType::String], any_order(&mut rng, 0..1));
        let (input, mut bounds) =
            (rows(&mut rng, &types, 500, 12), rows(&mut rng, &types[..1], 4, 12));
        bounds.sort_by(|a, b| compare_by(&order, a, b));
        let mut expected = vec![Vec::new(); 5];
        for row in &input {
            expected[bounds.partition_point(|bound| compare_by(&order, bound, row).is_lt())]
                .push(row.clone());
        }
        let stream = ferro_device::testing::stream();
        let bounds = Batch::from_rows(&stream, &types[..1], &bounds)
            .unwrap()
            .pack(&stream)
            .unwrap()
            .to_vec();
        for (actual, expected) in
            shuffle(&types, &input, 1, 5, Scheme::Range { order, bounds }).iter().zip(expected)
        {
            assert_eq!(shown(actual), shown(&expected));
        }
    }
}

#[test]
fn round_robin_deals_on_from_batch_to_batch() {
    let input: Vec<_> = (0..20_000).map(|i| vec![Scalar::Int(i)]).collect();
    let output = shuffle(&[DataType::Int32], &input, 0, 7, Scheme::RoundRobin { slot: 2 });
    assert_eq!(output[2], input.into_iter().step_by(7).collect::<Vec<_>>());
}

#[test]
fn resident_output_larger_than_the_pool_reads_back_like_packed_blocks() {
    let input = rows(&mut Rng::with_seed(8), &TYPES, 8000, 500);
    let engine = engine(3 << 20);
    let mut spilled = 0;
    for map in 0..6 {
        let mut task = Task::new(&engine);
        let root = *task.input(&TYPES, &input);
        let partitioning = Partitioning {
            partitions: 5,
            keys: columns(&TYPES),
            scheme: Scheme::Hash,
            measured: None,
            checksum: false,
        };
        let mut execution = task.open(root, Some(partitioning));
        execution.write_resident(1, map).unwrap();
        assert_eq!(execution.map_summary().unwrap().rows, input.len());
        spilled += execution.stream().counters().spilled;
    }
    assert!(spilled > 0);

    let expected = &shuffle(&TYPES, &input, TYPES.len(), 5, Scheme::Hash)[3];
    let read = |map| {
        let mut task = Task::new(&engine);
        let slot = task.slot([Piece::Resident {
            neighbour: None,
            shuffle: 1,
            runs: vec![BlockRun { map, partitions: 3..4 }],
        }]);
        task.run(Operator::Input { slot, types: TYPES.into() })
    };
    for map in [0, 5, 1] {
        assert_eq!(shown(&read(map).unwrap()), shown(expected));
    }
    engine.shuffles.remove(1);
    assert!(read(0).unwrap_err().to_string().contains("shuffle 1: its executor no longer has it"));
    assert_eq!(engine.device.usage().device_used, 0);
}

#[test]
fn a_map_outputs_checksum_and_size_depend_on_its_rows_and_not_on_their_order() {
    let summed = |input: &[Row], scheme| {
        let mut task = Task::new(&engine(8 << 20));
        let root = *task.input(&TYPES, input);
        let (partitions, keys) = (5, columns(&TYPES[..1]));
        let how = Partitioning { partitions, keys, scheme, measured: None, checksum: true };
        let mut execution = task.open(root, Some(how));
        execution.write_resident(1, 0).unwrap();
        (execution.totals().checksum, execution.map_summary().unwrap().text_bytes)
    };
    let input = rows(&mut Rng::with_seed(10), &TYPES, 5000, 500);
    let reversed = Vec::from_iter(input.iter().rev().cloned());
    assert_eq!(summed(&input, Scheme::Hash), summed(&reversed, Scheme::Hash));
    let words = |value: &Scalar| match value {
        Scalar::Bytes(text) => text.len().next_multiple_of(8),
        _ => 0,
    };
    assert_eq!(summed(&input, Scheme::Hash).1, input.iter().flatten().map(words).sum());
    assert_ne!(summed(&input, Scheme::Hash).0, summed(&input[1..], Scheme::Hash).0);
    // The same rows in other partitions are another output.
    let dealt = |input| summed(input, Scheme::RoundRobin { slot: 0 }).0;
    assert_ne!(dealt(&input), dealt(&reversed));
}

#[test]
fn a_damaged_packed_batch_is_refused_or_stays_in_bounds() {
    let (stream, mut rng) = (ferro_device::testing::stream(), Rng::with_seed(9));
    let types = [DataType::String, DataType::Int32];
    let intact = Batch::from_rows(&stream, &types, &rows(&mut rng, &types, 9, 20))
        .unwrap()
        .pack(&stream)
        .unwrap();
    let mut refused = 0;
    for _ in 0..300 {
        let mut bytes = intact.to_vec();
        bytes[rng.usize(..intact.len())] = rng.u8(..);
        match Packed::parse(&bytes, &types) {
            Ok(packed) => {
                drop(Batch::unpack(&stream, &[packed]).unwrap().to_rows(&stream).unwrap())
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 50);
    assert!(Packed::parse(&intact[..intact.len() - 1], &types).is_err());
}

#[test]
fn any_rows_come_back_from_a_compact_batch_and_damage_stays_in_bounds() {
    let (stream, mut rng) = (ferro_device::testing::stream(), Rng::with_seed(10));
    for round in 0..200 {
        let types = any_types(&mut rng, round % 5);
        let all = rows(&mut rng, &types, 40, [1, 3, 1000][round % 3]);
        let packed = Batch::from_rows(&stream, &types, &all).unwrap().pack(&stream).unwrap();
        let wanted = rng.usize(..20)..rng.usize(20..=40);
        let mut bytes = compact(&Packed::parse(&packed, &types).unwrap().slice(wanted.clone()));
        let read = |bytes: &[u8]| {
            Batch::unpack(&stream, &[Packed::parse(&expand(bytes)?, &types)?])?.to_rows(&stream)
        };
        assert_eq!(shown(&read(&bytes).unwrap()), shown(&all[wanted]));
        assert!(read(&bytes[..bytes.len() - 1]).is_err());
        let at = rng.usize(8..bytes.len());
        bytes[at] = rng.u8(..);
        drop(read(&bytes));
    }
}

#[test]
fn a_compact_batch_takes_only_the_bytes_in_which_numbers_differ_and_each_string_once() {
    let (stream, types) = (ferro_device::testing::stream(), [DataType::Int64, DataType::String]);
    let number =
        |row: i128| if row % 9 == 0 { Scalar::Null } else { Scalar::Int((1 << 40) + row % 200) };
    let all: Vec<_> = (0..8000)
        .map(|row| vec![number(row), Scalar::Bytes(format!("city {}", row % 99).into())])
        .collect();
    let packed = Batch::from_rows(&stream, &types, &all).unwrap().pack(&stream).unwrap();
    let bytes = compact(&Packed::parse(&packed, &types).unwrap()).len();
    assert!(bytes < 8000 / 8 + 8000 + 8000 + 99 * 8 + 100, "{bytes}");
}
