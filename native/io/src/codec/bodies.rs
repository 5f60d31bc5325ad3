//! Brings bytes from the device compressed: by the device where it can, and else by a reader thread.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use ferro_device::abi::Bytes;
use ferro_device::{Buffer, PinnedBuffer, Result, Stream};
use ferro_plan::Compression;

use super::host;
use super::kernels::{
    CODEC_BLOCK_BYTES, CODEC_PADDING, CompressArgs, SNAPPY_WORKSPACE_BYTES, ZSTD_WORKSPACE_BYTES,
};
use crate::ranges::pieces;

pub const PADDING: usize = CODEC_PADDING as usize;
const BLOCK_BYTES: usize = CODEC_BLOCK_BYTES as usize;
/// Zstandard's default. Whoever asks for more wants the library's smaller files.
const MOST_DEVICE_LEVEL: i32 = 3;
/// The magic number, a flag for 4 bytes of size, and a window of one block.
const ZSTD_HEADER: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0x80, (BLOCK_BYTES.ilog2() as u8 - 10) << 3];
const EMPTY_LAST_BLOCK: [u8; 3] = [1, 0, 0];

/// What is compressed as a whole, such as a page. It is on the host.
pub struct Body {
    bytes: Arc<PinnedBuffer>,
    pub codec: Compression,
    form: Form,
}

enum Form {
    Plain(Range<usize>),
    Compressed { size: usize, blocks: Vec<Range<usize>> },
}

impl Body {
    /// Before compression.
    pub fn size(&self) -> usize {
        match &self.form {
            Form::Plain(range) => range.len(),
            Form::Compressed { size, .. } => *size,
        }
    }

    pub fn to_plain(&self) -> io::Result<Vec<u8>> {
        if let Form::Plain(range) = &self.form {
            return Ok(self.bytes[range.clone()].into());
        }
        let mut stored = Vec::new();
        self.append_compressed(&mut stored)?;
        match self.codec {
            Compression::Zstd(_) => zstd::bulk::decompress(&stored, self.size()),
            _ => Ok(snap::raw::Decoder::new().decompress_vec(&stored)?),
        }
    }

    pub fn append_compressed(&self, to: &mut Vec<u8>) -> io::Result<()> {
        let (size, blocks) = match &self.form {
            Form::Compressed { size, blocks } => (*size, blocks),
            Form::Plain(range) => {
                to.extend(host::compress(self.codec, &self.bytes[range.clone()])?);
                return Ok(());
            }
        };
        let is_zstd = matches!(self.codec, Compression::Zstd(_));
        if is_zstd {
            to.extend(ZSTD_HEADER.into_iter().chain((size as u32).to_le_bytes()));
        } else {
            prost::encode_length_delimiter(size, to)?;
        }
        to.reserve(blocks.iter().map(Range::len).sum::<usize>() + EMPTY_LAST_BLOCK.len());
        blocks.iter().for_each(|block| to.extend_from_slice(&self.bytes[block.clone()]));
        to.extend(is_zstd.then_some(EMPTY_LAST_BLOCK).iter().flatten());
        Ok(())
    }
}

/// One for each range of `plain`, which ends in [`PADDING`].
pub fn download(
    stream: &Stream,
    codec: Compression,
    plain: &Buffer,
    ranges: &[Range<usize>],
) -> Result<Vec<Body>> {
    assert!(ranges.iter().all(|range| range.end + PADDING <= plain.len()));
    let is_zstd = matches!(codec, Compression::Zstd(..=MOST_DEVICE_LEVEL));
    if !is_zstd && !matches!(codec, Compression::Snappy) {
        let bytes = Arc::new(stream.download_pinned(plain)?);
        let body = |range| Body { bytes: Arc::clone(&bytes), codec, form: Form::Plain(range) };
        return Ok(ranges.iter().cloned().map(body).collect());
    }
    let blocks: Vec<_> = ranges.iter().flat_map(blocks_of).map(|it| plain.slice(it)).collect();
    let (bytes, places) = compress(stream, is_zstd, &blocks)?;
    let (bytes, mut places) = (Arc::new(bytes), places.into_iter());
    let body = |range: &Range<usize>| {
        let blocks = places.by_ref().take(blocks_of(range).count()).collect();
        let form = Form::Compressed { size: range.len(), blocks };
        Body { bytes: Arc::clone(&bytes), codec, form }
    };
    Ok(ranges.iter().map(body).collect())
}

fn blocks_of(body: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    pieces(body.clone(), BLOCK_BYTES)
}

