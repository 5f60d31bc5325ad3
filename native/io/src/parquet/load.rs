//! Row groups on the device, and their decoding into batches.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ferro_column::{Batch, Column, Indices, Stored};
use ferro_device::{Buffer, Error, Result};
use ferro_plan::DataType;

use super::chunk::{Chunk, PageInfo};
use super::fill::{self, MarkedRows};
use super::format::{Parquet, Trees};
use super::launch::{Launch, PageRef};
use super::nested::{self, GroupRef, Tree};
use super::status::{Checked, Status};
use crate::scan::{Position, RowFilter, Size, Splits};

/// A load keeps, from its first decoding, this many batches and this many times its pages' bytes.
const KEPT_BATCHES: usize = 4;
const KEPT_EXPANSION: usize = 16;
/// The grain at which pages are matched with the rows that a filter keeps.
const BLOCK_ROWS: usize = 1024;

pub struct Group {
    pub position: Position,
    /// Counted from the start of the load.
    pub rows: Range<usize>,
    /// How many rows its file has before it.
    pub first_in_file: usize,
    /// How many of those are in its row group.
    pub skipped: usize,
    pub marked: MarkedRows,
    /// One for each of the split's bindings.
    pub chunks: Vec<Option<Chunk>>,
    pub trees: Trees,
}

impl Group {
    /// Where some rows of the load are in the row group.
    fn within(&self, rows: &Range<usize>) -> Range<usize> {
        let start = rows.start - self.rows.start + self.skipped;
        start..start + rows.len()
    }

    /// Those of some rows of the load that a page has, and how many it has before them.
    fn in_page(&self, page: &PageInfo, rows: &Range<usize>) -> Option<(Range<usize>, usize)> {
        let wanted = self.within(&overlap(rows, &self.rows)?);
        let both = overlap(&wanted, &(page.first_row..page.first_row + page.layout.rows))?;
        let start = both.start - self.skipped + self.rows.start;
        Some((start..start + both.len(), both.start - page.first_row))
    }
}

/// Row groups that make one batch together, or one row group that makes several.
pub struct Load {
    splits: Splits,
    format: Arc<Parquet>,
    groups: Vec<Group>,
    /// One for each of the scan's columns.
    dictionaries: Vec<Dictionaries>,
    status: Status,
    batch_rows: usize,
    /// The rows of a load that is one batch, which is given out at once.
    only: Option<Batch>,
    decoded: VecDeque<Stored>,
    /// The bytes that `decoded` may still take.
    room: usize,
    undecoded: Range<usize>,
    /// How many rows, kept or not, have yet to be given out.
    left: usize,
}

struct Dictionaries {
    /// One for each row group.
    entries: Vec<Option<Column>>,
    heap: Option<Buffer>,
}

impl Load {
    pub fn new(
        splits: &Splits,
        format: &Arc<Parquet>,
        groups: Vec<Group>,
        size: Size,
    ) -> Result<Self> {
        let stream = &splits.stream;
        let status = Status::new(stream)?;
        let mut launch = Launch::new(stream, &status);
        let mut dictionaries = Vec::new();
        for (column, field) in format.scan.columns.iter().enumerate() {
            let pages = chunks(&groups, column).filter_map(|(group, chunk)| {
                Some(PageRef { group, chunk, info: &chunk.contents.dictionary.as_ref()?.page })
            });
            let (unpacked, heap) = launch.unpack(&pages.collect::<Vec<_>>())?;
            let mut entries = vec![None; groups.len()];
            for from in &unpacked {
                entries[from.page.group] = Some(launch.dictionary(from, field.data_type)?);
            }
            dictionaries.push(Dictionaries { entries, heap });
        }
        launch.run()?;

        let device = stream.device();
        let batches = size.rows.div_ceil(device.batch_rows());
        let batches = batches.max(size.decoded.div_ceil(device.batch_bytes()));
        Ok(Self {
            splits: splits.clone(),
            format: Arc::clone(format),
            groups,
            dictionaries,
            status,
            batch_rows: size.rows.div_ceil(batches),
            only: None,
            decoded: VecDeque::new(),
            room: KEPT_BATCHES * device.batch_bytes() + KEPT_EXPANSION * size.stored,
            undecoded: 0..size.rows,
            left: size.rows,
        })
    }

