//! Allocate-and-free pairs a second from 16 threads, for sizes from 256 B to 16 MiB, and how full
//! a fragmented pool gets.

use std::thread;
use std::time::Instant;

use ferro_device::{Buffer, Device, Options, Result, testing};

const THREADS: usize = 16;
const LIVE_BUFFERS: usize = 16;

fn main() -> Result<()> {
    for (name, async_allocator, pairs) in [("arena", false, 200_000), ("async", true, 5_000)] {
        let device = Device::open(&Options { async_allocator, ..testing::benchmark_options() })?;
        let run = |seed: usize| -> Result<()> {
            let (stream, mut rng) = (device.stream()?, fastrand::Rng::with_seed(seed as u64));
            let mut live = vec![None; LIVE_BUFFERS];
            for _ in 0..pairs {
                let bytes = any_size(&mut rng);
                live[rng.usize(..LIVE_BUFFERS)] = Some(stream.alloc::<u8>(bytes)?);
            }
            Ok(())
        };
        let start = Instant::now();
        thread::scope(|scope| {
            let threads: Vec<_> = (0..THREADS).map(|seed| scope.spawn(move || run(seed))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
        })?;
        let rate = (THREADS * pairs) as f64 / start.elapsed().as_secs_f64();
        println!("{name}: {:.0} k pairs/s on {device}", rate / 1e3);
    }
    fragment()
}

/// Fills a pool with buffers of mixed sizes and lifetimes until a request fails. None can be spilled
/// or moved, and for every ten that are made, nine are freed at random.
fn fragment() -> Result<()> {
    const POOL: usize = 4 << 30;
    for seed in 0..3 {
        let device =
            Device::open(&Options { device_memory: Some(POOL), ..testing::benchmark_options() })?;
        let (stream, mut rng) = (device.stream()?, fastrand::Rng::with_seed(seed));
        let mut live = Vec::new();
        // Within an attempt, a full pool is reported without a long wait for other tasks.
        stream.attempt(0, || -> Result<()> {
            loop {
                live.push(stream.alloc::<u8>(any_size(&mut rng))?);
                if rng.u8(..10) > 0 {
                    live.swap_remove(rng.usize(..live.len()));
                }
            }
        })?;
        let share = live.iter().map(Buffer::len).sum::<usize>() as f64 / POOL as f64;
        println!("fragmenting trace {seed}: {:.1}% full at the first failure", 100.0 * share);
    }
    Ok(())
}

fn any_size(rng: &mut fastrand::Rng) -> usize {
    2_f64.powf(8.0 + 16.0 * rng.f64()) as usize
}
