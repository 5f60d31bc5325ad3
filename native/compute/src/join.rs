//! Matching probe rows to build rows by key.
//!
//! The build side is grouped by key. A probe finds its row's group, and the groups' sizes then say
//! where each pair lies, so any stretch of the output can be listed on its own. With no keys there
//! is one group, which makes a nested-loop join.

use ferro_column::{Batch, Column, Indices, Stored, Table, prefix_sum};
use ferro_device::{Buffer, Result, Spillable, Stream};
use ferro_plan::DataType;

use crate::group::{Groups, SlotTable};
use crate::kernels::{CountPairsArgs, ListPairsArgs, LookUpArgs};
use crate::sort::Members;

pub struct JoinTable {
    slots: SlotTable,
    group_keys: Table,
    group_of_row: Indices,
    /// `None` if no two rows share a key. A group's number is then its row's.
    members: Option<Members>,
}

impl JoinTable {
    pub fn build(stream: &Stream, keys: &Batch) -> Result<Self> {
        let (groups, slots) = Groups::find(stream, keys)?;
        let repeats = groups.count() < keys.rows();
        let members = repeats.then(|| Members::new(stream, &groups.ids)).transpose()?;
        Ok(Self {
            slots,
            group_keys: groups.keys.table(stream)?,
            group_of_row: groups.ids,
            members,
        })
    }

    pub fn group_of_row(&self) -> &Indices {
        &self.group_of_row
    }

