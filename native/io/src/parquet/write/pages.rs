//! Cuts chunks into pages, decides which get a dictionary, and has the device encode them all.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::ParquetFormat;

use super::leaf::{Leaf, bit_width};
use crate::parquet::kernels::{
    EncodePagesArgs, FindDistinctArgs, LeafView, PAGE_PADDING, PageList, PagePlan, PageSpan,
    PageSurvey, PlainForm, STRETCH, SurveyPagesArgs,
};

/// A page and its bounds must fit a Java array, even if compression makes it larger.
const MAX_PAGE_BYTES: i64 = 1536 << 20;
/// One warp encodes a page, so arrays get pages of fewer rows, with about so many entries.
const PAGE_ENTRIES: usize = 20_000;

// SAFETY: its fields are all `i64`.
unsafe impl Zeroable for PageSurvey {}
// SAFETY: so it has no padding either.
unsafe impl Pod for PageSurvey {}

/// Uncompressed pages. All ranges are of `bytes`.
pub struct Encoded {
    /// Ends in padding.
    pub bytes: Buffer,
    /// The first of those, which hold the bounds.
    pub head: Vec<u8>,
    /// Row group by row group.
    pub chunks: Vec<EncodedChunk>,
}

pub struct EncodedChunk {
    /// The number of values, and where they are.
    pub dictionary: Option<(usize, Range<usize>)>,
    pub pages: Vec<EncodedPage>,
}

pub struct EncodedPage {
    pub rows: usize,
    pub entries: usize,
    pub nulls: usize,
    /// The least and the greatest value, plain but without a length.
    pub bounds: [Range<usize>; 2],
    pub body: Range<usize>,
}

pub fn encode(
    stream: &Stream,
    format: &ParquetFormat,
    leaves: &[Leaf],
    groups: &[Range<usize>],
) -> Result<Encoded> {
    let views: Vec<_> = leaves.iter().map(|leaf| leaf.view).collect();
    let encoder = Encoder {
        stream,
        leaves: stream.upload(&views)?,
        dictionary_bytes: stream.filled::<i64>(groups.len() * leaves.len(), 0)?,
        dictionary_limit: format.dictionary_bytes.min(MAX_PAGE_BYTES as usize) as i64,
    };
    let chunks = whole_chunks(groups, leaves.len());
    let pages = |chunk: PageSpan| {
        let rows = PAGE_ENTRIES.div_ceil(leaves[chunk.leaf as usize].entries_in_a_row);
        cut(chunk, rows.min(format.page_rows.get()))
    };
    let mut spans: Vec<_> = chunks.flat_map(pages).collect();
    encoder.find_distinct(&spans)?;
    let mut surveys = encoder.survey(&spans)?;

    // Only now is it known which pages are far too large.
    let pieces = |survey: &PageSurvey| (survey.bytes as usize / format.page_bytes).max(1);
    if surveys.iter().any(|survey| pieces(survey) > 1) {
        let finer = |(&span, survey)| cut(span, rows_of(span).div_ceil(pieces(survey)));
        spans = spans.iter().zip(&surveys).flat_map(finer).collect();
        surveys = encoder.survey(&spans)?;
    }

    let mut output = Output::new(&surveys);
    let mut chunks = Vec::new();
    for spans in spans.chunk_by(|a, b| a.chunk == b.chunk) {
        let surveys = &surveys[output.plans.len()..][..spans.len()];
        chunks.push(output.place(&views[spans[0].leaf as usize], spans, surveys)?);
    }
    let bytes = encoder.write(&spans, &surveys, &output)?;
    let head: Vec<u8> = stream.download(&bytes.slice(range(0, output.next_bounds)))?;
    let sizes = head.as_chunks().0.iter().map(|&size| usize::from_le_bytes(size));
    for (page, size) in chunks.iter_mut().flat_map(|chunk| &mut chunk.pages).zip(sizes) {
        assert!(size <= page.body.len(), "a page outgrew its room");
        page.body.end = page.body.start + size;
    }
    Ok(Encoded { bytes, head, chunks })
}

fn whole_chunks(groups: &[Range<usize>], leaves: usize) -> impl Iterator<Item = PageSpan> {
    (0..groups.len() * leaves).map(move |chunk| {
        let rows = &groups[chunk / leaves];
        PageSpan {
            leaf: (chunk % leaves) as i32,
            chunk: chunk as i32,
            first_row: rows.start as i32,
            end_row: rows.end as i32,
            chunk_first_row: rows.start as i32,
            chunk_end_row: rows.end as i32,
        }
    })
}

fn rows_of(span: PageSpan) -> usize {
    (span.end_row - span.first_row) as usize
}

fn cut(span: PageSpan, rows: usize) -> impl Iterator<Item = PageSpan> {
    let rows = rows.min(rows_of(span));
    (span.first_row..span.end_row).step_by(rows).map(move |first_row| PageSpan {
        first_row,
        end_row: span.end_row.min(first_row.saturating_add(rows as i32)),
        ..span
    })
}

/// The layout of the one buffer: the size of each body, then all bounds, and then the pages.
struct Output {
    size: i64,
    next_bounds: i64,
    plans: Vec<PagePlan>,
}

