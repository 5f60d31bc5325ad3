//! Arenas, spill and admission. Without a GPU, these run on the host that defers work and poisons
//! memory, where reuse before a stream is done shows as changed bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::{fs, thread};

use fastrand::Rng;
use ferro_device::{
    Buffer, Cancellation, Device, Error, Faults, Options, Spillable, Stream, testing,
};

const MIB: usize = 1 << 20;

fn options(device_memory: usize, host_memory: usize, folder: &tempfile::TempDir) -> Options {
    Options {
        device_memory: Some(device_memory),
        host_memory: Some(host_memory),
        spill_dirs: vec![folder.path().into()],
        ..testing::options()
    }
}

fn device(device_memory: usize, host_memory: usize, folder: &tempfile::TempDir) -> Arc<Device> {
    Device::open(&options(device_memory, host_memory, folder)).unwrap()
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
    assert_eq!((usage.device_used, usage.host_used, usage.disk_used, usage.reserved), (0, 0, 0, 0));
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
                    churn(&device.stream().unwrap(), Rng::with_seed(seed as u64), next, previous)
                });
            }
        });
        assert_idle(&device);
        assert_eq!(device.stream().unwrap().alloc::<u8>(4 * MIB).unwrap().len(), 4 * MIB);
    }
}

#[test]
fn stored_data_goes_to_host_memory_then_to_disk_and_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let device = device(4 * MIB, 6 * MIB, &folder);
    let stream = device.stream().unwrap();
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
fn spill_files_are_encrypted_if_asked_and_damage_is_an_error() {
    for encrypts_spill in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let options = Options { encrypts_spill, ..options(MIB, MIB, &folder) };
        let stream = Device::open(&options).unwrap().stream().unwrap();
        let stored = store(&stream, MIB, 1);
        drop(stream.alloc::<u8>(MIB).unwrap());
        let file = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let mut bytes = fs::read(&file).unwrap();
        let distinct: BTreeSet<_> = bytes.chunks(16).collect();
        assert_eq!(distinct.len(), if encrypts_spill { MIB / 16 } else { 1 });
        assert_filled(&stream, &load(&stream, &stored).unwrap(), 1);

        drop(stream.alloc::<u8>(MIB).unwrap());
        bytes[MIB / 3] ^= 1;
        fs::write(file, bytes).unwrap();
        assert!(load(&stream, &stored).err().unwrap().to_string().contains("checksum"));
    }
}

#[test]
fn retired_data_is_spilled_before_older_data() {
    let stream = device(2 * MIB, 8 * MIB, &tempfile::tempdir().unwrap()).stream().unwrap();
    let (older, retired) = (store(&stream, MIB, 1), store(&stream, MIB, 2));
    retired.retire();
    drop(stream.alloc::<u8>(MIB / 2).unwrap());
    let copied = stream.counters().copied;
    drop(load(&stream, &older).unwrap());
    assert_eq!((copied, stream.counters().copied), (MIB, MIB));
    assert_filled(&stream, &load(&stream, &retired).unwrap(), 2);
}

#[test]
fn any_range_of_spilled_data_can_be_read_alone() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    for (host_memory, encrypts_spill) in [(MIB, false), (MIB, true), (16 * MIB, false)] {
        let options = Options { encrypts_spill, ..options(MIB, host_memory, &folder) };
        let stream = Device::open(&options).unwrap().stream().unwrap();
        let bytes: Vec<_> = (0..600_001).map(|_| rng.u8(..)).collect();
        let stored = Spillable::new(&stream, &[stream.upload(&bytes).unwrap()]).unwrap();
        stream.sync().unwrap();
        drop(stream.alloc::<u8>(MIB).unwrap());
        for _ in 0..20 {
            let start = rng.usize(1..bytes.len());
            let part = start..rng.usize(start..=bytes.len());
            let loaded =
                stored.load_parts(&stream, std::slice::from_ref(&part), |_, _| Ok(())).unwrap();
            assert!(stream.download::<u8>(&loaded[0]).unwrap() == bytes[part]);
        }
    }
}

#[test]
fn a_full_disk_is_an_error_and_the_data_stays() {
    let faults = Faults { full_disk: true, ..Faults::default() };
    let (device_memory, host_memory) = (Some(MIB), Some(MIB));
    let device =
        Device::open(&Options { device_memory, host_memory, faults, ..testing::options() });
    let stream = device.unwrap().stream().unwrap();
    let stored = store(&stream, MIB, 1);
    assert!(stream.alloc::<u8>(MIB).err().unwrap().to_string().contains("No space left"));
    assert_filled(&stream, &load(&stream, &stored).unwrap(), 1);
}

