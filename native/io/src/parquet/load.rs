//! Row groups on the device, and their decoding into batches.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ferro_column::{Batch, Column};
use ferro_device::{Buffer, Result, Stream};

use super::ahead::{Position, Task};
use super::chunk::Chunk;
use super::kernels::{FAULT_KINDS, Fault};
use super::launch::{Launch, PageRef};
use super::split::Size;

/// The status starts out with this in each byte, above any fault.
const NO_FAULT: u8 = 0x7f;
/// How many batches' worth of bytes a load keeps from its first decoding.
const KEPT_BATCHES: usize = 4;

pub struct Group {
    pub position: Position,
    /// Counted from the start of the load.
    pub rows: Range<usize>,
    /// One for each of the scan's columns. `None` if the file lacks it.
    pub chunks: Vec<Option<Chunk>>,
}

/// Row groups that make one batch together, or one row group that makes several.
pub struct Load {
    stream: Stream,
    task: Arc<Task>,
    pub groups: Vec<Group>,
    /// One for each of the scan's columns.
    dictionaries: Vec<Dictionaries>,
    status: Buffer,
    batch_rows: usize,
    decoded: VecDeque<Batch>,
    undecoded: Range<usize>,
}

struct Dictionaries {
    /// One for each row group.
    entries: Vec<Option<Column>>,
    heap: Option<Buffer>,
}

impl Load {
    pub fn new(stream: &Stream, task: &Arc<Task>, groups: Vec<Group>, size: Size) -> Result<Self> {
        let status = stream.filled::<i32>(1, NO_FAULT)?;
        let mut launch = Launch::new(stream, &status);
        let mut dictionaries = Vec::new();
        for (column, field) in task.scan.columns.iter().enumerate() {
            let with_dictionary = || {
                chunks(&groups, column).filter_map(|(group, chunk)| {
                    let dictionary = chunk.contents.dictionary.as_ref()?;
                    Some((PageRef { group, chunk, info: &dictionary.page }, &dictionary.pieces))
                })
            };
            let pages: Vec<_> = with_dictionary().map(|(page, _)| page).collect();
            let (unpacked, heap) = launch.unpack(&pages)?;
            let mut entries = vec![None; groups.len()];
            for (from, (page, pieces)) in unpacked.iter().zip(with_dictionary()) {
                let to = Column::alloc(stream, field.data_type, page.info.layout.rows, false)?;
                for (offset, rows) in pieces {
                    launch.decode(from, (*offset, 0), None, &to.slice(rows.clone()));
                }
                entries[page.group] = Some(to);
            }
            dictionaries.push(Dictionaries { entries, heap });
        }
        launch.run()?;

        let device = stream.device();
        let batches = size.rows.div_ceil(device.batch_rows());
        let batches = batches.max(size.decoded.div_ceil(device.batch_bytes()));
        Ok(Self {
            stream: stream.clone(),
            task: Arc::clone(task),
            groups,
            dictionaries,
            status,
            batch_rows: size.rows.div_ceil(batches),
            decoded: VecDeque::new(),
            undecoded: 0..size.rows,
        })
    }

    /// Decodes every page and waits, to find the first row group with a fault. Spark can take over
    /// only at the start of a row group, so no row may be given out before this. Batches beyond the
    /// first few are dropped, to be decoded again in their turn.
    pub fn verify(&mut self) -> Result<Option<(&Group, Fault)>> {
        if self.groups.iter().all(|group| group.chunks.iter().all(Option::is_none)) {
            return Ok(None);
        }
        let mut room = KEPT_BATCHES * self.stream.device().batch_bytes();
        for start in self.undecoded.clone().step_by(self.batch_rows) {
            let batch = self.decode(start)?;
            if room > 0 {
                let heaps = batch.columns().iter().flat_map(Column::heaps).map(Buffer::len);
                room = room.saturating_sub(batch.bytes() + heaps.sum::<usize>());
                self.undecoded.start += batch.rows();
                self.decoded.push_back(batch);
            }
        }
        let status: i32 = self.stream.read(&self.status, 0)?;
        if self.undecoded.is_empty() {
            self.dictionaries.clear();
            self.groups.iter_mut().for_each(|group| group.chunks.clear());
        }
        let faults = [Fault::BadSnappy, Fault::BadEncoding, Fault::OutOfBounds];
        let group = self.groups.get((status / FAULT_KINDS) as usize);
        Ok(group.map(|group| (group, faults[(status % FAULT_KINDS) as usize])))
    }

