//! Finding the rows that have equal keys.

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{FindGroupsArgs, KeyRangeArgs, NumberGroupsArgs, Slots};

/// Integer keys index a table directly if it has at most so many slots for each row...
const DIRECT_SLOTS_PER_ROW: usize = 4;
/// ...or is small anyway, as for a few rows filtered from a dimension.
const SMALL_DIRECT_SLOTS: usize = 4 << 20;

/// A slot for each distinct key, which holds the key's group.
pub struct SlotTable {
    pub slots: Buffer,
    /// For a direct table, the key of the first slot.
    pub base: Option<i64>,
}

impl SlotTable {
    fn empty(stream: &Stream, keys: &Batch) -> Result<Self> {
        let rows = keys.rows();
        let small = SMALL_DIRECT_SLOTS.min(stream.device().batch_bytes() / 2).min(rows << 12);
        let most_direct = (DIRECT_SLOTS_PER_ROW * rows).max(small);
        let range = integer_range(stream, keys)?;
        let (base, count) = match range.map(|(least, most)| (least, most.abs_diff(least) as usize))
        {
            Some((least, span)) if span < most_direct.min(1 << 30) => (Some(least), span + 2),
            _ => (None, (2 * rows).next_power_of_two()),
        };
        Ok(Self { slots: stream.filled::<i32>(count, 0xff)?, base })
    }

    pub fn view(&self) -> Slots {
        Slots {
            slots: self.slots.ptr_mut(),
            count: (self.slots.len() / size_of::<i32>()) as i64,
            base: self.base.unwrap_or(0),
            direct: self.base.is_some(),
        }
    }
}

/// The least and greatest key, if the key is one integer of up to 64 bits and not always null.
fn integer_range(stream: &Stream, keys: &Batch) -> Result<Option<(i64, i64)>> {
    let [key] = keys.columns() else { return Ok(None) };
    if key.data_type().width() > 8 || key.data_type().is_float() {
        return Ok(None);
    }
    let range = stream.upload(&[i64::MAX, i64::MIN])?;
    let args = KeyRangeArgs { key: key.view(), rows: key.rows() as i32, range: range.ptr_mut() };
    // SAFETY: the key is an integer column of these rows, and `range` holds two values.
    unsafe { stream.launch(args)? };
    let [least, most] = stream.read::<[i64; 2]>(&range, 0)?;
    Ok((least <= most).then_some((least, most)))
}

/// Rows with equal keys, numbered in the order in which the keys first appear. Nulls are equal.
pub struct Groups {
    /// Each row's group.
    pub ids: Indices,
    /// Each group's first row, if it has one.
    pub first_rows: Indices,
    /// A row for each group.
    pub keys: Batch,
}

impl Groups {
    pub fn find(stream: &Stream, keys: &Batch) -> Result<(Self, SlotTable)> {
        let rows = keys.rows();
        let (table, key_table) = (SlotTable::empty(stream, keys)?, keys.table(stream)?);
        let ids = stream.alloc::<i32>(rows)?;
        let is_first = Column::alloc(stream, DataType::Boolean, rows, false)?;
        // SAFETY: the table is empty and has a slot for any of these keys; the outputs have `rows`.
        unsafe {
            stream.launch(FindGroupsArgs {
                keys: key_table.view(),
                rows: rows as i32,
                table: table.view(),
                slot_of_row: ids.ptr_mut(),
                is_first: is_first.values().ptr_mut(),
            })?;
        }
        let first_rows = Indices::select(stream, &is_first)?;
        // SAFETY: `ids` holds the slots just found, and ends up with numbers below `groups`.
        let ids = unsafe {
            stream.launch(NumberGroupsArgs {
                first_rows: first_rows.ptr(),
                groups: first_rows.len() as i32,
                rows: rows as i32,
                table: table.view(),
                ids: ids.ptr_mut(),
            })?;
            Indices::new(ids, first_rows.len())
        };
        let keys =
            if first_rows.len() == rows { keys.clone() } else { keys.gather(stream, &first_rows)? };
        Ok((Self { ids, first_rows, keys }, table))
    }

    /// A group for each row, whatever its key.
    pub fn apart(stream: &Stream, keys: &Batch) -> Result<Self> {
        let ids = Indices::every(stream, 1, keys.rows())?;
        Ok(Self { first_rows: ids.clone(), ids, keys: keys.clone() })
    }

    /// One group, even of no rows.
    pub fn single(stream: &Stream, rows: usize) -> Result<Self> {
        // SAFETY: every id is 0.
        let ids = unsafe { Indices::new(stream.filled::<i32>(rows, 0)?, 1) };
        Ok(Self {
            first_rows: Indices::every(stream, rows.max(1), rows)?,
            ids,
            keys: Batch::new(1, Vec::new()),
        })
    }

    pub fn count(&self) -> usize {
        self.keys.rows()
    }
}
