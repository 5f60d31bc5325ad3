//! The device's Zstandard decoder against the library's, on frames of every level, sound and damaged.

use fastrand::Rng;
use ferro_device::{Stream, testing};

use super::kernels::{PAGE_PADDING, Transfer, UnpackZstdPages, ZSTD_TABLE_BYTES};
use super::status::Status;

fn on_device(stream: &Stream, frame: &[u8], size: usize) -> Option<Vec<u8>> {
    let from = stream.upload(&[frame, &[0xff; PAGE_PADDING as usize]].concat()).unwrap();
    let (to, status) = (stream.alloc::<u8>(size).unwrap(), Status::new(stream).unwrap());
    let transfer = Transfer {
        from: from.ptr(),
        to: to.ptr_mut(),
        from_size: frame.len() as i32,
        to_size: size as i32,
        group: 0,
        is_compressed: true,
    };
    let transfers = stream.upload(&[transfer]).unwrap();
    let tables = stream.alloc::<u8>(ZSTD_TABLE_BYTES as usize).unwrap();
    let (transfers, tables) = (transfers.ptr(), tables.ptr_mut());
    // SAFETY: the frame ends in padding, and has its tables and its room.
    unsafe {
        stream
            .launch(UnpackZstdPages { transfers, count: 1, tables, status: status.ptr() })
            .unwrap()
    };
    status.check(stream).unwrap().is_ok().then(|| stream.download(&to).unwrap())
}

/// Stretches of noise, skewed letters, runs, numbers and text, which make every kind of block and table.
fn contents(rng: &mut Rng, size: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size {
        let (kind, limit, letter) = (rng.u8(..6), 2 << rng.u32(..20), rng.u8(..));
        let end = bytes.len() + rng.usize(1..=size);
        while bytes.len() < end {
            match kind {
                0 => bytes.push(rng.u8(..)),
                1 => bytes.push(rng.u8(..=letter) >> rng.u32(..8)),
                2 => bytes.push(letter),
                3 => bytes.extend(rng.u64(..limit).to_le_bytes()),
                4 => bytes.extend((bytes.len() as u64 / 8).to_le_bytes()),
                _ => bytes.extend(format!("https://a.example/{}?", rng.u64(..limit)).bytes()),
            }
        }
    }
    bytes.truncate(size);
    bytes
}

fn frame(rng: &mut Rng, plain: &[u8]) -> Vec<u8> {
    let level = rng.choice([-5, 1, 3, 3, 9, 16]).unwrap();
    // Only the second states the size.
    if rng.bool() { zstd::encode_all(plain, level) } else { zstd::bulk::compress(plain, level) }
        .unwrap()
}

#[test]
fn it_reads_what_the_library_writes() {
    let (mut rng, stream) = (Rng::with_seed(0), testing::stream());
    for _ in 0..60 {
        let size = rng.usize(..600_000) >> rng.u32(..12);
        let plain = contents(&mut rng, size);
        assert!(on_device(&stream, &frame(&mut rng, &plain), size) == Some(plain), "{size}");
    }
}

#[test]
fn it_accepts_damage_only_if_the_library_reads_the_same() {
    let (mut rng, stream, mut accepted) = (Rng::with_seed(1), testing::stream(), 0);
    for _ in 0..40 {
        let size = rng.usize(1..3000);
        let plain = contents(&mut rng, size);
        let sound = frame(&mut rng, &plain);
        for _ in 0..25 {
            let mut damaged = sound.clone();
            damaged[rng.usize(..sound.len())] ^= 1 << rng.u8(..8);
            if let Some(read) = on_device(&stream, &damaged, size) {
                assert!(zstd::bulk::decompress(&damaged, size).unwrap() == read);
                accepted += 1;
            }
        }
    }
    assert!((100..900).contains(&accepted), "{accepted}");
}