    /// Decodes the rows, to find the first row group with a fault. Spark can take over only at the
    /// start of a row group, so no row may be given out before this. If the batches take far more
    /// room than the pages, the later ones are dropped, to be decoded again in their turn.
    pub fn verify(&mut self, filter: &mut dyn RowFilter) -> Result<Checked<()>> {
        if self.groups.iter().all(|group| group.chunks.iter().all(Option::is_none)) {
            return Ok(Ok(()));
        }
        let is_one_batch = self.undecoded.len() <= self.batch_rows;
        for start in self.undecoded.clone().step_by(self.batch_rows) {
            let batch = match self.decode(start, filter)? {
                Ok(batch) => batch,
                Err(fault) => return Ok(Err(fault)),
            };
            if is_one_batch {
                self.only = Some(batch);
            } else if self.room > 0 {
                let stored = Stored::new(&self.splits.stream, &batch)?;
                self.room = self.room.saturating_sub(stored.bytes());
                self.decoded.push_back(stored);
            } else {
                continue;
            }
            self.undecoded.start = self.undecoded.end.min(start + self.batch_rows);
        }
        if self.undecoded.is_empty() {
            self.dictionaries.clear();
            self.groups.iter_mut().for_each(|group| group.chunks.clear());
        }
        Ok(Ok(()))
    }

    /// What the filter keeps of the next batch, and of how many rows.
    pub fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<(Batch, usize)>> {
        let read = self.left.min(self.batch_rows);
        self.left -= read;
        Ok(self.next_kept(filter)?.map(|kept| (kept, read)))
    }

