//! Gathers pages of many columns, so that one launch decompresses them and another decodes them.

use std::ptr::{null, null_mut};

use ferro_column::Column;
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use super::chunk::{Chunk, PageInfo};
use super::kernels::{
    Conversion, DecodeLevels, DecodePages, Encoding, LevelRun, Levels, PAGE_PADDING, Page, Source,
    Transfer, UnpackPages, UnpackZstdPages, ZSTD_TABLE_BYTES,
};
use super::status::Status;
use super::tuning::Packing;
use crate::ranges::pieces;

/// Plain copies and runs of nulls are divided among warps in pieces of this many bytes or rows.
const PIECE: usize = 64 << 10;

pub struct Launch<'a> {
    stream: &'a Stream,
    status: &'a Status,
    transfers: Vec<Transfer>,
    zstd_transfers: Vec<Transfer>,
    levels: Vec<LevelRun>,
    pages: Vec<Page>,
    /// What the tables point into.
    buffers: Vec<Buffer>,
}

/// A page on the device. A fault in it is reported under `group`.
#[derive(Clone, Copy)]
pub struct PageRef<'a> {
    pub group: usize,
    pub chunk: &'a Chunk,
    pub info: &'a PageInfo,
}

/// A page, and where it will be uncompressed.
pub struct Unpacked<'a> {
    pub page: PageRef<'a>,
    data: Buffer,
}

/// Where a page must be to be decoded.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    /// Views will point into it, so it joins its column's other strings in a buffer of their own.
    Heap,
    Scratch,
    WhereItIs,
}

impl PageRef<'_> {
    fn home(&self) -> Home {
        let is_binary = self.chunk.contents.conversion.source == Source::Binary;
        if is_binary && self.info.layout.encoding != Encoding::Dictionary {
            Home::Heap
        } else if self.info.packing.is_some() {
            Home::Scratch
        } else {
            Home::WhereItIs
        }
    }
}

impl<'a> Launch<'a> {
    pub fn new(stream: &'a Stream, status: &'a Status) -> Self {
        let (transfers, zstd_transfers, levels, pages, buffers) = Default::default();
        Self { stream, status, transfers, zstd_transfers, levels, pages, buffers }
    }

    /// Has pages of one column uncompressed. Also gives the heap of their strings, if they have any.
    pub fn unpack<'p>(
        &mut self,
        pages: &[PageRef<'p>],
    ) -> Result<(Vec<Unpacked<'p>>, Option<Buffer>)> {
        let room = |home| {
            let sizes = pages.iter().filter(|page| page.home() == home);
            let size = sizes.map(|page| page.info.layout.size).reduce(|a, b| a + b);
            size.map(|size| self.stream.alloc::<u8>(size + PAGE_PADDING as usize)).transpose()
        };
        let heap = room(Home::Heap)?;
        let (mut heap_left, mut scratch_left) = (heap.clone(), room(Home::Scratch)?);
        let mut unpacked = Vec::with_capacity(pages.len());
        for &page in pages {
            let stored = page.chunk.bytes.slice(page.info.bytes.clone());
            let left = match page.home() {
                Home::Heap => heap_left.as_mut(),
                Home::Scratch => scratch_left.as_mut(),
                Home::WhereItIs => None,
            };
            let mut data = stored.clone();
            if let Some(left) = left {
                data = left.slice(0..page.info.layout.size);
                *left = left.slice(data.len()..left.len());
                self.transfer(page, &stored, &data);
            }
            unpacked.push(Unpacked { page, data });
        }
        self.buffers.extend(heap_left.into_iter().chain(scratch_left));
        self.buffers.extend(pages.iter().map(|page| page.chunk.bytes.clone()));
        Ok((unpacked, heap))
    }

    fn transfer(&mut self, page: PageRef, from: &Buffer, to: &Buffer) {
        let mut push = |start: usize, from_end: usize, to_end: usize, packing: Option<Packing>| {
            let is_zstd = packing == Some(Packing::Zstd);
            let list = if is_zstd { &mut self.zstd_transfers } else { &mut self.transfers };
            list.push(Transfer {
                from: from.slice(start..from_end).ptr(),
                to: to.slice(start..to_end).ptr_mut(),
                from_size: (from_end - start) as i32,
                to_size: (to_end - start) as i32,
                group: page.group as i32,
                is_compressed: packing.is_some(),
            });
        };
        let packing = page.info.packing;
        let clear = if packing.is_some() { page.info.layout.levels_size } else { to.len() };
        for piece in pieces(0..clear, PIECE) {
            push(piece.start, piece.end, piece.end, None);
        }
        if packing.is_some() {
            push(clear, from.len(), to.len(), packing);
        }
    }

