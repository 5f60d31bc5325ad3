//! The pairs of a probe batch with a table. The groups' sizes say where each pair lies, so any run of
//! them can be listed on its own.

use std::ops::Range;
use std::ptr::null;

use ferro_column::{Column, Indices, prefix_sum};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, Scalar};

use super::table::{JoinTable, Matches};
use super::verdicts::Verdicts;
use crate::kernels::{CountPairsArgs, ListPairsArgs};
use crate::sort::Members;

/// Which of its partners each probe row is paired with.
#[derive(Clone)]
pub struct Stretch<'a> {
    /// Their ranks, in the order in which the row meets them.
    pub ranks: Range<usize>,
    /// Whether that order is from the last build row to the first.
    pub last_first: bool,
    /// Whether a row without any is paired with null.
    pub pads: bool,
    /// A row that has a verdict gets none.
    pub unless: Option<&'a Verdicts>,
}

impl Stretch<'_> {
    pub fn all(last_first: bool, pads: bool) -> Self {
        Self { ranks: 0..usize::MAX, last_first, pads, unless: None }
    }
}

/// Pairs of probe and build rows, in the probe side's order.
pub struct Pairs {
    total: usize,
    source: Source,
}

enum Source {
    Listed {
        probe: Indices,
        build: Indices,
    },
    Counted {
        groups: Indices,
        own: Option<Members>,
        starts: Buffer,
        skip: i32,
        last_first: bool,
        pads: bool,
    },
}

impl Pairs {
    pub fn find(
        stream: &Stream,
        table: &JoinTable,
        matches: &Matches,
        Stretch { ranks, last_first, pads, unless }: Stretch,
    ) -> Result<Self> {
        let (groups, own) = (matches.groups.clone(), matches.own_members.clone());
        assert!(match &own {
            Some(own) => own.order.len() == table.group_of_row().len(),
            None => groups.source_rows() == table.key_count(),
        });
        assert!(unless.is_none_or(|verdicts| verdicts.rows() == groups.len()));
        if table.members.is_none() && own.is_none() && unless.is_none() && ranks.contains(&0) {
            return Self::with_distinct_keys(stream, matches, pads);
        }
        let rows = groups.len();
        let starts = stream.alloc::<i64>(rows + 1)?;
        let [skip, end] = [ranks.start, ranks.end].map(|rank| rank.min(i32::MAX as usize) as i32);
        // SAFETY: the ids are groups of these members, and there is room for `rows + 1` counts.
        unsafe {
            stream.launch(CountPairsArgs {
                ids: groups.ptr(),
                rows: rows as i32,
                members: table.members_view(own.as_ref()),
                skip,
                end,
                unmatched: pads.into(),
                verdicts: unless.map_or(null(), Verdicts::ptr),
                counts: starts.ptr_mut(),
            })?;
        }
        prefix_sum(stream, &starts)?;
        let total = stream.read::<i64>(&starts, rows)? as usize;
        Ok(Self { total, source: Source::Counted { groups, own, starts, skip, last_first, pads } })
    }

    /// Whether more than so many of a table's rows share a key.
    pub fn has_key_with_over(stream: &Stream, table: &JoinTable, rows: usize) -> Result<bool> {
        let groups = Indices::every(stream, 1, table.key_count())?;
        let found = Column::repeat(stream, DataType::Boolean, &Scalar::Int(1), groups.len())?;
        let beyond = Stretch { ranks: rows..rows + 1, ..Stretch::all(false, false) };
        let all = Matches { groups, found, own_members: None };
        Ok(table.members.is_some() && Self::find(stream, table, &all, beyond)?.total > 0)
    }

    fn with_distinct_keys(stream: &Stream, matches: &Matches, pads: bool) -> Result<Self> {
        let (probe, build) = if pads {
            (Indices::every(stream, 1, matches.groups.len())?, matches.groups.clone())
        } else {
            let found = Indices::select(stream, &matches.found)?;
            // SAFETY: only rows that found a group are kept.
            let build = unsafe { matches.groups.gather(stream, &found)?.without_nulls() };
            (found, build)
        };
        Ok(Self { total: probe.len(), source: Source::Listed { probe, build } })
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// Whether every probe row is known to be in exactly one pair.
    pub fn is_one_to_one(&self) -> bool {
        matches!(&self.source, Source::Listed { probe, .. } if probe.len() == probe.source_rows())
    }

    /// The first place at or after `pair` that lies between two probe rows' pairs.
    pub fn next_boundary(&self, stream: &Stream, pair: usize) -> Result<usize> {
        let Source::Counted { groups, starts, .. } = &self.source else { return Ok(pair) };
        let start = |row| stream.read::<i64>(starts, row).map(|start| start as usize);
        let (mut low, mut high) = (0, groups.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if start(middle)? < pair { (middle + 1, high) } else { (low, middle) };
        }
        start(low)
    }

    /// The probe rows and the build rows of a run of pairs, which is not empty.
    ///
    /// # Safety
    /// `table` must be the one that found the pairs, though it may have been stored meanwhile.
    pub unsafe fn list(
        &self,
        stream: &Stream,
        table: &JoinTable,
        run: Range<usize>,
    ) -> Result<(Indices, Indices)> {
        assert!(!run.is_empty() && run.end <= self.total);
        let (groups, own, starts, &skip, &last_first, &pads) = match &self.source {
            Source::Listed { probe, build } => {
                return Ok((probe.slice(run.clone()), build.slice(run)));
            }
            Source::Counted { groups, own, starts, skip, last_first, pads } => {
                (groups, own, starts, skip, last_first, pads)
            }
        };
        let (probe, build) = (stream.alloc::<i32>(run.len())?, stream.alloc::<i32>(run.len())?);
        // SAFETY: the run lies within the pairs that `starts` counts. The kernel writes rows of the
        // two sides, and -1 only for a padded row.
        unsafe {
            stream.launch(ListPairsArgs {
                ids: groups.ptr(),
                rows: groups.len() as i32,
                members: table.members_view(own.as_ref()),
                skip,
                last_first,
                starts: starts.ptr(),
                first: run.start as i64,
                count: run.len() as i32,
                probe_rows: probe.ptr_mut(),
                build_rows: build.ptr_mut(),
            })?;
            let build = Indices::with_nulls(build, table.group_of_row().len());
            let build = if pads { build } else { build.without_nulls() };
            Ok((Indices::new(probe, groups.len()), build))
        }
    }
}