    fn next_kept(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Batch>> {
        if let Some(stored) = self.decoded.pop_front() {
            return stored.load(&self.splits.stream).map(Some);
        }
        if self.undecoded.is_empty() {
            return Ok(self.only.take());
        }
        let start = self.undecoded.start;
        self.undecoded.start = self.undecoded.end.min(start + self.batch_rows);
        let changed = |_| Error::Internal("a Parquet page that was checked does not decode".into());
        self.decode(start, filter)?.map(Some).map_err(changed)
    }

    /// What the filter keeps of the batch that starts at a row, or a row group and its fault.
    fn decode(&self, start: usize, filter: &mut dyn RowFilter) -> Result<Checked<Batch>> {
        let (stream, rows) =
            (&self.splits.stream, start..self.undecoded.end.min(start + self.batch_rows));
        let mut columns = vec![None; self.dictionaries.len()];
        columns.extend(self.partition_columns(&rows)?.into_iter().map(Some));
        let batch_of = |columns: Vec<Option<Column>>| {
            Batch::new(rows.len(), columns.into_iter().flatten().collect())
        };

        let tested = filter.columns();
        if let Err(fault) = self.decode_columns(&mut columns, tested.clone(), &rows, None)? {
            return Ok(Err(fault));
        }
        let tested = batch_of(tested.into_iter().map(|at| columns[at].clone()).collect());
        let kept = filter.select(stream, &tested)?;

        let is_worthwhile = |kept: &&Indices| kept.len() < rows.len() / 2;
        let hit = kept.as_ref().filter(is_worthwhile);
        let hit = hit.map(|kept| kept.blocks_hit(stream, BLOCK_ROWS)).transpose()?;
        let all = (0..columns.len()).collect();
        Ok(match self.decode_columns(&mut columns, all, &rows, hit.as_deref())? {
            Ok(()) => Ok(filter.gather(stream, &batch_of(columns), kept.as_ref())?),
            Err(fault) => Err(fault),
        })
    }

    /// Decodes those of `wanted` that are missing, and waits, since nothing may follow a string's
    /// view until the status is known. Pages outside the blocks that are `hit` are left out.
    fn decode_columns(
        &self,
        columns: &mut [Option<Column>],
        mut wanted: Vec<usize>,
        rows: &Range<usize>,
        hit: Option<&[u8]>,
    ) -> Result<Checked<()>> {
        wanted.retain(|&at| columns[at].is_none());
        if wanted.is_empty() {
            return Ok(Ok(()));
        }
        let mut launch = Launch::new(&self.splits.stream, &self.status);
        for at in wanted {
            let is_nested = self.groups.iter().any(|group| group.trees[at].is_some());
            let column = match self.filled_column(at, rows)? {
                Some(filled) => Ok(filled),
                None if is_nested => self.nested_column(at, rows)?,
                None => Ok(self.column(&mut launch, at, rows, hit)?),
            };
            match column {
                Ok(column) => columns[at] = Some(column),
                Err(fault) => return Ok(Err(fault)),
            }
        }
        launch.run()?;
        self.status.check(&self.splits.stream)
    }

    /// The files of one load all lack a column with a default, or none does.
    fn filled_column(&self, column: usize, rows: &Range<usize>) -> Result<Option<Column>> {
        if self.groups[0].chunks[column].is_some() || self.groups[0].trees[column].is_some() {
            return Ok(None);
        }
        let stretches = self.groups.iter().filter_map(|group| {
            let part = overlap(rows, &group.rows)?;
            let first = group.first_in_file + part.start - group.rows.start;
            Some((first..first + part.len(), &group.marked))
        });
        fill::column(
            &self.splits.stream,
            &self.format.scan.columns[column],
            &stretches.collect::<Vec<_>>(),
        )
    }

    /// Row groups are put together one by one, since their files may give a type different levels.
    fn nested_column(&self, column: usize, rows: &Range<usize>) -> Result<Checked<Column>> {
        let (stream, status, mut parts) = (&self.splits.stream, &self.status, Vec::new());
        for (group, own) in self.groups.iter().enumerate() {
            let Some(part) = overlap(rows, &own.rows) else { continue };
            let tree = own.trees[column].as_ref().unwrap_or(&Tree::Missing(DataType::Binary));
            let from = GroupRef { stream, status, group, chunks: &own.chunks };
            match nested::read(from, tree, own.within(&part))? {
                Ok(values) => parts.push(Batch::new(part.len(), vec![values])),
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(Batch::concat(stream, &parts)?.into_columns().remove(0)))
    }

    fn column(
        &self,
        launch: &mut Launch,
        column: usize,
        rows: &Range<usize>,
        hit: Option<&[u8]>,
    ) -> Result<Column> {
        let data_type = self.format.scan.columns[column].data_type;
        let nullable = |group: &Group| {
            group.chunks[column].as_ref().is_none_or(|chunk| chunk.contents.nullable)
        };
        let nullable = self.groups.iter().any(nullable);
        let out = Column::alloc(&self.splits.stream, data_type, rows.len(), nullable)?;
        let out_for =
            |part: Range<usize>| out.slice(part.start - rows.start..part.end - rows.start);

        let mut pages = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let Some(part) = overlap(rows, &group.rows) else { continue };
            let Some(chunk) = &group.chunks[column] else {
                launch.nulls(&out_for(part));
                continue;
            };
            let (wanted, all) = (group.within(&part), &chunk.contents.pages);
            let first =
                all.partition_point(|page| page.first_row + page.layout.rows <= wanted.start);
            let touched = all[first..].iter().take_while(|page| page.first_row < wanted.end);
            let is_hit = |page: &&PageInfo| {
                let part = group.in_page(page, rows).map_or(rows.clone(), |(part, _)| part);
                let blocks = (part.start - rows.start) / BLOCK_ROWS
                    ..(part.end - rows.start).div_ceil(BLOCK_ROWS);
                hit.is_none_or(|hit| hit[blocks].contains(&1))
            };
            pages.extend(touched.filter(is_hit).map(|info| PageRef { group: index, chunk, info }));
        }

        let dictionaries = &self.dictionaries[column];
        let (unpacked, heap) = launch.unpack(&pages)?;
        for from in &unpacked {
            let PageRef { group, info, .. } = from.page;
            if let Some((part, before)) = self.groups[group].in_page(info, rows) {
                let entries = dictionaries.entries[group].as_ref();
                launch.decode(from, (0, before), entries, &out_for(part));
            }
        }
        Ok(out.with_heaps(heap.iter().chain(&dictionaries.heap)))
    }

    fn partition_columns(&self, rows: &Range<usize>) -> Result<Vec<Column>> {
        let mut parts = Vec::new();
        for groups in self.groups.chunk_by(|a, b| a.position.split == b.position.split) {
            let of_split = groups[0].rows.start..groups[groups.len() - 1].rows.end;
            let Some(part) = overlap(rows, &of_split) else { continue };
            parts.push(self.splits.partition_columns(groups[0].position.split, part.len())?);
        }
        Ok(Batch::concat(&self.splits.stream, &parts)?.into_columns())
    }
}

/// The chunks of a column, each with the index of its row group.
fn chunks(groups: &[Group], column: usize) -> impl Iterator<Item = (usize, &Chunk)> {
    let groups = groups.iter().enumerate();
    groups.filter_map(move |(index, group)| Some((index, group.chunks[column].as_ref()?)))
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Option<Range<usize>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|both| !both.is_empty())
}
