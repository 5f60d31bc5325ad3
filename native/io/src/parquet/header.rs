//! Page headers. Field ids and enum values are those of `parquet.thrift`.

use super::element::Physical;
use super::kernels::{Encoding, Levels};
use super::schema::Leaf;
use super::thrift::{Input, Value, required};
use crate::refusal::{Readable, Refusal, damaged_unless, unsupported};

const DATA_PAGE: usize = 0;
const DICTIONARY_PAGE: usize = 2;
const DATA_PAGE_V2: usize = 3;

const PLAIN: usize = 0;
const PLAIN_DICTIONARY: usize = 2;
const RLE: usize = 3;
const DELTA_BINARY_PACKED: usize = 5;
const DELTA_LENGTH_BYTE_ARRAY: usize = 6;
const DELTA_BYTE_ARRAY: usize = 7;
const RLE_DICTIONARY: usize = 8;
const BYTE_STREAM_SPLIT: usize = 9;

/// A page as the file has it.
pub struct StoredPage<'a> {
    pub layout: Layout,
    /// The first `layout.levels_size` bytes are never compressed.
    pub body: &'a [u8],
    pub compressed: bool,
    pub is_dictionary: bool,
    /// The values are in DELTA_BYTE_ARRAY, and `layout` is for after they are made plain.
    pub has_prefixes: bool,
    /// If it has one: its CRC-32, and all the bytes that this covers.
    checksum: Option<(i32, &'a [u8])>,
}

/// What an uncompressed page holds.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: usize,
    /// Or the entries of a dictionary, or of a nested leaf.
    pub rows: usize,
    pub levels: Levels,
    pub levels_size: usize,
    /// The part of `levels_size` that holds repetition levels.
    pub repetition_size: usize,
    pub encoding: Encoding,
}

impl<'a> StoredPage<'a> {
    /// Gives `None` for the kinds that readers ignore.
    pub fn parse(input: &mut Input<'a>, leaf: &Leaf) -> Readable<Option<Self>> {
        let (mut kind, mut size, mut stored_size, mut crc) = (None, None, None, None);
        let mut details = [None, None, None];
        input.root().fields(|id, value| {
            match id {
                1 => kind = Some(value.size()?),
                2 => size = Some(value.size()?),
                3 => stored_size = Some(value.size()?),
                4 => crc = Some(value.integer()?),
                5 => details[0] = Some(Details::parse(value, DATA_PAGE)?),
                7 => details[1] = Some(Details::parse(value, DICTIONARY_PAGE)?),
                8 => details[2] = Some(Details::parse(value, DATA_PAGE_V2)?),
                _ => value.skip()?,
            }
            Ok(())
        })?;
        let (kind, size) = (required(kind)?, required(size)?);
        let body = input.take(required(stored_size)?)?;
        let details = required(match kind {
            DATA_PAGE => details[0],
            DICTIONARY_PAGE => details[1],
            DATA_PAGE_V2 => details[2],
            1 => return Ok(None),
            _ => return Err(Refusal::Damaged("a page is of an unknown kind")),
        })?;

        let encoding = required(details.encoding)?;
        let levels = match kind {
            DATA_PAGE_V2 if leaf.is_optional() => Levels::Sized,
            DATA_PAGE if leaf.is_optional() => Levels::Prefixed,
            _ => Levels::Absent,
        };
        // Spark's vectorized reader raises an error for the obsolete BIT_PACKED.
        let is_repeated = leaf.levels.repetition > 0;
        let has_runs = details.level_encoding == Some(RLE)
            && (!is_repeated || details.repetition_encoding == Some(RLE));
        if levels == Levels::Prefixed && !has_runs {
            return unsupported("its levels are not run-length encoded");
        }
        // Some writers give a flat column levels that say nothing.
        let all_levels = details.repetition_bytes + details.definition_bytes;
        damaged_unless(all_levels <= size.min(body.len()), "a page is smaller than its levels")?;
        let repetition_size = if is_repeated { details.repetition_bytes } else { 0 };
        let definition_size = if leaf.is_optional() { details.definition_bytes } else { 0 };
        let levels_size = repetition_size + definition_size;
        let unused = all_levels - levels_size;
        let is_dictionary = kind == DICTIONARY_PAGE;
        Ok(Some(Self {
            layout: Layout {
                size: size - unused,
                rows: required(details.values)?,
                levels,
                levels_size,
                repetition_size,
                encoding: kernel_encoding(encoding, leaf.physical, is_dictionary)?,
            },
            body: &body[unused..],
            // A page of nulls may have no values at all, not even a compressed nothing.
            compressed: !details.uncompressed && body.len() > all_levels,
            is_dictionary,
            has_prefixes: encoding == DELTA_BYTE_ARRAY,
            checksum: crc.map(|crc| (crc, body)),
        }))
    }

    pub fn is_intact(&self) -> bool {
        self.checksum.is_none_or(|(crc, bytes)| crc32fast::hash(bytes) == crc as u32)
    }
}

/// The part of a header that depends on the kind of page.
#[derive(Clone, Copy, Default)]
struct Details {
    values: Option<usize>,
    encoding: Option<usize>,
    level_encoding: Option<usize>,
    repetition_encoding: Option<usize>,
    definition_bytes: usize,
    repetition_bytes: usize,
    uncompressed: bool,
}

impl Details {
    fn parse(value: Value, kind: usize) -> Readable<Self> {
        let mut details = Self::default();
        value.fields(|id, value| {
            match (kind, id) {
                (_, 1) => details.values = Some(value.size()?),
                (DATA_PAGE | DICTIONARY_PAGE, 2) | (DATA_PAGE_V2, 4) => {
                    details.encoding = Some(value.size()?);
                }
                (DATA_PAGE, 3) => details.level_encoding = Some(value.size()?),
                (DATA_PAGE, 4) => details.repetition_encoding = Some(value.size()?),
                (DATA_PAGE_V2, 5) => details.definition_bytes = value.size()?,
                (DATA_PAGE_V2, 6) => details.repetition_bytes = value.size()?,
                (DATA_PAGE_V2, 7) => details.uncompressed = !value.boolean()?,
                _ => value.skip()?,
            }
            Ok(())
        })?;
        Ok(details)
    }
}

/// The kernel relies on this to pair each encoding only with the types that it can hold.
fn kernel_encoding(id: usize, physical: Physical, is_dictionary: bool) -> Readable<Encoding> {
    use Physical::{Boolean, ByteArray, Double, FixedLenByteArray, Float, Int32, Int64};
    Ok(match (id, physical) {
        (PLAIN | PLAIN_DICTIONARY, _) if is_dictionary && physical != Boolean => Encoding::Plain,
        _ if is_dictionary => return unsupported("a dictionary is not plain"),
        (PLAIN, _) | (DELTA_BYTE_ARRAY, ByteArray | FixedLenByteArray(_)) => Encoding::Plain,
        (PLAIN_DICTIONARY | RLE_DICTIONARY, _) => Encoding::Dictionary,
        (RLE, Boolean) => Encoding::Rle,
        (DELTA_BINARY_PACKED, Int32 | Int64) => Encoding::DeltaBinaryPacked,
        (DELTA_LENGTH_BYTE_ARRAY, ByteArray) => Encoding::DeltaLength,
        (BYTE_STREAM_SPLIT, Int32 | Int64 | Float | Double) => Encoding::ByteStreamSplit,
        _ => return unsupported(format!("a {physical:?} page has encoding {id}")),
    })
}
