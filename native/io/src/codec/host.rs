//! Compression and decompression on reader threads.

use std::io::{self, Read, Write};

use ferro_plan::Compression;

use crate::refusal::{Readable, damaged_unless};

pub enum Codec {
    Uncompressed,
    Snappy,
    Gzip,
    Deflate,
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
        damaged_unless(
            self.decompress_some(from, to) == Some(to.len()),
            "a page does not decompress",
        )
    }

    /// Gives how much it has filled. Gzip and Hadoop's LZ4 must fill all.
    pub fn decompress_some(&mut self, from: &[u8], to: &mut [u8]) -> Option<usize> {
        match self {
            Self::Uncompressed => (from.len() == to.len()).then(|| {
                to.copy_from_slice(from);
                to.len()
            }),
            Self::Snappy => snap::raw::Decoder::new().decompress(from, to).ok(),
            Self::Gzip => gunzip(from, to),
            Self::Deflate => inflate(from, to),
            Self::HadoopLz4 => hadoop_lz4(from, to),
            Self::Lz4Raw => lz4_flex::block::decompress_into(from, to).ok(),
            Self::Zstd(context) => context.decompress_to_buffer(from, to).ok(),
        }
    }
}

pub fn compress(codec: Compression, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let level = flate2::Compression::default();
    match codec {
        Compression::Uncompressed => Ok(bytes.into()),
        Compression::Snappy => Ok(snap::raw::Encoder::new().compress_vec(bytes)?),
        Compression::Lz4Raw => Ok(lz4_flex::block::compress(bytes)),
        Compression::Zstd(level) => zstd::bulk::compress(bytes, level),
        Compression::Gzip => {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), level);
            encoder.write_all(bytes).and_then(|()| encoder.finish())
        }
        Compression::Deflate => {
            let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), level);
            encoder.write_all(bytes).and_then(|()| encoder.finish())
        }
    }
}

fn inflate(from: &[u8], to: &mut [u8]) -> Option<usize> {
    let mut decoder = flate2::Decompress::new(false);
    let status = decoder.decompress(from, to, flate2::FlushDecompress::Finish).ok()?;
    (status == flate2::Status::StreamEnd).then_some(decoder.total_out() as usize)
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
