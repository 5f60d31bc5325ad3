//! Arenas, spill and admission. Without a GPU, these run on the host that defers work and poisons
//! memory, where reuse before a stream is done shows as changed bytes.

use std::sync::{Arc, Barrier, mpsc};
use std::{fs, thread};

use fastrand::Rng;
use ferro_device::{Buffer, Device, Error, Options, Spillable, Stream, testing};

const MIB: usize = 1 << 20;

fn device(device_memory: usize, host_memory: usize, folder: &tempfile::TempDir) -> Arc<Device> {
    let options = Options {
        device_memory: Some(device_memory),
        host_memory: Some(host_memory),
        spill_dirs: vec![folder.path().into()],
        ..testing::options()
    };
    Device::open(&options).unwrap()
}

fn assert_filled(stream: &Stream, buffer: &Buffer, byte: u8) {
    assert!(stream.download::<u8>(buffer).unwrap().iter().all(|&actual| actual == byte));
}

fn store(stream: &Stream, bytes: usize, byte: u8) -> Spillable {
    Spillable::new(stream, &[stream.filled::<u8>(bytes, byte).unwrap()]).unwrap()
}

fn load(stream: &Stream, stored: &Spillable) -> Result<Buffer, Error> {
    Ok(stored.load(stream, |_, _| Ok(()))?.remove(0))
}

fn assert_idle(device: &Device) {
    let usage = device.usage();
    assert_eq!((usage.device_used, usage.host_used, usage.reserved), (0, 0, 0));
}

/// Allocates, frees, checks and passes buffers to the next thread, at random.
fn churn(
    stream: &Stream,
    mut rng: Rng,
    next: mpsc::Sender<(Spillable, u8)>,
    previous: mpsc::Receiver<(Spillable, u8)>,
) {
    let mut held: Vec<(Buffer, u8)> = Vec::new();
    for _ in 0..300 {
        let (bytes, byte) = (1 + rng.usize(..1 << rng.clone().u32(4..18)), rng.u8(..));
        match rng.u8(..4) {
            0 => drop(next.send((store(stream, bytes, byte), byte))),
            1 => held.extend(
                previous.try_recv().map(|(stored, byte)| (load(stream, &stored).unwrap(), byte)),
            ),
            _ => held.push((stream.filled::<u8>(bytes, byte).unwrap(), byte)),
        }
        if held.len() > 8 {
            let (buffer, byte) = held.swap_remove(rng.usize(..held.len()));
            if rng.u8(..4) == 0 {
                assert_filled(stream, &buffer, byte);
            }
        }
    }
    held.iter().for_each(|(buffer, byte)| assert_filled(stream, buffer, *byte));
}

#[test]
fn buffers_keep_their_bytes_across_threads_and_everything_coalesces() {
    for (legacy_stream, async_allocator) in [(false, false), (true, false), (false, true)] {
        let sizes = Options { device_memory: Some(4 * MIB), ..testing::options() };
        let device = Device::open(&Options { legacy_stream, async_allocator, ..sizes }).unwrap();
        let (mut senders, receivers): (Vec<_>, Vec<_>) = (0..4).map(|_| mpsc::channel()).unzip();
        senders.rotate_left(1);
        thread::scope(|scope| {
            for (seed, (next, previous)) in senders.into_iter().zip(receivers).enumerate() {
                let device = &device;
                scope.spawn(move || {
                    churn(&device.stream(), Rng::with_seed(seed as u64), next, previous)
                });
            }
        });
        assert_idle(&device);
        assert_eq!(device.stream().alloc::<u8>(4 * MIB).unwrap().len(), 4 * MIB);
    }
}

#[test]
fn stored_data_goes_to_host_memory_then_to_disk_and_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let device = device(4 * MIB, 6 * MIB, &folder);
    let stream = device.stream();
    let mut stored: Vec<_> = (0..6).map(|byte| store(&stream, MIB, byte)).collect();
    assert_eq!((stream.counters().spilled, files()), (2 * MIB, 0));
    stored.extend((6..12).map(|byte| store(&stream, MIB, byte)));
    assert!(files() > 0);
    for (byte, stored) in stored.iter().enumerate() {
        assert_filled(&stream, &load(&stream, stored).unwrap(), byte as u8);
    }
    drop((stored, stream));
    assert_eq!(files(), 0);
    assert_idle(&device);
}

#[test]
fn a_damaged_spill_file_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let stream = device(MIB, MIB, &folder).stream();
    let stored = store(&stream, MIB, 1);
    drop(stream.alloc::<u8>(MIB).unwrap());
    let file = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    fs::write(file, vec![2; MIB]).unwrap();
    assert!(load(&stream, &stored).err().unwrap().to_string().contains("checksum"));
}

#[test]
fn a_request_larger_than_the_pool_fails_at_once_and_names_the_setting() {
    let stream = device(MIB, MIB, &tempfile::tempdir().unwrap()).stream();
    let error = stream.alloc::<u8>(2 * MIB).err().unwrap();
    assert!(matches!(error, Error::OutOfMemory { .. }));
    assert!(error.to_string().contains("spark.ferro.memory.device"));
}

#[test]
fn reservations_that_do_not_fit_together_take_turns() {
    let device = device(MIB, MIB, &tempfile::tempdir().unwrap());
    let start = Barrier::new(4);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let stream = device.stream();
                start.wait();
                for _ in 0..100 {
                    let _first = stream.reserve(MIB * 3 / 4);
                    let _second_never_waits = stream.reserve(MIB);
                    assert_eq!(device.usage().reserved, MIB * 7 / 4);
                }
            });
        }
    });
    assert_idle(&device);
}
