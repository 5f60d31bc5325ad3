//! A stream's own supply of device memory.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::free_list::Span;
use super::pool::ALIGNMENT;

/// Spans that a stream has freed. Its later work comes after its earlier work, so it can reuse them
/// at once, with no event and no shared lock.
#[derive(Default)]
pub struct Arena {
    by_size: BTreeMap<usize, Vec<usize>>,
    bytes: usize,
}

impl Arena {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The smallest span whose size is in the range.
    pub fn take(&mut self, sizes: RangeInclusive<usize>) -> Option<Span> {
        let (&bytes, free) = self.by_size.range_mut(sizes).next()?;
        let span = Span { address: free.pop()?, bytes };
        if free.is_empty() {
            self.by_size.remove(&bytes);
        }
        self.bytes -= bytes;
        Some(span)
    }

    pub fn give(&mut self, span: Span) {
        self.by_size.entry(span.bytes).or_default().push(span.address);
        self.bytes += span.bytes;
    }

    pub fn drain(&mut self) -> Vec<Span> {
        let classes = std::mem::take(self).by_size.into_iter();
        classes
            .flat_map(|(bytes, free)| free.into_iter().map(move |address| Span { address, bytes }))
            .collect()
    }
}

/// Rounds up to one of 16 sizes for each power of two, which wastes at most a sixteenth.
pub fn size_class(bytes: usize) -> usize {
    let bytes = bytes.max(1);
    bytes.next_multiple_of((1 << bytes.ilog2() >> 4).max(ALIGNMENT))
}
