//! Decodes the levels and values that some rows have in each leaf of a tree.

use std::collections::HashMap;
use std::ops::Range;

use ferro_column::{Column, Indices};
use ferro_device::{Buffer, Result};
use ferro_plan::DataType;

use super::group::GroupRef;
use super::tree::Tree;
use crate::parquet::chunk::{Chunk, PageInfo};
use crate::parquet::kernels::{Fault, MarkElements, Scope};
use crate::parquet::launch::{Launch, PageRef};
use crate::parquet::status::Checked;

pub const ROWS: Scope = Scope { repetition: 0, definition: 0 };

/// What an entry takes besides its value: levels, validity, marks and indices.
const ENTRY_BYTES: usize = 8;

/// By chunk.
pub type Leaves = HashMap<usize, Entries>;

pub struct Entries {
    /// `None` if only the levels are wanted.
    pub values: Option<Column>,
    pub definitions: Buffer,
    /// `None` outside all arrays and maps, where each entry is a row.
    repetitions: Option<Buffer>,
}

/// The pages of a chunk that hold some rows.
struct Stretch<'a> {
    position: usize,
    chunk: &'a Chunk,
    pages: &'a [PageInfo],
    data_type: Option<DataType>,
}

pub fn decode(from: GroupRef, tree: &Tree, rows: &Range<usize>) -> Result<Checked<Leaves>> {
    let stretch = |(position, data_type): (usize, _)| {
        let chunk = from.chunks[position].as_ref().expect("the leaves of a tree are read");
        Stretch { position, chunk, pages: pages_with(chunk, rows), data_type }
    };
    let stretches: Vec<_> = tree.chunks().into_iter().map(stretch).collect();
    let bytes =
        |it: &Stretch| it.entries() * (ENTRY_BYTES + it.data_type.map_or(0, DataType::width));
    if stretches.iter().map(bytes).sum::<usize>() > from.stream.device().step_bytes() {
        return Ok(Err((from.group, Fault::TooLarge)));
    }

    // Values need the validity that levels give, and their dictionaries.
    let mut launches = [(); 2].map(|()| Launch::new(from.stream, from.status));
    let decoded = stretches.iter().map(|stretch| stretch.decode(from, &mut launches));
    let decoded = decoded.collect::<Result<Vec<_>>>()?;
    launches.into_iter().try_for_each(Launch::run)?;
    if let Err(fault) = from.status.check(from.stream)? {
        return Ok(Err(fault));
    }

    let mut leaves = Leaves::new();
    for (stretch, entries) in stretches.iter().zip(decoded) {
        let before = stretch.pages[0].first_row;
        let is_whole = rows.len() == stretch.chunk.contents.rows;
        let rows = rows.start - before..rows.end - before;
        leaves.insert(stretch.position, if is_whole { entries } else { entries.of(from, rows)? });
    }
    Ok(Ok(leaves))
}

/// From the page in which the first row begins, to the last in which the last row may end.
fn pages_with<'a>(chunk: &'a Chunk, rows: &Range<usize>) -> &'a [PageInfo] {
    let pages = &chunk.contents.pages;
    let may_span_pages = chunk.contents.levels.repetition > 0;
    let end = rows.end + usize::from(may_span_pages);
    let before = |row| pages.partition_point(|page| page.first_row < row);
    &pages[before(rows.start + 1) - 1..before(end)]
}

impl Stretch<'_> {
    fn entries(&self) -> usize {
        self.pages.iter().map(|page| page.layout.rows).sum()
    }

    fn decode(&self, from: GroupRef, [first, second]: &mut [Launch; 2]) -> Result<Entries> {
        let (stream, count, contents) = (from.stream, self.entries(), &self.chunk.contents);
        let is_repeated = contents.levels.repetition > 0;
        let mut entries = Entries {
            values: self.data_type.map(|of| Column::alloc(stream, of, count, true)).transpose()?,
            definitions: stream.alloc::<u8>(count)?,
            repetitions: is_repeated.then(|| stream.alloc::<u8>(count)).transpose()?,
        };
        let page_ref = |info| PageRef { group: from.group, chunk: self.chunk, info };
        let pages: Vec<_> = self.pages.iter().map(page_ref).collect();
        let places = self.pages.iter().scan(0, |end, page| {
            *end += page.layout.rows;
            Some(*end - page.layout.rows..*end)
        });
        let parts: Vec<_> = places.map(|place| entries.slice(place)).collect();
        for (&page, to) in pages.iter().zip(&parts) {
            let valid = to.values.as_ref().and_then(Column::valid);
            first.levels(page, to.repetitions.as_ref(), &to.definitions, valid);
        }
        let Some(values) = entries.values.take() else { return Ok(entries) };

        let stored = contents.dictionary.as_ref().map(|dictionary| page_ref(&dictionary.page));
        let (stored, dictionary_heap) = first.unpack(stored.as_slice())?;
        let dictionary = stored.first().map(|page| first.dictionary(page, values.data_type()));
        let dictionary = dictionary.transpose()?;
        let (unpacked, heap) = second.unpack(&pages)?;
        for (page, to) in unpacked.iter().zip(parts.iter().flat_map(|part| &part.values)) {
            second.decode(page, (0, 0), dictionary.as_ref(), to);
        }
        let values = values.with_heaps(heap.iter().chain(&dictionary_heap));
        Ok(Entries { values: Some(values), ..entries })
    }
}

impl Entries {
    fn slice(&self, entries: Range<usize>) -> Self {
        Self {
            values: self.values.as_ref().map(|values| values.slice(entries.clone())),
            repetitions: self.repetitions.as_ref().map(|levels| levels.slice(entries.clone())),
            definitions: self.definitions.slice(entries),
        }
    }

    /// The entries of some of the rows that begin among these.
    fn of(&self, from: GroupRef, rows: Range<usize>) -> Result<Self> {
        let Some(starts) = self.starts(from, ROWS)? else { return Ok(self.slice(rows)) };
        let start_of = |row| match row < starts.len() {
            true => from.stream.read::<i32>(starts.buffer(), row).map(|entry| entry as usize),
            false => Ok(self.definitions.len()),
        };
        Ok(self.slice(start_of(rows.start)?..start_of(rows.end)?))
    }

    /// The entries that begin the elements of a scope, or `None` if nothing repeats. Waits.
    pub fn starts(&self, from: GroupRef, scope: Scope) -> Result<Option<Indices>> {
        let Some(repetitions) = &self.repetitions else { return Ok(None) };
        let marks = Column::alloc(from.stream, DataType::Boolean, repetitions.len(), false)?;
        // SAFETY: there are two levels and a mark for each entry.
        unsafe {
            from.stream.launch(MarkElements {
                repetitions: repetitions.ptr(),
                definitions: self.definitions.ptr(),
                marks: marks.values().ptr_mut(),
                count: repetitions.len() as i64,
                scope,
                group: from.group as i32,
                status: from.status.ptr(),
            })?;
        }
        Indices::select(from.stream, &marks).map(Some)
    }
}
