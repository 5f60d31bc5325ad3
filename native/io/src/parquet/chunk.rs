//! A reader thread's job: list the pages of one column of one row group, and decompress those that
//! the device would be slow at.

use std::ops::Range;
use std::sync::Arc;

use ferro_device::{Buffer, Device, Result, Stream};
use ferro_plan::ParquetScan;

use super::element::Physical;
use super::footer::ChunkInfo;
use super::header::{Layout, StoredPage};
use super::kernels::{Conversion, Encoding, Levels, PAGE_PADDING, Source};
use super::levels;
use super::page_index::Pages;
use super::schema::{Leaf, MaxLevels};
use super::thrift::Input;
use super::treatment::{Treatment, decompress};
use super::tuning::{Packing, Tuning};
use crate::fetch::Staged;
use crate::ranges::pieces;
use crate::refusal::{Readable, damaged_unless, unsupported};

/// A dictionary is decoded in pieces of this many entries, a warp to a piece.
const PIECE_ENTRIES: usize = 4096;
/// Each batch walks a page from its start, which is cheap only for runs of dictionary indices.
const MAX_PAGE_ROWS: usize = 1 << 24;
/// How far a footer may understate a chunk's uncompressed size.
const SLACK_BYTES: usize = 1 << 20;

/// Some pages of a chunk as they are stored, after any dictionary.
pub struct Fetched<'a> {
    pub info: &'a ChunkInfo,
    pub leaf: &'a Leaf,
    pub pages: &'a Pages,
    pub stored: Staged,
}

pub struct HostChunk {
    /// Pages as they are stored, then those that were expanded here. They go end to end.
    parts: Vec<(Staged, Range<usize>)>,
    pub contents: Arc<Contents>,
}

pub struct Chunk {
    pub bytes: Buffer,
    pub contents: Arc<Contents>,
}

pub struct Contents {
    pub conversion: Conversion,
    pub nullable: bool,
    pub levels: MaxLevels,
    /// In the row group, up to the end of the last page.
    pub rows: usize,
    pub dictionary: Option<Dictionary>,
    pub pages: Vec<PageInfo>,
    /// How many more bytes the pages, and the nested values made of them, take than the footer says.
    pub growth: usize,
}

pub struct Dictionary {
    pub page: PageInfo,
    /// Where in the uncompressed page each piece starts, and the entries that it holds.
    pub pieces: Vec<(usize, Range<usize>)>,
}

pub struct PageInfo {
    pub layout: Layout,
    /// Where the page is in the chunk's buffer.
    pub bytes: Range<usize>,
    /// Some, if what follows `layout.levels_size` is still compressed.
    pub packing: Option<Packing>,
    /// How many rows begin in the chunk's earlier pages, read or not.
    pub first_row: usize,
    /// Where a nested leaf's repetition and definition levels are. `bytes` leaves them out.
    pub level_bytes: [Range<usize>; 2],
}

/// The most bytes that the wanted pages of one row group may take, as all are on the device at once.
pub fn max_group_bytes(device: &Device) -> usize {
    (device.usage().device_limit / 3).min(1 << 30)
}