/// All blocks, and where each one is.
fn compress(
    stream: &Stream,
    is_zstd: bool,
    blocks: &[Buffer],
) -> Result<(PinnedBuffer, Vec<Range<usize>>)> {
    let most_bytes: usize = blocks.iter().map(|block| block.len() + block.len() / 32 + 8).sum();
    let workspace = if is_zstd { ZSTD_WORKSPACE_BYTES } else { SNAPPY_WORKSPACE_BYTES } as usize;
    let warps = blocks.len().min(1 + stream.device().batch_bytes() / workspace);
    let workspaces = stream.alloc::<u8>(warps * workspace)?;
    let views = blocks.iter().map(|block| Bytes { data: block.ptr(), size: block.len() as i64 });
    let views = stream.upload(&views.collect::<Vec<_>>())?;
    let (output, used) = (stream.alloc::<u8>(most_bytes)?, stream.filled::<i64>(1, 0)?);
    let places = stream.alloc::<[i64; 2]>(blocks.len())?;
    // SAFETY: padding follows each block, each warp has its workspace, and the output has room for the
    // most that the blocks can become.
    unsafe {
        stream.launch(CompressArgs {
            blocks: views.ptr(),
            count: blocks.len() as i64,
            is_zstd,
            workspaces: workspaces.ptr_mut(),
            warps: warps as i64,
            output: output.ptr_mut(),
            used: used.ptr_mut(),
            places: places.ptr_mut(),
        })?;
    }
    let places = stream.download::<[usize; 2]>(&places)?.into_iter().map(|[start, end]| start..end);
    let places: Vec<_> = places.collect();
    let size = places.iter().map(Range::len).sum();
    Ok((stream.download_pinned(&output.slice(0..size))?, places))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use ferro_device::testing;

    use super::*;

    /// Noise, runs, and repeats of every length from near and far.
    fn mixture(rng: &mut Rng, size: usize) -> Vec<u8> {
        let mut bytes = vec![0];
        while bytes.len() < size {
            let [length, distance] = [(); 2].map(|()| 1 + (rng.usize(..90_000) >> rng.u32(..17)));
            let repeats = rng.bool();
            for _ in 0..length.min(size / 8 + 1) {
                let earlier = bytes[bytes.len() - distance.min(bytes.len())];
                bytes.push(if repeats { earlier } else { rng.u8(..) });
            }
        }
        bytes.truncate(size);
        bytes
    }

    #[test]
    fn a_library_reads_what_the_device_compresses_which_is_about_as_small() {
        let (mut rng, stream) = (Rng::with_seed(0), testing::stream());
        let (mut bytes, mut ranges) = (Vec::new(), Vec::new());
        for size in (0..70).chain([4000, 65_535, 65_536, 65_537, 65_540, 300_000]) {
            ranges.push(bytes.len()..bytes.len() + size);
            bytes.extend(mixture(&mut rng, size));
        }
        let mut add = |body: Vec<u8>| {
            ranges.push(bytes.len()..bytes.len() + body.len());
            bytes.extend(body);
        };
        add((0..2000).flat_map(|n| format!("https://a.example/{}", n * n).into_bytes()).collect());
        add((0..8000).flat_map(|_| rng.u64(..99_999).to_le_bytes()).collect());
        for alphabet in [1, 2, 3, 16, 129, 256] {
            add((0..9000).map(|_| (rng.u32(..alphabet) >> rng.u32(..9)) as u8).collect());
        }
        bytes.extend([0; PADDING]);

        let pages = stream.upload(&bytes).unwrap();
        for codec in [Compression::Snappy, Compression::Zstd(3)] {
            let (mut ours, mut theirs) = (Vec::new(), 0);
            for (body, range) in
                download(&stream, codec, &pages, &ranges).unwrap().iter().zip(&ranges)
            {
                assert!(body.to_plain().unwrap() == bytes[range.clone()]);
                if range.len() <= BLOCK_BYTES {
                    body.append_compressed(&mut ours).unwrap();
                    theirs += host::compress(codec, &bytes[range.clone()]).unwrap().len();
                }
            }
            assert!(ours.len() <= theirs * 5 / 4, "{} > {theirs}", ours.len());
        }
    }

    #[test]
    fn each_snappy_body_is_about_as_small_as_the_librarys() {
        let (mut rng, stream) = (Rng::with_seed(0), testing::stream());
        let sizes = (0..70).chain([4000, 65_535, 65_536, 65_537, 65_540, 300_000]);
        let urls = (0..9000).flat_map(|n| format!("https://a.example/{}", n * n).into_bytes());
        for plain in sizes.map(|size| mixture(&mut rng, size)).chain([urls.collect()]) {
            let padded = stream.upload(&[&plain[..], &[0; PADDING]].concat()).unwrap();
            let (whole, mut ours) = (0..plain.len(), Vec::new());
            let bodies = download(&stream, Compression::Snappy, &padded, &[whole]).unwrap();
            bodies[0].append_compressed(&mut ours).unwrap();
            assert!(bodies[0].to_plain().unwrap() == plain);
            let theirs = host::compress(Compression::Snappy, &plain).unwrap().len();
            assert!(ours.len() <= theirs * 5 / 4 + 64, "{} > {theirs}", ours.len());
        }
    }
}
