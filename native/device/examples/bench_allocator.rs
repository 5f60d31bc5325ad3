//! Allocate-and-free pairs a second from 16 threads, for sizes from 256 B to 16 MiB.

use std::thread;
use std::time::Instant;

use ferro_device::{Device, Options, Result, testing};

const THREADS: usize = 16;
const LIVE_BUFFERS: usize = 16;

fn main() -> Result<()> {
    for (name, async_allocator, pairs) in [("arena", false, 200_000), ("async", true, 5_000)] {
        let device = Device::open(&Options { async_allocator, ..testing::benchmark_options() })?;
        let run = |seed: usize| -> Result<()> {
            let (stream, mut rng) = (device.stream(), fastrand::Rng::with_seed(seed as u64));
            let mut live = vec![None; LIVE_BUFFERS];
            for _ in 0..pairs {
                let bytes = 2_f64.powf(8.0 + 16.0 * rng.f64()) as usize;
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
    Ok(())
}