impl HostChunk {
    pub fn new(
        device: &Arc<Device>,
        scan: &ParquetScan,
        tuning: Tuning,
        conversion: Conversion,
        Fetched { info, leaf, pages: wanted, stored }: Fetched,
    ) -> Readable<Self> {
        let mut codec = info.codec()?;
        let values = (wanted.bytes == info.bytes()).then_some(info.values as usize);
        let mut pages = list_pages(&stored, leaf, values)?;
        pages.iter().try_for_each(|page| check(page, scan, leaf, &conversion))?;
        let sound = total_size(&pages) <= info.uncompressed_bytes + SLACK_BYTES;
        damaged_unless(sound, "a page is too large")?;

        let (mut room, tuning) = (max_group_bytes(device), tuning.for_chunk(total_size(&pages)));
        let choose =
            |page| Treatment::choose(page, &mut codec, tuning, leaf, &conversion, &mut room);
        let treatments = pages.iter_mut().map(choose).collect::<Readable<Vec<_>>>()?;
        let (mut kept, mut expanded_size) = (None::<Range<usize>>, 0);
        for (page, treatment) in pages.iter().zip(&treatments) {
            if let Treatment::Keep(_) = treatment {
                let place = place_in(&stored, page.body);
                kept = Some(kept.map_or(place.start, |kept| kept.start)..place.end);
            } else {
                expanded_size += page.layout.size;
            }
        }
        let kept = kept.unwrap_or_default();

        let mut contents = Contents {
            conversion,
            nullable: leaf.is_optional() && info.statistics.nulls != Some(0),
            levels: leaf.levels,
            rows: wanted.rows.start,
            dictionary: None,
            pages: Vec::with_capacity(pages.len()),
            growth: total_size(&pages).saturating_sub(info.uncompressed_bytes),
        };
        let (mut expanded, mut filled) = (Staged::new(device, expanded_size), 0);
        for (page, treatment) in pages.iter().zip(treatments) {
            if let Treatment::Keep(packing) = treatment {
                let start = place_in(&stored, page.body).start - kept.start;
                contents.add(leaf, page, start, page.body, packing)?;
                continue;
            }
            let to = &mut expanded[filled..][..page.layout.size];
            match treatment {
                Treatment::Replace(plain) => to.copy_from_slice(&plain),
                _ => decompress(page, &mut codec, to)?,
            }
            contents.add(leaf, page, kept.len() + filled, to, None)?;
            filled += to.len();
        }
        damaged_unless(contents.rows == wanted.rows.end, "its row counts disagree")?;
        let parts = [(stored, kept), (expanded, 0..filled)];
        let parts = parts.into_iter().filter(|(_, range)| !range.is_empty()).collect();
        Ok(Self { parts, contents: Arc::new(contents) })
    }

    pub fn of(bytes: Staged, contents: Arc<Contents>) -> Self {
        let all = 0..bytes.len();
        Self { parts: vec![(bytes, all)], contents }
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.parts.iter().map(|(part, range)| &part[range.clone()]).collect::<Vec<_>>().concat()
    }

    /// Copies the chunk to the device, without waiting.
    pub fn upload(self, stream: &Stream) -> Result<Chunk> {
        let size: usize = self.parts.iter().map(|(_, range)| range.len()).sum();
        let bytes = stream.alloc::<u8>(size + PAGE_PADDING as usize)?;
        let mut at = 0;
        for (part, range) in self.parts {
            let to = bytes.slice(at..at + range.len());
            part.upload(stream, range, &to)?;
            at += to.len();
        }
        Ok(Chunk { bytes, contents: self.contents })
    }
}

impl Contents {
    /// `bytes` will be at `start` in the chunk's buffer.
    fn add(
        &mut self,
        leaf: &Leaf,
        page: &StoredPage,
        start: usize,
        bytes: &[u8],
        packing: Option<Packing>,
    ) -> Readable<()> {
        let mut info = PageInfo {
            layout: page.layout,
            bytes: start..start + bytes.len(),
            packing,
            first_row: self.rows,
            level_bytes: Default::default(),
        };
        if page.is_dictionary {
            let clear = packing.is_none().then_some(bytes);
            let pieces = dictionary_pieces(page.layout, self.conversion.size as usize, clear)?;
            self.dictionary = Some(Dictionary { page: info, pieces });
        } else {
            let decodable =
                page.layout.encoding != Encoding::Dictionary || self.dictionary.is_some();
            damaged_unless(decodable, "a dictionary is missing")?;
            self.rows +=
                if leaf.is_nested { self.nest(leaf, &mut info, bytes)? } else { page.layout.rows };
            self.pages.push(info);
        }
        Ok(())
    }