impl Output {
    fn new(surveys: &[PageSurvey]) -> Self {
        let next_bounds = (surveys.len() * size_of::<i64>()) as i64;
        let bounds_bytes: i64 = surveys.iter().map(|it| it.least_bytes + it.greatest_bytes).sum();
        Self { size: next_bounds + bounds_bytes, next_bounds, plans: Vec::new() }
    }

    fn take(&mut self, bytes: i64) -> i64 {
        self.size += bytes;
        self.size - bytes
    }

    /// Makes room for a chunk.
    fn place(
        &mut self,
        leaf: &LeafView,
        spans: &[PageSpan],
        surveys: &[PageSurvey],
    ) -> Result<EncodedChunk> {
        let total = |part: fn(&PageSurvey) -> i64| surveys.iter().map(part).sum::<i64>();
        let (distinct, distinct_bytes) = (total(|it| it.new_values), total(|it| it.new_bytes));
        let width = bit_width((distinct - 1).max(1));
        let index_bytes = total(|it| it.values) * i64::from(width) / 8;
        let pays = distinct > 0 && distinct_bytes + index_bytes < total(|it| it.bytes);

        let dictionary = self.take(if pays { distinct_bytes } else { 0 });
        let (mut new_values, mut first_index) = (dictionary, 0);
        let length_bytes = if leaf.form == PlainForm::Binary { leaf.size.into() } else { 0 };
        let mut pages = Vec::with_capacity(spans.len());
        for (&span, survey) in spans.iter().zip(surveys) {
            let levels = [leaf.repetition_width, leaf.definition_width];
            let levels: i64 = levels.map(|width| run_bytes(survey.entries, width)).iter().sum();
            let room = levels + if pays { run_bytes(survey.values, width) } else { survey.bytes };
            let bounds_bytes = survey.least_bytes + survey.greatest_bytes;
            if room + bounds_bytes > MAX_PAGE_BYTES {
                return Err(Error::Limit(format!("a Parquet page cannot take {room} bytes")));
            }
            let (body, bounds) = (self.take(room), self.next_bounds);
            self.next_bounds += bounds_bytes;
            let index_width = if pays { width.into() } else { 0 };
            self.plans.push(PagePlan { body, bounds, new_values, first_index, index_width });
            new_values += survey.new_bytes;
            first_index += survey.new_values as i32;

            let bound = |start, bytes: i64| range(start + length_bytes.min(bytes), start + bytes);
            let greatest = bounds + survey.least_bytes;
            pages.push(EncodedPage {
                rows: rows_of(span),
                entries: survey.entries as usize,
                nulls: (survey.entries - survey.values) as usize,
                bounds: [bound(bounds, survey.least_bytes), bound(greatest, survey.greatest_bytes)],
                body: range(body, body + room),
            });
        }
        let dictionary = pays.then(|| (distinct as usize, range(dictionary, new_values)));
        Ok(EncodedChunk { dictionary, pages })
    }
}

fn range(start: i64, end: i64) -> Range<usize> {
    start as usize..end as usize
}

/// The most that levels or indices take, with the size or width before them.
fn run_bytes(count: i64, width: u8) -> i64 {
    let stretch = i64::from(STRETCH);
    if width == 0 { 0 } else { 4 + (count / stretch + 1) * (stretch / 8 * i64::from(width) + 1) }
}

struct Encoder<'a> {
    stream: &'a Stream,
    leaves: Buffer,
    dictionary_bytes: Buffer,
    dictionary_limit: i64,
}

impl Encoder<'_> {
    /// Also gives the buffer to keep until the launch.
    fn list(&self, spans: &[PageSpan]) -> Result<(PageList, Buffer)> {
        let table = self.stream.upload(spans)?;
        let list = PageList {
            leaves: self.leaves.ptr(),
            spans: table.ptr(),
            count: spans.len() as i64,
            dictionary_bytes: self.dictionary_bytes.ptr_mut(),
            dictionary_limit: self.dictionary_limit,
        };
        Ok((list, table))
    }

    fn find_distinct(&self, spans: &[PageSpan]) -> Result<()> {
        let (pages, _table) = self.list(spans)?;
        // SAFETY: the spans lie within the rows of the leaves, which outlive the encoder.
        unsafe { self.stream.launch(FindDistinctArgs { pages }) }
    }

    fn survey(&self, spans: &[PageSpan]) -> Result<Vec<PageSurvey>> {
        let (pages, _table) = self.list(spans)?;
        let surveys = self.stream.alloc::<PageSurvey>(spans.len())?;
        // SAFETY: likewise, and there is room for a survey of each.
        unsafe { self.stream.launch(SurveyPagesArgs { pages, surveys: surveys.ptr_mut() })? };
        self.stream.download(&surveys)
    }

    fn write(&self, spans: &[PageSpan], surveys: &[PageSurvey], layout: &Output) -> Result<Buffer> {
        let (pages, _table) = self.list(spans)?;
        let (surveys, plans) = (self.stream.upload(surveys)?, self.stream.upload(&layout.plans)?);
        let output = self.stream.alloc::<u8>(layout.size as usize + PAGE_PADDING as usize)?;
        // SAFETY: likewise. The layout gives each page as much as its survey says that it may take.
        unsafe {
            self.stream.launch(EncodePagesArgs {
                pages,
                surveys: surveys.ptr(),
                plans: plans.ptr(),
                output: output.ptr_mut(),
                sizes: output.ptr_mut(),
            })?;
        }
        Ok(output)
    }
}
