//! Where a chunk's pages are, and what each holds: the `OffsetIndex` and the `ColumnIndex`.

use std::ops::Range;

use super::footer::{ChunkInfo, Statistics};
use super::thrift::{Input, Value, required};
use crate::fetch::OpenFile;
use crate::refusal::{Readable, damaged_unless, unsupported};

const DAMAGE: &str = "a page index does not match its chunk";
const MAX_BYTES: u64 = 32 << 20;

/// The part of a chunk to read.
#[derive(Clone)]
pub struct Pages {
    /// Empty if it has none, or if that is the start of `bytes`.
    pub dictionary: Range<u64>,
    pub bytes: Range<u64>,
    pub rows: Range<usize>,
}

impl Pages {
    pub fn all(chunk: &ChunkInfo, rows: usize) -> Self {
        Self { dictionary: 0..0, bytes: chunk.bytes(), rows: 0..rows }
    }
}

/// The first row and the first byte of each data page, and then the ends of both.
pub struct Offsets(Vec<(usize, u64)>);

impl Offsets {
    pub fn parse(bytes: &[u8], chunk: &ChunkInfo, rows: usize) -> Readable<Self> {
        let mut starts = Vec::new();
        let mut add = |page: Value| {
            let (mut offset, mut first_row) = (None, None);
            page.fields(|id, value| match id {
                1 => value.integer().map(|it| offset = Some(it)),
                3 => value.integer().map(|it| first_row = Some(it)),
                _ => value.skip(),
            })?;
            starts.push((required(first_row)?, required(offset)?));
            Ok(())
        };
        Input(bytes)
            .root()
            .fields(|id, it| if id == 1 { it.items(&mut add) } else { it.skip() })?;
        starts.push((rows, chunk.bytes().end));
        let ascends = starts.is_sorted_by(|a, b| a.0 <= b.0 && a.1 < b.1);
        damaged_unless(ascends && starts[0].0 == 0 && starts[0].1 >= chunk.start, DAMAGE)?;
        Ok(Self(starts))
    }

    pub fn first_rows(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|start| start.0)
    }

    pub fn page_of(&self, row: usize) -> usize {
        self.0.partition_point(|start| start.0 <= row) - 1
    }

    pub fn rows_in(&self, page: usize) -> usize {
        self.0[page + 1].0 - self.0[page].0
    }

    /// The pages that hold some rows.
    pub fn pages(&self, chunk: &ChunkInfo, rows: &Range<usize>) -> Pages {
        let (first, end) =
            (self.0[self.page_of(rows.start)], self.0[self.page_of(rows.end - 1) + 1]);
        let (dictionary, start) = match first == self.0[0] {
            true => (0..0, chunk.start),
            false => (chunk.start..self.0[0].1, first.1),
        };
        Pages { dictionary, bytes: start..end.1, rows: first.0..end.0 }
    }

    /// Each page's, from the chunk's `ColumnIndex`.
    pub fn statistics(&self, bytes: &[u8]) -> Readable<Vec<Statistics>> {
        let (mut all_null, mut bounds, mut nulls) = (vec![], [vec![], vec![]], vec![]);
        Input(bytes).root().fields(|id, list| match id {
            // In a list, true is 1, and false is 0 or 2.
            1 => list.items(|it| it.integer::<i8>().map(|flag| all_null.push(flag == 1))),
            2 | 3 => list.items(|it| it.bytes().map(|bound| bounds[id as usize - 2].push(bound))),
            5 => list.items(|it| it.integer::<i64>().map(|count| nulls.push(count))),
            _ => list.skip(),
        })?;
        let pages = self.0.len() - 1;
        damaged_unless([all_null.len(), bounds[0].len(), bounds[1].len()] == [pages; 3], DAMAGE)?;
        let statistics = |page: usize| Statistics {
            nulls: if all_null[page] {
                Some(self.rows_in(page) as i64)
            } else {
                nulls.get(page).copied()
            },
            bounds: bounds.each_ref().map(|all| (!all_null[page]).then(|| all[page].into())),
            signed_bounds: Default::default(),
        };
        Ok((0..pages).map(statistics).collect())
    }
}

/// Some indexes of one kind and one row group, which lie close together, in one read.
pub fn read(file: &OpenFile, ranges: &[Range<u64>]) -> Readable<Vec<Vec<u8>>> {
    let start = ranges.iter().map(|range| range.start).min().unwrap_or(0);
    let end = ranges.iter().map(|range| range.end).max().unwrap_or(0);
    if end - start > MAX_BYTES {
        return unsupported(format!(
            "a row group's page indexes span over {} MiB",
            MAX_BYTES >> 20
        ));
    }
    let mut all = vec![0; (end - start) as usize];
    file.read_exact_at(&mut all, start)?;
    let own = |range: &Range<u64>| {
        all[(range.start - start) as usize..(range.end - start) as usize].to_vec()
    };
    Ok(ranges.iter().map(own).collect())
}
