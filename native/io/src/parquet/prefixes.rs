//! DELTA_BYTE_ARRAY, where a value shares a prefix with the one before it. Such values are not in
//! the page for a view to point at, so a reader thread rewrites them in the plain encoding.

use super::thrift::Input;
use crate::refusal::{Readable, Refusal, damaged_unless, unsupported};

const DAMAGE: &str = "a page's delta encoding is wrong";

/// Appends at most `rows` values to `plain`, which may grow to `max_bytes`. `fixed_size` is 0 if
/// values vary in size.
pub fn expand(
    encoded: &[u8],
    rows: usize,
    fixed_size: usize,
    plain: &mut Vec<u8>,
    max_bytes: usize,
) -> Readable<()> {
    if encoded.is_empty() {
        return Ok(());
    }
    let mut input = Input(encoded);
    let most = rows.min(max_bytes / 8);
    let (prefixes, suffixes) = (lengths(&mut input, most)?, lengths(&mut input, most)?);
    damaged_unless(prefixes.len() == suffixes.len(), DAMAGE)?;
    let mut last = 0..0;
    for (prefix, suffix) in prefixes.into_iter().zip(suffixes) {
        let (prefix, suffix) = (prefix as usize, input.take(suffix as usize)?);
        let size = prefix + suffix.len();
        damaged_unless(prefix <= last.len() && (fixed_size == 0 || size == fixed_size), DAMAGE)?;
        if plain.len() + 4 + size > max_bytes {
            return unsupported("a chunk's shared prefixes expand to too many bytes");
        }
        if fixed_size == 0 {
            plain.extend((size as u32).to_le_bytes());
        }
        let start = plain.len();
        plain.extend_from_within(last.start..last.start + prefix);
        plain.extend_from_slice(suffix);
        last = start..plain.len();
    }
    Ok(())
}

/// Up to `most` 32-bit numbers in DELTA_BINARY_PACKED.
fn lengths(input: &mut Input, most: usize) -> Readable<Vec<u32>> {
    let (block, miniblocks) = (input.varint()? as usize, input.varint()? as usize);
    let (count, mut last) = (input.varint()? as usize, input.zigzag()? as u32);
    let miniblock = block.checked_div(miniblocks).ok_or(Refusal::Damaged(DAMAGE))?;
    let sound = block <= i32::MAX as usize && miniblock > 0 && miniblock % 8 == 0 && count <= most;
    damaged_unless(sound, DAMAGE)?;
    let mut values = vec![last; count.min(1)];
    while values.len() < count {
        let least = input.zigzag()? as u32;
        for &width in input.take(miniblocks)? {
            let wanted = miniblock.min(count - values.len());
            if wanted == 0 {
                break;
            }
            damaged_unless(width <= 32, DAMAGE)?;
            let mut bytes = input.take(miniblock / 8 * usize::from(width))?.iter();
            let (mut bits, mut held) = (0u64, 0);
            for _ in 0..wanted {
                while held < width {
                    bits |= u64::from(bytes.next().copied().unwrap_or(0)) << held;
                    held += 8;
                }
                last = last.wrapping_add(least).wrapping_add((bits & ((1 << width) - 1)) as u32);
                values.push(last);
                (bits, held) = (bits >> width, held - width);
            }
        }
    }
    Ok(values)
}
