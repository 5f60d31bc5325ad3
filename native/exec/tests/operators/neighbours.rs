//! Map output that another process holds.

use std::io::{BufRead, BufReader, Read, stdin};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::{env, thread};

use fastrand::Rng;
use ferro_exec::plan::{Operator, Partitioning, Scheme};
use ferro_exec::{Address, BlockRun, Engine, Error, Piece, Result, listen};
use ferro_plan::Scalar;

use crate::harness::{Task, columns, engine};
use crate::values::{Row, TYPES, rows, shown};

const NAME: &str = "FERRO_TEST_NEIGHBOUR";
const POOL_BYTES: usize = 64 << 20;

/// The outputs of four map tasks. One has a row that is larger than a window.
fn with_map_output() -> Arc<Engine> {
    let engine = engine(POOL_BYTES);
    for map in 0..4 {
        let mut input = rows(&mut Rng::with_seed(map), &TYPES, 3000, 500);
        let text = TYPES.iter().position(|it| it.is_bytes()).unwrap();
        if map == 2 {
            input[7][text] =
                Scalar::Bytes(vec![b'x'; engine.device.transfer_bytes().min(16 << 20) + 1]);
        }
        let mut task = Task::new(&engine);
        let root = *task.input(&TYPES, &input);
        let (keys, scheme) = (columns(&TYPES), Scheme::Hash);
        let how = Partitioning { partitions: 5, keys, scheme, measured: None, checksum: false };
        task.open(root, Some(how)).write_resident(1, map as i64).unwrap();
    }
    engine
}

fn read(
    engine: &Arc<Engine>,
    neighbour: Option<usize>,
    shuffle: i32,
    partition: usize,
) -> Result<Vec<Row>> {
    let runs = (0..4).map(|map| BlockRun { map, partitions: partition..partition + 1 }).collect();
    let mut task = Task::new(engine);
    let slot = task.slot([Piece::Resident { neighbour, shuffle, runs }]);
    task.run(Operator::Input { slot, types: TYPES.into() })
}

fn address(name: &str, secret: &str) -> Address {
    Address { name: name.into(), secret: secret.into() }
}

/// CUDA opens no handle in the process that made it, so the test runs itself again.
fn start_neighbour(name: &str) -> Child {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["neighbours::", "--nocapture"]).env(NAME, name);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("listening")));
    child
}

#[test]
fn a_neighbours_rows_are_those_that_it_reads_itself() {
    let engine = with_map_output();
    if let Ok(name) = env::var(NAME) {
        listen(&engine, address(&name, "ours")).unwrap();
        println!("listening");
        let _parent_has_gone = stdin().read(&mut [0]);
        return;
    }
    let name = format!("ferro-test-{}", fastrand::u64(..));
    let meet = |secret| {
        engine.neighbours.meet(&engine.device.stream().unwrap(), 0, &address(&name, secret))
    };
    assert!(meet("ours").is_err());
    let mut neighbour = start_neighbour(&name);
    assert!(meet("mine").is_err());
    meet("ours").unwrap();

    // More readers than links.
    thread::scope(|scope| {
        for partition in (0..5).cycle().take(10) {
            let engine = &engine;
            let rows = move |neighbour| shown(&read(engine, neighbour, 1, partition).unwrap());
            scope.spawn(move || assert!(rows(Some(0)) == rows(None)));
        }
    });

    let is_lost = |shuffle| {
        matches!(
            read(&engine, Some(0), shuffle, 0),
            Err(Error::LostMapOutput { neighbour: Some(0), .. })
        )
    };
    assert!(is_lost(2) && !is_lost(1));
    neighbour.kill().unwrap();
    neighbour.wait().unwrap();
    assert!(is_lost(1));
    read(&engine, None, 1, 0).unwrap();
}