#[test]
fn an_out_of_memory_error_names_the_setting_and_who_holds_what() {
    let device = device(MIB, MIB, &tempfile::tempdir().unwrap());
    let sorter = device.task_stream("task 7".into(), &Cancellation::new(&device).unwrap()).unwrap();
    let asker = device.stream().unwrap();
    let _held = sorter.alloc::<u8>(4096).unwrap();
    let error = sorter.named(&"GpuSort".into(), || asker.alloc::<u8>(2 * MIB)).err().unwrap();
    assert!(matches!(error, Error::OutOfMemory { .. }));
    for part in ["spark.ferro.memory.device", "task 7 in GpuSort holds 4096"] {
        assert!(error.to_string().contains(part), "{error}");
    }
}

#[test]
fn a_cancelled_task_stops_waiting() {
    let device = device(MIB, MIB, &tempfile::tempdir().unwrap());
    let (holder, killed) = (device.stream().unwrap(), Cancellation::new(&device).unwrap());
    let waiter = device.task_stream("task 1".into(), &killed).unwrap();
    let _held = (holder.reserve(MIB).unwrap(), holder.alloc::<u8>(MIB).unwrap());
    killed.cancel();
    assert!(matches!(waiter.reserve(MIB), Err(Error::Cancelled)));
    assert!(matches!(waiter.alloc::<u8>(MIB), Err(Error::Cancelled)));
}

#[test]
fn live_buffers_never_overlap() {
    let device = device(16 * MIB, MIB, &tempfile::tempdir().unwrap());
    let live = Mutex::new(BTreeMap::new());
    let churn = |seed| {
        let (stream, mut rng, mut held) =
            (device.stream().unwrap(), Rng::with_seed(seed), Vec::new());
        for _ in 0..3000 {
            let buffer = stream.alloc::<u8>(2_f64.powf(19.0 * rng.f64()) as usize).unwrap();
            let (start, mut live) = (buffer.ptr::<u8>().addr(), live.lock().unwrap());
            let before = live.range(..start + buffer.len()).next_back();
            assert!(before.is_none_or(|(_, &end)| end <= start));
            live.insert(start, start + buffer.len());
            held.push(buffer);
            if held.len() > 6 {
                live.remove(&held.swap_remove(rng.usize(..7)).ptr::<u8>().addr());
            }
        }
        held.iter().for_each(|buffer| _ = live.lock().unwrap().remove(&buffer.ptr::<u8>().addr()));
    };
    thread::scope(|scope| (0..4).for_each(|seed| _ = scope.spawn(move || churn(seed))));
    assert_idle(&device);
}

#[test]
fn memory_passes_to_another_stream_only_after_the_work_that_uses_it() {
    let device = device(MIB, 4 * MIB, &tempfile::tempdir().unwrap());
    let (freed, checked) = (Barrier::new(2), Barrier::new(2));
    thread::scope(|scope| {
        scope.spawn(|| {
            let stream = device.stream().unwrap();
            for _ in 0..20 {
                // The fill is still waiting its turn when the buffer is freed.
                drop(stream.filled::<u8>(MIB, 1).unwrap());
                freed.wait();
                checked.wait();
                stream.sync().unwrap();
                freed.wait();
                checked.wait();
            }
        });
        let stream = device.stream().unwrap();
        for _ in 0..20 {
            freed.wait();
            let same_memory = stream.filled::<u8>(MIB, 2).unwrap();
            stream.sync().unwrap();
            checked.wait();
            freed.wait();
            assert_filled(&stream, &same_memory, 2);
            drop(same_memory);
            checked.wait();
        }
    });
}

#[test]
fn reservations_that_do_not_fit_together_take_turns() {
    let device = device(MIB, MIB, &tempfile::tempdir().unwrap());
    let start = Barrier::new(4);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let stream = device.stream().unwrap();
                start.wait();
                for _ in 0..100 {
                    let _first = stream.reserve(MIB * 3 / 4).unwrap();
                    let _second_never_waits = stream.reserve(MIB).unwrap();
                    assert_eq!(device.usage().reserved, MIB * 7 / 4);
                }
            });
        }
    });
    assert_idle(&device);
}