    /// Parts a nested leaf's page into levels and values, and gives how many rows begin in it.
    fn nest(&mut self, leaf: &Leaf, page: &mut PageInfo, bytes: &[u8]) -> Readable<usize> {
        let (places, entries) = (levels::locate(bytes, &page.layout, leaf)?, page.layout.rows);
        let rows_in = |entries| levels::count_rows(&bytes[places[0].clone()], leaf.levels, entries);
        damaged_unless(self.rows > 0 || entries == 0 || rows_in(1)? == 1, levels::DAMAGE)?;
        let rows = rows_in(entries)?;

        page.level_bytes = places.map(|at| page.bytes.start + at.start..page.bytes.start + at.end);
        page.bytes.start = page.level_bytes[1].end;
        let (size, levels) = (page.bytes.len(), Levels::Decoded);
        page.layout = Layout { size, levels, levels_size: 0, repetition_size: 0, ..page.layout };
        // Unlike a column's views, nested values each have a copy of a dictionary's text.
        if self.conversion.source == Source::Binary
            && page.layout.encoding == Encoding::Dictionary
            && let Some(Dictionary { page: PageInfo { layout, .. }, .. }) = &self.dictionary
        {
            self.growth += entries * (layout.size / layout.rows.max(1));
        }
        Ok(rows)
    }
}

/// Like Spark, this stops at the page that completes the `values` of a whole chunk.
fn list_pages<'a>(
    chunk: &'a [u8],
    leaf: &Leaf,
    values: Option<usize>,
) -> Readable<Vec<StoredPage<'a>>> {
    let (mut input, mut pages, mut seen) = (Input(chunk), Vec::new(), 0);
    while values.map_or(!input.0.is_empty(), |values| seen < values) {
        let Some(page) = StoredPage::parse(&mut input, leaf)? else { continue };
        if page.layout.rows > MAX_PAGE_ROWS && page.layout.encoding != Encoding::Dictionary {
            return unsupported(format!("a page has over {MAX_PAGE_ROWS} values"));
        }
        if !page.is_dictionary {
            seen += page.layout.rows;
        } else if !pages.is_empty() {
            return unsupported("a dictionary is not the first page of its chunk");
        }
        pages.push(page);
    }
    damaged_unless(values.is_none_or(|values| seen == values), "its row counts disagree")?;
    Ok(pages)
}

/// Refuses a page on which Spark's reader would fail.
fn check(page: &StoredPage, scan: &ParquetScan, leaf: &Leaf, to: &Conversion) -> Readable<()> {
    let is_small_decimal = to.source == Source::Decimal && to.width == 8;
    match page.layout.encoding {
        Encoding::ByteStreamSplit if !scan.split_streams => {
            unsupported("it has byte stream splits")
        }
        Encoding::Dictionary if is_small_decimal && leaf.physical == Physical::ByteArray => {
            unsupported("it has a dictionary of small decimals as byte arrays")
        }
        _ => damaged_unless(!scan.checks_pages || page.is_intact(), "a page's checksum differs"),
    }
}

fn total_size(pages: &[StoredPage]) -> usize {
    pages.iter().map(|page| page.layout.size).sum()
}

fn place_in(whole: &[u8], part: &[u8]) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// Byte arrays can be divided only if the uncompressed page is at hand to walk through.
fn dictionary_pieces(
    layout: Layout,
    entry_size: usize,
    clear: Option<&[u8]>,
) -> Readable<Vec<(usize, Range<usize>)>> {
    let least_size = if entry_size == 0 { 4 } else { entry_size };
    damaged_unless(layout.rows * least_size <= layout.size, "a dictionary is cut short")?;
    let pieces = pieces(0..layout.rows, PIECE_ENTRIES);
    match clear {
        _ if entry_size > 0 => Ok(pieces.map(|piece| (piece.start * entry_size, piece)).collect()),
        None => Ok(vec![(0, 0..layout.rows)]),
        Some(clear) => {
            let mut input = Input(clear);
            let locate = |piece: Range<usize>| {
                let offset = clear.len() - input.0.len();
                piece.clone().try_for_each(|_| input.prefixed().map(drop))?;
                Ok((offset, piece))
            };
            pieces.map(locate).collect()
        }
    }
}
