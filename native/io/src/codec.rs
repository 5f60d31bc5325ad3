//! Decompression on reader threads, for any format.

use std::io::Read;

use crate::refusal::{Readable, damaged_unless};

pub enum Codec {
    Uncompressed,
    Snappy,
    Gzip,
    HadoopLz4,
    Lz4Raw,
    Zstd(zstd::bulk::Decompressor<'static>),
}

impl Codec {
    pub fn zstd() -> Readable<Self> {
        Ok(Self::Zstd(zstd::bulk::Decompressor::new()?))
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
fn hadoop_lz4(mut from: &[u8], to: &mut [u8]) -> Option<usize> {
    let size =
        |from: &mut &[u8]| Some(u32::from_be_bytes(*from.split_off(..4)?.first_chunk()?) as usize);
    let mut written = 0;
    while written < to.len() {
        let end = written + size(&mut from)?;
        while written < end {
            let len = size(&mut from)?;
            let piece = from.split_off(..len)?;
            written += lz4_flex::block::decompress_into(piece, to.get_mut(written..end)?).ok()?;
        }
    }
    Some(written)
}
