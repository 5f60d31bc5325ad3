//! Which rows of a row group a scan's filters may want: by statistics, bloom filters and page indexes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ferro_plan::{ParquetScan, Predicate, Scalar};

use super::binding::Binding;
use super::footer::{ChunkInfo, Footer, RowGroup, Statistics};
use super::page_index::{self, Offsets, Pages};
use super::{bloom, statistics};
use crate::fetch::OpenFile;
use crate::refusal::Readable;
use crate::scan::{Summary, may_hold};

/// So few bytes are sooner read than looked up.
const LEAST_INDEXED_BYTES: usize = 128 << 10;

/// What to read of a row group.
pub struct Selection {
    pub rows: Range<usize>,
    /// One for each binding.
    pub pages: Vec<Option<Pages>>,
}

pub struct Skipping<'a> {
    pub scan: &'a ParquetScan,
    pub file: &'a OpenFile,
    pub footer: &'a Footer,
    pub group: &'a RowGroup,
    pub bindings: &'a [Option<Binding>],
    /// Whether a column without a binding is null throughout.
    pub is_null: &'a dyn Fn(usize) -> bool,
}

impl Skipping<'_> {
    pub fn select(&self) -> Readable<Option<Selection>> {
        if !self.may_match(|_| None) {
            return Ok(None);
        }
        if self.chunks().flatten().map(|chunk| chunk.stored_bytes).sum::<usize>()
            < LEAST_INDEXED_BYTES
        {
            return Ok(Some(self.all()));
        }
        if self.scan.uses_bloom_filters && !self.passes_bloom_filters()? {
            return Ok(None);
        }
        if self.scan.uses_page_indexes { self.by_pages() } else { Ok(Some(self.all())) }
    }

    fn all(&self) -> Selection {
        let pages = self.chunks().map(|chunk| Some(Pages::all(chunk?, self.group.rows)));
        Selection { rows: 0..self.group.rows, pages: pages.collect() }
    }

    fn chunks(&self) -> impl Iterator<Item = Option<&ChunkInfo>> {
        (0..self.bindings.len()).map(|column| self.chunk(column))
    }

    fn chunk(&self, column: usize) -> Option<&ChunkInfo> {
        self.bindings[column].map(|binding| &self.group.chunks[binding.leaf])
    }

    /// `of_page` may give a column closer statistics than its chunk's, with their number of rows.
    fn may_match<'s>(&'s self, of_page: impl Fn(usize) -> Option<(&'s Statistics, usize)>) -> bool {
        let summary = |column: usize| match &self.bindings[column] {
            Some(Binding { leaf, conversion }) => {
                let whole = (&self.group.chunks[*leaf].statistics, self.group.rows);
                let (known, rows) = of_page(column).unwrap_or(whole);
                let (is_ordered, leaf) =
                    (self.footer.type_ordered[*leaf], &self.footer.schema.leaves[*leaf]);
                statistics::summary(known, rows, leaf, is_ordered, conversion)
            }
            None if (self.is_null)(column) => Summary::ALL_NULL,
            None => Summary::UNKNOWN,
        };
        self.scan.filters.iter().all(|filter| may_hold(filter, &summary))
    }

    fn passes_bloom_filters(&self) -> Readable<bool> {
        let hash = |column: usize, value: Option<&Scalar>| {
            let Binding { leaf, conversion } = self.bindings[column].as_ref()?;
            self.group.chunks[*leaf].bloom_filter?;
            bloom::hash(value?, &self.footer.schema.leaves[*leaf], conversion)
        };
        let mut sought = BTreeMap::<usize, Vec<u64>>::new();
        for (column, value) in self.scan.filters.iter().flat_map(comparisons) {
            hash(column, value).inspect(|&hash| sought.entry(column).or_default().push(hash));
        }
        let mut absent = BTreeSet::new();
        for (column, hashes) in sought {
            let offset = self.chunk(column).and_then(|chunk| chunk.bloom_filter);
            let found = bloom::may_have(self.file, offset.expect("it has hashes"), &hashes)?;
            absent
                .extend(hashes.into_iter().zip(found).filter(|it| !it.1).map(|it| (column, it.0)));
        }
        let may_have = |column, value: Option<&Scalar>| {
            hash(column, value).is_none_or(|hash| !absent.contains(&(column, hash)))
        };
        Ok(self.scan.filters.iter().all(|filter| holds_if(filter, &may_have)))
    }

    /// From the first row that may match to the last.
    fn by_pages(&self) -> Readable<Option<Selection>> {
        let compared = self.scan.filters.iter().flat_map(comparisons).map(|(column, _)| column);
        let indexed: BTreeMap<_, _> =
            compared.filter_map(|it| Some((it, self.chunk(it)?.column_index.clone()?))).collect();
        let places: Option<Vec<_>> =
            self.chunks().flatten().map(|it| it.offset_index.clone()).collect();
        let Some(places) = places.filter(|_| !indexed.is_empty()) else {
            return Ok(Some(self.all()));
        };

        let mut stored = page_index::read(self.file, &places)?.into_iter();
        let mut parse =
            |chunk| Offsets::parse(&stored.next().unwrap_or_default(), chunk, self.group.rows);
        let offsets = self.chunks().map(|chunk| chunk.map(&mut parse).transpose());
        let offsets = offsets.collect::<Readable<Vec<_>>>()?;
        let stored = page_index::read(self.file, &indexed.values().cloned().collect::<Vec<_>>())?;
        let mut known = BTreeMap::new();
        for (&column, bytes) in indexed.keys().zip(stored) {
            let offsets = offsets[column].as_ref().expect("an indexed column has a chunk");
            known.insert(column, (offsets, offsets.statistics(&bytes)?));
        }

        // Between two edges, no column that is compared has a new page.
        let edges: BTreeSet<_> =
            known.values().flat_map(|(offsets, _)| offsets.first_rows()).collect();
        let edges = Vec::from_iter(edges);
        let mut matching = edges.windows(2).filter(|between| {
            self.may_match(|column| {
                let (offsets, statistics) = known.get(&column)?;
                let page = offsets.page_of(between[0]);
                Some((&statistics[page], offsets.rows_in(page)))
            })
        });
        let Some(first) = matching.next() else { return Ok(None) };
        let rows = first[0]..matching.next_back().unwrap_or(first)[1];
        let pages =
            self.chunks().zip(&offsets).map(|(chunk, it)| Some(it.as_ref()?.pages(chunk?, &rows)));
        Ok(Some(Selection { pages: pages.collect(), rows }))
    }
}

/// The column of each comparison with constants, and its one value if it is an equality.
fn comparisons(predicate: &Predicate) -> Vec<(usize, Option<&Scalar>)> {
    match predicate {
        Predicate::Between { column, min, max } => {
            vec![(*column, min.as_ref().filter(|_| min == max))]
        }
        Predicate::And(parts) | Predicate::Or(parts) => {
            parts.iter().flat_map(comparisons).collect()
        }
        Predicate::IsNull(_) | Predicate::IsNotNull(_) | Predicate::Among { .. } => Vec::new(),
    }
}

/// Whether a predicate may hold, by what `test` says of its [`comparisons`].
fn holds_if(predicate: &Predicate, test: &impl Fn(usize, Option<&Scalar>) -> bool) -> bool {
    match predicate {
        Predicate::And(parts) => parts.iter().all(|part| holds_if(part, test)),
        Predicate::Or(parts) => parts.iter().any(|part| holds_if(part, test)),
        leaf => comparisons(leaf).into_iter().all(|(column, value)| test(column, value)),
    }
}
