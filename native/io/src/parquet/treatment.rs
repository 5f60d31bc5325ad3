//! What becomes of a page before it goes to the device.

use super::header::StoredPage;
use super::kernels::Conversion;
use super::levels;
use super::prefixes;
use super::schema::Leaf;
use super::tuning::{Packing, Tuning};
use crate::codec::Codec;
use crate::refusal::{Readable, damaged_unless};

/// What the reader thread does with a page.
pub enum Treatment {
    /// With its codec, if it is compressed.
    Keep(Option<Packing>),
    Decompress,
    Replace(Vec<u8>),
}

impl Treatment {
    /// Brings `page` up to date. Replacements take their size from `room`.
    pub fn choose(
        page: &mut StoredPage,
        codec: &mut Codec,
        tuning: Tuning,
        leaf: &Leaf,
        conversion: &Conversion,
        room: &mut usize,
    ) -> Readable<Self> {
        page.compressed &= !matches!(codec, Codec::Uncompressed);
        let sound = page.compressed || page.body.len() == page.layout.size;
        damaged_unless(sound, "a page's sizes disagree")?;
        if page.has_prefixes {
            let plain = make_plain(page, codec, leaf, conversion, *room)?;
            page.layout.size = plain.len();
            *room = room.saturating_sub(plain.len());
            return Ok(Self::Replace(plain));
        }
        if !page.compressed {
            return Ok(Self::Keep(None));
        }
        // This thread reads the levels of a nested leaf.
        let packing = tuning.packing(page, codec).filter(|_| !leaf.is_nested);
        Ok(if packing.is_some() { Self::Keep(packing) } else { Self::Decompress })
    }
}

pub fn decompress(page: &StoredPage, codec: &mut Codec, to: &mut [u8]) -> Readable<()> {
    if !page.compressed {
        to.copy_from_slice(page.body);
        return Ok(());
    }
    let (levels, values) = page.body.split_at(page.layout.levels_size);
    to[..levels.len()].copy_from_slice(levels);
    codec.decompress(values, &mut to[levels.len()..])
}

/// The page's levels, and then its DELTA_BYTE_ARRAY values in the plain encoding.
fn make_plain(
    page: &StoredPage,
    codec: &mut Codec,
    leaf: &Leaf,
    conversion: &Conversion,
    max_bytes: usize,
) -> Readable<Vec<u8>> {
    let mut clear = vec![0; page.layout.size];
    decompress(page, codec, &mut clear)?;
    let [_, definitions] = levels::locate(&clear, &page.layout, leaf)?;
    let (levels, values) = clear.split_at(definitions.end);
    let mut plain = levels.to_vec();
    prefixes::expand(values, page.layout.rows, conversion.size as usize, &mut plain, max_bytes)?;
    Ok(plain)
}
