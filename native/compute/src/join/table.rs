//! The build side of a join, grouped by key. With no keys there is one group, which makes a
//! nested-loop join.

use std::ptr::null;
use std::sync::{Arc, OnceLock};

use ferro_column::{Batch, Column, Indices, Stored, Table};
use ferro_device::{Result, Spillable, Stream};
use ferro_plan::DataType;

use crate::group::{Groups, SlotTable};
use crate::kernels::{LookUpArgs, MembersView};
use crate::sort::Members;

/// More keys than this would take too long to bring to the host and sort.
const MOST_LISTED_KEYS: usize = 1 << 16;

pub struct JoinTable {
    slots: SlotTable,
    group_keys: Table,
    group_of_row: Indices,
    /// `None` if no two rows share a key. A group's number is then its row's.
    pub(super) members: Option<Members>,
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
        Ok(Matches { groups, found, own_members: None })
    }

    pub(super) fn key_count(&self) -> usize {
        self.group_keys.batch().rows()
    }

    pub(super) fn members_view(&self, own: Option<&Members>) -> MembersView {
        let none = MembersView { order: null(), offsets: null() };
        own.or(self.members.as_ref()).map_or(none, Members::view)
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
            listed: OnceLock::new(),
        })
    }
}

/// A join table that can be spilled, and that any thread can load.
pub struct StoredJoinTable {
    base: Option<i64>,
    group_keys: Stored,
    buffers: Spillable,
    listed: OnceLock<Arc<[i64]>>,
}

impl StoredJoinTable {
    pub fn key_count(&self) -> usize {
        self.group_keys.rows()
    }

    pub fn bytes(&self) -> usize {
        self.buffers.bytes() + self.group_keys.footprint()
    }

    /// The keys in ascending order and without null, if they are a few integers or dates.
    pub fn listed_keys(&self, stream: &Stream) -> Result<Option<Arc<[i64]>>> {
        if self.listed.get().is_some() || self.key_count() > MOST_LISTED_KEYS {
            return Ok(self.listed.get().cloned());
        }
        let stored = self.group_keys.load(stream)?;
        let [column] = stored.columns() else { return Ok(None) };
        let mut keys: Vec<i64> = match column.data_type() {
            DataType::Int64 => stream.download(column.values())?,
            DataType::Int32 | DataType::Date => {
                stream.download::<i32>(column.values())?.into_iter().map(i64::from).collect()
            }
            _ => return Ok(None),
        };
        if let Some(valid) = column.valid() {
            let mut flags = stream.download::<u8>(valid)?.into_iter();
            keys.retain(|_| flags.next() != Some(0));
        }
        // All of a stage's tasks ask at once, and one of them sorts.
        let sorted = self.listed.get_or_init(|| {
            keys.sort_unstable();
            keys.into()
        });
        Ok(Some(Arc::clone(sorted)))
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
    /// The rows of the groups, if those are not the table's.
    pub(super) own_members: Option<Members>,
}

impl Matches {
    pub fn are_bands(&self) -> bool {
        self.own_members.is_some()
    }
}
