//! Compresses the bodies of pages: Snappy on the device, and the other codecs on reader threads.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use ferro_device::{Buffer, PinnedBuffer, Result, Stream};
use ferro_plan::Compression;

use crate::codec;
use crate::parquet::kernels::{CompressSnappyArgs, PAGE_PADDING, SNAPPY_BLOCK_BYTES, SnappyBlock};

/// A small block has a smaller hash table.
const MOST_TABLE_BITS: u32 = 13;

/// A page's body on the host.
pub struct Body {
    bytes: Arc<PinnedBuffer>,
    form: Form,
}

enum Form {
    Plain(Range<usize>, Compression),
    Snappy { size: usize, blocks: Vec<Range<usize>> },
}

impl Body {
    pub fn append_compressed(self, to: &mut Vec<u8>) -> io::Result<()> {
        match self.form {
            Form::Plain(range, codec) => to.extend(codec::compress(codec, &self.bytes[range])?),
            Form::Snappy { size, blocks } => {
                prost::encode_length_delimiter(size, to)?;
                to.reserve_exact(blocks.iter().map(Range::len).sum());
                blocks.into_iter().for_each(|block| to.extend_from_slice(&self.bytes[block]));
            }
        }
        Ok(())
    }
}

/// One for each range of `pages`, which ends in padding.
pub fn download(
    stream: &Stream,
    codec: Compression,
    pages: &Buffer,
    ranges: &[Range<usize>],
) -> Result<Vec<Body>> {
    if !matches!(codec, Compression::Snappy) {
        let bytes = Arc::new(stream.download_pinned(pages)?);
        let body = |range| Body { bytes: Arc::clone(&bytes), form: Form::Plain(range, codec) };
        return Ok(ranges.iter().cloned().map(body).collect());
    }
    let blocks: Vec<_> = ranges.iter().flat_map(blocks_of).map(|it| pages.slice(it)).collect();
    let (bytes, places) = compress_snappy(stream, &blocks)?;
    let (bytes, mut places) = (Arc::new(bytes), places.into_iter());
    let body = |range: &Range<usize>| {
        let blocks = places.by_ref().take(blocks_of(range).count()).collect();
        Body { bytes: Arc::clone(&bytes), form: Form::Snappy { size: range.len(), blocks } }
    };
    Ok(ranges.iter().map(body).collect())
}

fn blocks_of(body: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let step = SNAPPY_BLOCK_BYTES as usize;
    body.clone().step_by(step).map(move |start| start..body.end.min(start + step))
}

/// The elements of all blocks, and where each one's are.
fn compress_snappy(
    stream: &Stream,
    blocks: &[Buffer],
) -> Result<(PinnedBuffer, Vec<Range<usize>>)> {
    let room = |block: &Buffer| block.len() + block.len() / 32 + 8;
    let bits = |block: &Buffer| block.len().ilog2().clamp(1, MOST_TABLE_BITS);
    let most_bytes: usize = blocks.iter().map(room).sum();
    let drafts = stream.alloc::<u8>(most_bytes + PAGE_PADDING as usize)?;
    let tables = stream.alloc::<u16>(blocks.iter().map(|block| 1 << bits(block)).sum())?;
    let (mut draft, mut table) = (drafts.ptr_mut::<u8>(), tables.ptr_mut::<u16>());
    let job = |block: &Buffer| {
        let (size, table_bits) = (block.len() as i32, bits(block) as i32);
        let job = SnappyBlock { from: block.ptr(), table, draft, size, table_bits };
        (draft, table) = (draft.wrapping_add(room(block)), table.wrapping_add(1 << table_bits));
        job
    };
    let jobs = stream.upload(&blocks.iter().map(job).collect::<Vec<_>>())?;
    let (output, used) = (stream.alloc::<u8>(most_bytes)?, stream.filled::<i64>(1, 0)?);
    let places = stream.alloc::<[i64; 2]>(blocks.len())?;
    // SAFETY: each block has the table and the draft that its header asks for, and the output has room for
    // all drafts. The pages and the drafts end in padding.
    unsafe {
        stream.launch(CompressSnappyArgs {
            blocks: jobs.ptr(),
            count: blocks.len() as i64,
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
        let start = bytes.len();
        bytes.extend((0..9000).flat_map(|n| format!("https://a.example/{}", n * n).into_bytes()));
        ranges.push(start..bytes.len());
        bytes.extend([0; PAGE_PADDING as usize]);

        let pages = stream.upload(&bytes).unwrap();
        let bodies = download(&stream, Compression::Snappy, &pages, &ranges).unwrap();
        for (body, range) in bodies.into_iter().zip(ranges) {
            let (plain, mut compressed) = (&bytes[range], Vec::new());
            body.append_compressed(&mut compressed).unwrap();
            assert!(snap::raw::Decoder::new().decompress_vec(&compressed).unwrap() == plain);
            let theirs = codec::compress(Compression::Snappy, plain).unwrap().len();
            assert!(compressed.len() <= theirs * 5 / 4 + 64, "{} > {theirs}", compressed.len());
        }
    }
}
