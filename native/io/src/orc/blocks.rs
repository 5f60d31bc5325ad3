//! Compression. A stream is a row of blocks, each with 3 bytes for its size and whether it is compressed.

use std::io;
use std::sync::Arc;

use ferro_device::Device;
use ferro_plan::Compression;

use super::messages::PostScript;
use crate::codec::{Body, Codec};
use crate::fetch::Staged;
use crate::refusal::{Readable, Refusal, damaged_unless, unsupported};

const HEADER_BYTES: usize = 3;
const MOST_BLOCK_BYTES: u64 = 1 << 23;
const DAMAGE: Refusal = Refusal::Damaged("a block does not decompress");

#[derive(Clone, Copy)]
pub struct Blocks {
    codec: i32,
    block_bytes: usize,
}

impl Blocks {
    pub fn of(script: &PostScript) -> Readable<Self> {
        let is_sound =
            script.compression == 0 || (1..=MOST_BLOCK_BYTES).contains(&script.block_bytes);
        damaged_unless(is_sound, "its blocks have an impossible size")?;
        Ok(Self { codec: script.compression, block_bytes: script.block_bytes as usize })
    }

    /// The bytes of a stream, which are the first so many of the buffer.
    pub fn expand(self, device: &Arc<Device>, stored: Staged) -> Readable<(Staged, usize)> {
        let mut codec = match self.codec {
            0 => {
                let size = stored.len();
                return Ok((stored, size));
            }
            1 => Codec::Deflate,
            2 => Codec::Snappy,
            4 => Codec::Lz4Raw,
            5 => Codec::zstd()?,
            _ => return unsupported("its codec is not zlib, Snappy, LZ4 or zstd"),
        };
        let blocks = split(&stored).ok_or(DAMAGE)?;
        let room = |&(block, is_plain): &(&[u8], bool)| {
            if is_plain { block.len() } else { self.block_bytes }
        };
        let most: usize = blocks.iter().map(room).sum();
        if most > device.step_bytes() {
            return unsupported("a stream is too large for the device");
        }
        // A stream of one block is often far smaller than it might be.
        let mut all = match blocks.len() {
            0 | 1 => Staged::Pageable(vec![0; most]),
            _ => Staged::new(device, most),
        };
        let mut size = 0;
        for block in &blocks {
            let codec = if block.1 { &mut Codec::Uncompressed } else { &mut codec };
            size +=
                codec.decompress_some(block.0, &mut all[size..][..room(block)]).ok_or(DAMAGE)?;
        }
        Ok((all, size))
    }
}

fn split(mut stored: &[u8]) -> Option<Vec<(&[u8], bool)>> {
    let mut blocks = Vec::new();
    while !stored.is_empty() {
        let &[low, middle, high] = stored.split_off(..HEADER_BYTES)? else { return None };
        let header = u32::from_le_bytes([low, middle, high, 0]) as usize;
        blocks.push((stored.split_off(..header / 2)?, header % 2 == 1));
    }
    Some(blocks)
}

/// Adds a block to a stream.
pub fn append(body: &Body, to: &mut Vec<u8>) -> io::Result<()> {
    if let Compression::Uncompressed = body.codec {
        return body.append_compressed(to);
    }
    let start = to.len() + HEADER_BYTES;
    to.resize(start, 0);
    body.append_compressed(to)?;
    let is_plain = to.len() - start >= body.size();
    if is_plain {
        to.truncate(start);
        to.extend(body.to_plain()?);
    }
    let header = (2 * (to.len() - start) + usize::from(is_plain)).to_le_bytes();
    to[start - HEADER_BYTES..start].copy_from_slice(&header[..HEADER_BYTES]);
    Ok(())
}
