//! Decompression on reader threads.

use std::io::Read;

use super::refusal::{Readable, damaged_unless, unsupported};
use super::thrift::Input;

pub enum Codec {
    Uncompressed,
    Snappy,
    Gzip,
    HadoopLz4,
    Lz4Raw,
    Zstd(zstd::bulk::Decompressor<'static>),
}

impl Codec {
    /// From `CompressionCodec` in `parquet.thrift`.
    pub fn new(id: usize) -> Readable<Self> {
        Ok(match id {
            0 => Self::Uncompressed,
            1 => Self::Snappy,
            2 => Self::Gzip,
            3 => return unsupported("it is compressed with LZO"),
            4 => return unsupported("it is compressed with Brotli"),
            5 => Self::HadoopLz4,
            6 => Self::Zstd(zstd::bulk::Decompressor::new()?),
            7 => Self::Lz4Raw,
            _ => return unsupported("its codec is unknown"),
        })
    }

    /// Fills `to` exactly.
    pub fn decompress(&mut self, from: &[u8], to: &mut [u8]) -> Readable<()> {
        let written = match self {
            Self::Uncompressed => (from.len() == to.len()).then(|| {
                to.copy_from_slice(from);
                to.len()
            }),
            Self::Snappy => snap::raw::Decoder::new().decompress(from, to).ok(),
            Self::Gzip => gunzip(from, to),
            Self::HadoopLz4 => hadoop_lz4(from, to),
            Self::Lz4Raw => lz4_flex::block::decompress_into(from, to).ok(),
            Self::Zstd(context) => context.decompress_to_buffer(from, to).ok(),
        };
        damaged_unless(written == Some(to.len()), "a page does not decompress")
    }
}

fn gunzip(from: &[u8], to: &mut [u8]) -> Option<usize> {
    let mut decoder = flate2::bufread::MultiGzDecoder::new(from);
    decoder.read_exact(to).ok()?;
    // Reading on to the end checks the checksum.
    Some(to.len() + decoder.read(&mut [0]).ok()?)
}

/// Each block has its uncompressed size, and then pieces that each have their compressed size.
fn hadoop_lz4(from: &[u8], to: &mut [u8]) -> Option<usize> {
    let mut input = Input(from);
    let size = |input: &mut Input| Some(u32::from_be_bytes(*input.take(4).ok()?.first_chunk()?));
    let mut written = 0;
    while written < to.len() {
        let end = written + size(&mut input)? as usize;
        while written < end {
            let len = size(&mut input)? as usize;
            let piece = input.take(len).ok()?;
            written += lz4_flex::block::decompress_into(piece, to.get_mut(written..end)?).ok()?;
        }
    }
    Some(written)
}