    /// Whether any build row has a null in its key.
    pub fn has_null_key(&self, stream: &Stream) -> Result<bool> {
        for valid in self.group_keys.batch().columns().iter().filter_map(Column::valid) {
            let valid = Column::new(DataType::Boolean, valid.clone(), None);
            if Indices::select(stream, &valid)?.len() < valid.rows() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn probe(&self, stream: &Stream, keys: &Batch) -> Result<Matches> {
        assert_eq!(keys.storages(), self.group_keys.batch().storages());
        let (rows, key_table) = (keys.rows(), keys.table(stream)?);
        let ids = stream.alloc::<i32>(rows)?;
        let found = Column::alloc(stream, DataType::Boolean, rows, false)?;
        // SAFETY: the slots hold groups of `group_keys`, which has the same storages as `keys`.
        let groups = unsafe {
            stream.launch(LookUpArgs {
                keys: key_table.view(),
                rows: rows as i32,
                table: self.slots.view(),
                group_keys: self.group_keys.view(),
                ids: ids.ptr_mut(),
                found: found.values().ptr_mut(),
            })?;
            Indices::with_nulls(ids, self.group_keys.batch().rows())
        };
        Ok(Matches { groups, found })
    }

    /// The pairs of matching rows, in the probe side's order. With `pad`, a probe row that has no
    /// match is paired with null.
    pub fn pairs(&self, stream: &Stream, matches: &Matches, pad: bool) -> Result<Pairs> {
        let groups = matches.groups.clone();
        assert_eq!(groups.source_rows(), self.group_keys.batch().rows());
        let Some(members) = &self.members else {
            let found = (!pad).then(|| Indices::select(stream, &matches.found)).transpose()?;
            let (probe, build) = match found {
                Some(found) => {
                    // SAFETY: only rows that found a group are kept.
                    let build = unsafe { groups.gather(stream, &found)?.without_nulls() };
                    (found, build)
                }
                None => (Indices::every(stream, 1, groups.len())?, groups),
            };
            return Ok(Pairs {
                next: 0,
                total: probe.len(),
                source: PairSource::Listed { probe, build },
            });
        };
        let rows = groups.len();
        let starts = stream.alloc::<i64>(rows + 1)?;
        // SAFETY: the ids are this table's groups, and there is room for `rows + 1` counts.
        unsafe {
            stream.launch(CountPairsArgs {
                ids: groups.ptr(),
                rows: rows as i32,
                members: members.view(),
                unmatched: pad.into(),
                counts: starts.ptr_mut(),
            })?;
        }
        prefix_sum(stream, &starts)?;
        let total = stream.read::<i64>(&starts, rows)? as usize;
        let source = PairSource::Counted { groups, starts, pad };
        Ok(Pairs { next: 0, total, source })
    }

    pub fn store(&self, stream: &Stream) -> Result<StoredJoinTable> {
        let mut buffers = vec![self.slots.slots.clone(), self.group_of_row.buffer().clone()];
        if let Some(members) = &self.members {
            buffers.extend([members.order.buffer().clone(), members.offsets.clone()]);
        }
        Ok(StoredJoinTable {
            base: self.slots.base,
            group_keys: Stored::new(stream, self.group_keys.batch())?,
            buffers: Spillable::new(stream, &buffers)?,
        })
    }
}

/// A join table that can be spilled, and that any thread can load.
pub struct StoredJoinTable {
    base: Option<i64>,
    group_keys: Stored,
    buffers: Spillable,
}

impl StoredJoinTable {
    pub fn key_count(&self) -> usize {
        self.group_keys.rows()
    }

    pub fn bytes(&self) -> usize {
        self.buffers.bytes() + self.group_keys.footprint()
    }

    pub fn load(&self, stream: &Stream) -> Result<JoinTable> {
        let buffers = self.buffers.load(stream, |_, _| Ok(()))?;
        // SAFETY: these are the indices that `store` was given, with the lengths they had.
        let (group_of_row, members) = unsafe {
            let ids = Indices::new(buffers[1].clone(), self.group_keys.rows());
            let members = buffers.get(2).map(|order| Members {
                order: Indices::new(order.clone(), ids.len()),
                offsets: buffers[3].clone(),
            });
            (ids, members)
        };
        let slots = SlotTable { slots: buffers[0].clone(), base: self.base };
        let group_keys = self.group_keys.load(stream)?.table(stream)?;
        Ok(JoinTable { slots, group_keys, group_of_row, members })
    }
}

/// What each probe row found.
pub struct Matches {
    /// The build group, or null.
    pub groups: Indices,
    /// Whether there is one.
    pub found: Column,
}

/// Pairs of probe and build rows, handed out in chunks.
pub struct Pairs {
    next: usize,
    total: usize,
    source: PairSource,
}

enum PairSource {
    Listed { probe: Indices, build: Indices },
    Counted { groups: Indices, starts: Buffer, pad: bool },
}

impl Pairs {
    /// Whether every probe row is in exactly one pair, and all pairs fit one chunk of `most`.
    pub fn is_one_to_one(&self, most: usize) -> bool {
        matches!(&self.source, PairSource::Listed { probe, .. }
            if probe.len() == probe.source_rows() && probe.len() <= most)
    }

    pub fn is_finished(&self) -> bool {
        self.next == self.total
    }

    /// The probe rows and the build rows of up to `most` more pairs.
    ///
    /// # Safety
    /// `table` must be the one that found the pairs, though it may have been stored meanwhile.
    pub unsafe fn next(
        &mut self,
        stream: &Stream,
        table: &JoinTable,
        most: usize,
    ) -> Result<Option<(Indices, Indices)>> {
        let chunk = self.next..self.total.min(self.next + most);
        if chunk.is_empty() {
            return Ok(None);
        }
        self.next = chunk.end;
        let (groups, starts, pad) = match &self.source {
            PairSource::Listed { probe, build } => {
                return Ok(Some((probe.slice(chunk.clone()), build.slice(chunk))));
            }
            PairSource::Counted { groups, starts, pad } => (groups, starts, *pad),
        };
        let members = table.members.as_ref().expect("pairs are counted only if keys repeat");
        let (probe, build) = (stream.alloc::<i32>(chunk.len())?, stream.alloc::<i32>(chunk.len())?);
        // SAFETY: the chunk lies within the pairs that `starts` counts. The kernel writes rows of
        // the two sides, and -1 only for a padded row.
        unsafe {
            stream.launch(ListPairsArgs {
                ids: groups.ptr(),
                rows: groups.len() as i32,
                members: members.view(),
                starts: starts.ptr(),
                first: chunk.start as i64,
                count: chunk.len() as i32,
                probe_rows: probe.ptr_mut(),
                build_rows: build.ptr_mut(),
            })?;
            let build = Indices::with_nulls(build, members.order.len());
            let build = if pad { build } else { build.without_nulls() };
            Ok(Some((Indices::new(probe, groups.len()), build)))
        }
    }
}