    /// Has all of `to` decoded from a page, leaving out its first `skip_bytes` and then its first
    /// `skip_rows`.
    pub fn decode(
        &mut self,
        Unpacked { page, data }: &Unpacked,
        (skip_bytes, skip_rows): (usize, usize),
        dictionary: Option<&Column>,
        to: &Column,
    ) {
        let (layout, conversion) = (page.info.layout, page.chunk.contents.conversion);
        let data = data.slice(skip_bytes..data.len());
        let output = self.output(to);
        assert!(
            skip_rows + to.rows() <= layout.rows && conversion.width == output.conversion.width
        );
        self.buffers.extend(dictionary.map(|entries| entries.values().clone()));
        self.pages.push(Page {
            conversion,
            data: data.ptr(),
            size: data.len() as i32,
            dictionary: dictionary.map_or(null(), |entries| entries.values().ptr()),
            dictionary_size: dictionary.map_or(0, Column::rows) as i32,
            levels: layout.levels,
            levels_size: layout.levels_size as i32,
            encoding: layout.encoding,
            skip: skip_rows as i32,
            group: page.group as i32,
            ..output
        });
    }

    /// Has a dictionary page decoded.
    pub fn dictionary(&mut self, from: &Unpacked, data_type: DataType) -> Result<Column> {
        let to = Column::alloc(self.stream, data_type, from.page.info.layout.rows, false)?;
        for (offset, rows) in from.page.chunk.contents.dictionary.iter().flat_map(|it| &it.pieces) {
            self.decode(from, (*offset, 0), None, &to.slice(rows.clone()));
        }
        Ok(to)
    }

    /// Has the levels of a nested leaf's page decoded, and its entries' validity.
    pub fn levels(
        &mut self,
        PageRef { group, chunk, info }: PageRef,
        repetitions: Option<&Buffer>,
        definitions: &Buffer,
        valid: Option<&Buffer>,
    ) {
        let greatest = chunk.contents.levels;
        let kinds = [
            (repetitions, None, greatest.repetition),
            (Some(definitions), valid, greatest.definition),
        ];
        for ((levels, valid, greatest), bytes) in kinds.into_iter().zip(&info.level_bytes) {
            let Some(levels) = levels else { continue };
            assert!(valid.into_iter().chain([levels]).all(|to| to.len() == info.layout.rows));
            self.buffers.extend([&chunk.bytes, levels].into_iter().chain(valid).cloned());
            self.levels.push(LevelRun {
                data: chunk.bytes.slice(bytes.clone()).ptr(),
                levels: levels.ptr_mut(),
                valid: valid.map_or(null_mut(), Buffer::ptr_mut),
                size: bytes.len() as i32,
                count: levels.len() as i32,
                group: group as i32,
                greatest: greatest as u8,
            });
        }
    }

    /// Has all of `to` set to null.
    pub fn nulls(&mut self, to: &Column) {
        for piece in pieces(0..to.rows(), PIECE) {
            let page = self.output(&to.slice(piece));
            self.pages.push(page);
        }
    }

    /// A page of nulls that fills `to`.
    fn output(&mut self, to: &Column) -> Page {
        self.buffers.extend([to.values()].into_iter().chain(to.valid()).cloned());
        Page {
            conversion: Conversion::identity(to.data_type()),
            data: null(),
            dictionary: null(),
            values: to.values().ptr_mut(),
            valid: to.valid().map_or(null_mut(), Buffer::ptr_mut),
            size: 0,
            levels_size: 0,
            dictionary_size: 0,
            skip: 0,
            rows: to.rows() as i32,
            group: 0,
            levels: Levels::AllNull,
            encoding: Encoding::Plain,
        }
    }

    /// Launches the work, without waiting for it.
    pub fn run(self) -> Result<()> {
        let (stream, status) = (self.stream, self.status.ptr());
        if !self.transfers.is_empty() {
            let (table, count) = (stream.upload(&self.transfers)?, self.transfers.len() as i64);
            // SAFETY: each range is a slice of one of `buffers`, all of which end in padding.
            unsafe { stream.launch(UnpackPages { transfers: table.ptr(), count, status })? };
        }
        if !self.zstd_transfers.is_empty() {
            let (table, count) = (stream.upload(&self.zstd_transfers)?, self.zstd_transfers.len());
            let room = stream.alloc::<u8>(count * ZSTD_TABLE_BYTES as usize)?;
            let (transfers, count, tables) = (table.ptr(), count as i64, room.ptr_mut());
            // SAFETY: likewise, and each page has its tables.
            unsafe { stream.launch(UnpackZstdPages { transfers, count, tables, status })? };
        }
        if !self.levels.is_empty() {
            let (table, count) = (stream.upload(&self.levels)?, self.levels.len() as i64);
            // SAFETY: likewise. Each output has a byte for each entry.
            unsafe { stream.launch(DecodeLevels { runs: table.ptr(), count, status })? };
        }
        if !self.pages.is_empty() {
            let (table, count) = (stream.upload(&self.pages)?, self.pages.len() as i64);
            // SAFETY: likewise. Each output has room for its rows, at its conversion's width.
            unsafe { stream.launch(DecodePages { pages: table.ptr(), count, status })? };
        }
        Ok(())
    }
}
