//! A reader thread's job: expand a stream, and find where its runs are. Runs of bytes are as cheap to
//! undo as to find.

use std::sync::Arc;

use ferro_device::{Buffer, Device, Result, Stream};

use super::blocks::Blocks;
use super::kernels::RunSegment;
use crate::fetch::Staged;
use crate::refusal::{Readable, Refusal, unsupported};

/// A warp decodes at least so many values.
const SEGMENT_VALUES: i64 = 512;
const MOST_VARINT_BYTES: usize = 10;
const DAMAGE: Refusal = Refusal::Damaged("a run does not decode");

#[derive(Clone, Copy)]
pub enum Coding {
    Plain,
    ByteRuns,
    IntegerRuns,
}

pub struct HostStream {
    bytes: Staged,
    pub size: usize,
    segments: Vec<RunSegment>,
}

#[derive(Clone)]
pub struct DeviceStream {
    pub bytes: Buffer,
    /// Of runs of integers, with one more that marks their end.
    pub segments: Buffer,
    pub integers: usize,
}

impl HostStream {
    pub fn new(
        device: &Arc<Device>,
        blocks: Blocks,
        coding: Coding,
        stored: Staged,
    ) -> Readable<Self> {
        let (bytes, size) = blocks.expand(device, stored)?;
        Ok(match coding {
            Coding::Plain => Self { bytes, size, segments: Vec::new() },
            Coding::IntegerRuns => {
                Self { segments: segments(&bytes[..size]).ok_or(DAMAGE)?, bytes, size }
            }
            Coding::ByteRuns => {
                let plain = undo_byte_runs(&bytes[..size], device.step_bytes())?;
                Self { size: plain.len(), bytes: Staged::Pageable(plain), segments: Vec::new() }
            }
        })
    }

    /// Does not wait.
    pub fn upload(self, stream: &Stream) -> Result<DeviceStream> {
        let bytes = stream.alloc::<u8>(self.size)?;
        self.bytes.upload(stream, 0..self.size, &bytes)?;
        let integers = self.segments.last().map_or(0, |end| end.first as usize);
        Ok(DeviceStream { bytes, segments: stream.upload(&self.segments)?, integers })
    }
}

fn undo_byte_runs(mut runs: &[u8], most_bytes: usize) -> Readable<Vec<u8>> {
    let mut plain = Vec::new();
    while let Some(&header) = runs.split_off_first() {
        if header < 0x80 {
            let byte = *runs.split_off_first().ok_or(DAMAGE)?;
            plain.resize(plain.len() + usize::from(header) + 3, byte);
        } else {
            plain.extend(runs.split_off(..0x100 - usize::from(header)).ok_or(DAMAGE)?);
        }
        if plain.len() > most_bytes {
            return unsupported("a stream is too large for the device");
        }
    }
    Ok(plain)
}

fn segments(all: &[u8]) -> Option<Vec<RunSegment>> {
    let (mut segments, mut next) = (Vec::<RunSegment>::new(), RunSegment { offset: 0, first: 0 });
    while let rest @ [_, ..] = all.get(next.offset as usize..)? {
        if segments.last().is_none_or(|last| next.first - last.first >= SEGMENT_VALUES) {
            segments.push(next);
        }
        let (bytes, count) = measure_run(rest)?;
        next = RunSegment { offset: next.offset + bytes as i64, first: next.first + count as i64 };
    }
    segments.push(next);
    Some(segments)
}

/// The bytes and the values of the first run, as `kernels/orc/decode.cu` reads it.
fn measure_run(run: &[u8]) -> Option<(usize, usize)> {
    let byte = |at: usize| run.get(at).map(|&byte| usize::from(byte));
    let (first, packed) = (byte(0)?, |count: usize, width: usize| (count * width).div_ceil(8));
    let (code, count) = (first >> 1 & 31, ((first & 1) << 8 | byte(1)?) + 1);
    let bytes = match first >> 6 {
        0 => return Some((2 + (first >> 3), 3 + (first & 7))),
        1 => 2 + packed(count, WIDTHS[code]),
        2 => {
            let (third, fourth) = (byte(2)?, byte(3)?);
            let (bits, patches) = (WIDTHS[third & 31] + (fourth >> 5) + 1, fourth & 31);
            let entry_width =
                *WIDTHS.iter().find(|&&width| width >= bits).filter(|_| patches > 0)?;
            5 + (third >> 5) + packed(count, WIDTHS[code]) + packed(patches, entry_width)
        }
        _ => {
            let varint_end = |start: usize| {
                let mut bytes = run.get(start..)?.iter().take(MOST_VARINT_BYTES);
                Some(start + bytes.position(|&byte| byte < 0x80)? + 1)
            };
            let deltas = if code == 0 { 0 } else { packed(count.checked_sub(2)?, WIDTHS[code]) };
            varint_end(varint_end(2)?)? + deltas
        }
    };
    Some((bytes, count))
}

#[rustfmt::skip]
const WIDTHS: [usize; 32] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
    26, 28, 30, 32, 40, 48, 56, 64,
];

#[cfg(test)]
mod tests {
    use std::env;

    use fastrand::Rng;
    use ferro_column::Column;
    use ferro_device::testing;
    use ferro_plan::DataType;

    use super::*;
    use crate::orc::kernels::DecodeRunsArgs;

    /// Noise, of which what measures as a whole run is kept.
    fn random_runs(rng: &mut Rng) -> Vec<u8> {
        let mut runs = vec![0, 0];
        for _ in 0..rng.usize(..8) {
            let mask = if rng.bool() { 0xff } else { rng.u8(..) };
            let noise: Vec<_> = (0..4500).map(|_| rng.u8(..) & mask).collect();
            runs.extend(measure_run(&noise).and_then(|(size, _)| noise.get(..size)).unwrap_or(&[]));
        }
        runs
    }

    #[test]
    fn any_runs_that_the_host_passes_give_values_within_their_bounds() {
        let (mut rng, stream) = (Rng::with_seed(0), testing::stream());
        let rounds: usize = env::var("FERRO_FUZZ_ROUNDS").map_or(1, |it| it.parse().unwrap());
        for _ in 0..300 * rounds {
            let runs = random_runs(&mut rng);
            let segments = segments(&runs).unwrap();
            let count = rng.i64(1..=segments[segments.len() - 1].first);
            let (data, table) = (stream.upload(&runs).unwrap(), stream.upload(&segments).unwrap());
            let values = Column::alloc(&stream, DataType::Int64, count as usize, false).unwrap();
            let (is_odd, max) = (stream.filled::<u8>(1, 0).unwrap(), i64::MAX >> rng.u32(1..60));
            let args = DecodeRunsArgs {
                data: data.ptr(),
                segments: table.ptr(),
                segment_count: segments.len() as i64 - 1,
                count,
                is_signed: rng.bool(),
                min: -max,
                max,
                out: values.out(),
                is_odd: is_odd.ptr_mut(),
            };
            // SAFETY: the segments are those of the runs, and there is room for `count` values.
            unsafe { stream.launch(args).unwrap() };
            let values: Vec<i64> = stream.download(values.values()).unwrap();
            assert!(values.iter().all(|value| (-max..=max).contains(value)));
        }
    }
}