    pub fn next(&mut self) -> Result<Option<Batch>> {
        if !self.decoded.is_empty() || self.undecoded.is_empty() {
            return Ok(self.decoded.pop_front());
        }
        let batch = self.decode(self.undecoded.start)?;
        self.undecoded.start += batch.rows();
        Ok(Some(batch))
    }

    /// The batch that starts at a row. Nothing may follow its views until the status is known.
    fn decode(&self, start: usize) -> Result<Batch> {
        let rows = start..self.undecoded.end.min(start + self.batch_rows);
        let mut launch = Launch::new(&self.stream, &self.status);
        let columns = (0..self.dictionaries.len()).map(|at| self.column(&mut launch, at, &rows));
        let batch = Batch::new(rows.len(), columns.collect::<Result<_>>()?);
        launch.run()?;
        Ok(batch.with_columns(self.partition_columns(&rows)?))
    }

    fn column(&self, launch: &mut Launch, column: usize, rows: &Range<usize>) -> Result<Column> {
        let data_type = self.task.scan.columns[column].data_type;
        let nullable = |group: &Group| {
            group.chunks[column].as_ref().is_none_or(|chunk| chunk.contents.nullable)
        };
        let nullable = self.groups.iter().any(nullable);
        let out = Column::alloc(&self.stream, data_type, rows.len(), nullable)?;
        let out_for =
            |part: Range<usize>| out.slice(part.start - rows.start..part.end - rows.start);

        let mut pages = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let Some(part) = overlap(rows, &group.rows) else { continue };
            let Some(chunk) = &group.chunks[column] else {
                launch.nulls(&out_for(part));
                continue;
            };
            let wanted = part.start - group.rows.start..part.end - group.rows.start;
            let all = &chunk.contents.pages;
            let first =
                all.partition_point(|page| page.first_row + page.layout.rows <= wanted.start);
            let touched = all[first..].iter().take_while(|page| page.first_row < wanted.end);
            pages.extend(touched.map(|info| PageRef { group: index, chunk, info }));
        }

        let dictionaries = &self.dictionaries[column];
        let (unpacked, heap) = launch.unpack(&pages)?;
        for from in &unpacked {
            let PageRef { group, info, .. } = from.page;
            let start = self.groups[group].rows.start + info.first_row;
            if let Some(part) = overlap(rows, &(start..start + info.layout.rows)) {
                let entries = dictionaries.entries[group].as_ref();
                launch.decode(from, (0, part.start - start), entries, &out_for(part));
            }
        }
        Ok(out.with_heaps(heap.iter().chain(&dictionaries.heap)))
    }

    fn partition_columns(&self, rows: &Range<usize>) -> Result<Vec<Column>> {
        let types = &self.task.scan.partition_types;
        let mut parts = Vec::new();
        for groups in self.groups.chunk_by(|a, b| a.position.split == b.position.split) {
            let of_split = groups[0].rows.start..groups[groups.len() - 1].rows.end;
            let Some(part) = overlap(rows, &of_split) else { continue };
            let values = &self.task.splits[groups[0].position.split].partition_values;
            let repeat =
                |(&data_type, value)| Column::repeat(&self.stream, data_type, value, part.len());
            let columns = types.iter().zip(values).map(repeat).collect::<Result<_>>()?;
            parts.push(Batch::new(part.len(), columns));
        }
        Ok(Batch::concat(&self.stream, &parts)?.into_columns())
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
