//! A chunk's bloom filter, as `BloomFilter.md` of parquet-format specifies it.

use ferro_plan::Scalar;
use twox_hash::XxHash64;

use super::element::Physical;
use super::kernels::Conversion;
use super::schema::Leaf;
use super::statistics::bound;
use super::thrift::{Input, required};
use crate::fetch::OpenFile;
use crate::refusal::{Readable, damaged_unless};
use crate::scan::Bound;

const BLOCK_BYTES: usize = 32;
const SALTS: [u32; 8] = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];
const HEADER_BYTES: u64 = 64;

/// For each hash, whether the chunk whose filter starts at `offset` may have its value.
pub fn may_have(file: &OpenFile, offset: u64, hashes: &[u64]) -> Readable<Vec<bool>> {
    let mut header = vec![0; HEADER_BYTES.min(file.size().saturating_sub(offset)) as usize];
    file.read_exact_at(&mut header, offset)?;
    let (mut input, mut size, mut is_known) = (Input(&header), None, true);
    input.root().fields(|id, value| match id {
        1 => value.size().map(|bytes| size = Some(bytes)),
        // The algorithm, the hash and the compression each have one kind so far.
        2..=4 => value.variant().map(|kind| is_known &= kind == 1),
        _ => value.skip(),
    })?;
    let (start, size) = (offset + (header.len() - input.0.len()) as u64, required(size)?);
    if !is_known {
        return Ok(vec![true; hashes.len()]);
    }
    let is_sound = size > 0 && size % BLOCK_BYTES == 0 && start + size as u64 <= file.size();
    damaged_unless(is_sound, "a bloom filter has an impossible size")?;

    let block_of = |hash: &u64| ((hash >> 32) * (size / BLOCK_BYTES) as u64) >> 32;
    let blocks = || hashes.iter().map(block_of);
    let (first, last) = (blocks().min().unwrap_or(0), blocks().max().unwrap_or(0));
    let mut read = vec![[[0; 4]; 8]; (last - first + 1) as usize];
    file.read_exact_at(bytemuck::cast_slice_mut(&mut read), start + first * BLOCK_BYTES as u64)?;
    let has = |&hash: &u64| {
        let words = read[(block_of(&hash) - first) as usize].map(u32::from_le_bytes);
        let bit = |salt: u32| 1 << ((hash as u32).wrapping_mul(salt) >> 27);
        words.into_iter().zip(SALTS).all(|(word, salt)| word & bit(salt) != 0)
    };
    Ok(hashes.iter().map(has).collect())
}

/// `None` unless it is plain what the file would hold for this value.
pub fn hash(value: &Scalar, leaf: &Leaf, conversion: &Conversion) -> Option<u64> {
    let plain = match (value, leaf.physical) {
        (&Scalar::Int(number), Physical::Int32) => (number as i32).to_le_bytes().to_vec(),
        (&Scalar::Int(number), Physical::Int64) => (number as i64).to_le_bytes().to_vec(),
        (Scalar::Bytes(bytes), Physical::ByteArray) => bytes.clone(),
        _ => return None,
    };
    let reads_back = bound(&plain, leaf, conversion)?.compare(&Bound::of(value)?)?.is_eq();
    reads_back.then(|| XxHash64::oneshot(0, &plain))
}
