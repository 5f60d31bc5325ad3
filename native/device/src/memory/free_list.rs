//! Best-fit bookkeeping of free address ranges.

use std::collections::{BTreeMap, BTreeSet};

/// A small span that lives long must not stand between large ones. So small ones gather at low
/// addresses, and large ones take the range that fits best.
const LARGE_BYTES: usize = 256 << 10;
const LOWEST_RANGES_TRIED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub address: usize,
    pub bytes: usize,
}

impl Span {
    fn end(self) -> usize {
        self.address + self.bytes
    }
}

/// The free parts of some regions. Neighbours coalesce, but never across a region's edge, since a
/// copy must stay within one CUDA allocation.
#[derive(Default)]
pub struct FreeList {
    regions: BTreeMap<usize, usize>,
    by_address: BTreeMap<usize, usize>,
    by_size: BTreeSet<(usize, usize)>,
}

impl FreeList {
    pub fn add_region(&mut self, region: Span) {
        self.regions.insert(region.address, region.bytes);
        self.insert(region);
    }

    pub fn take(&mut self, bytes: usize) -> Option<Span> {
        let tried = if bytes < LARGE_BYTES { LOWEST_RANGES_TRIED } else { 0 };
        let lowest = self.by_address.iter().take(tried).find(|&(_, &size)| size >= bytes);
        let best = || self.by_size.range((bytes, 0)..).next().copied();
        let (size, address) = lowest.map(|(&address, &size)| (size, address)).or_else(best)?;
        self.remove(Span { address, bytes: size });
        if size > bytes {
            self.insert(Span { address: address + bytes, bytes: size - bytes });
        }
        Some(Span { address, bytes })
    }

    pub fn give(&mut self, mut span: Span) {
        if !self.regions.contains_key(&span.end())
            && let Some(&bytes) = self.by_address.get(&span.end())
        {
            self.remove(Span { address: span.end(), bytes });
            span.bytes += bytes;
        }
        if !self.regions.contains_key(&span.address)
            && let Some((&address, &bytes)) = self.by_address.range(..span.address).next_back()
            && address + bytes == span.address
        {
            self.remove(Span { address, bytes });
            span = Span { address, bytes: bytes + span.bytes };
        }
        self.insert(span);
    }

    /// Removes and returns the regions that are wholly free.
    pub fn take_idle_regions(&mut self) -> Vec<Span> {
        let regions = self.regions.iter().map(|(&address, &bytes)| Span { address, bytes });
        let idle: Vec<_> = regions
            .filter(|span| self.by_address.get(&span.address) == Some(&span.bytes))
            .collect();
        for &region in &idle {
            self.regions.remove(&region.address);
            self.remove(region);
        }
        idle
    }

    fn insert(&mut self, span: Span) {
        self.by_address.insert(span.address, span.bytes);
        self.by_size.insert((span.bytes, span.address));
    }

    fn remove(&mut self, span: Span) {
        self.by_address.remove(&span.address);
        self.by_size.remove(&(span.bytes, span.address));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_coalesce_within_a_region_only() {
        let mut list = FreeList::default();
        list.add_region(Span { address: 0, bytes: 30 });
        list.add_region(Span { address: 30, bytes: 30 });
        let spans: Vec<_> = (0..6).map(|_| list.take(10).unwrap()).collect();
        assert_eq!(list.take(1), None);
        for i in [4, 0, 2, 3, 1, 5] {
            list.give(spans[i]);
        }
        assert_eq!(list.take(31), None);
        assert_eq!(list.take_idle_regions().len(), 2);
    }
}
