//! Joins on inequalities. With each key's build rows sorted by one, a probe row's partners lie in a *band*:
//! it ends with the last row that meets that one, and begins with the first that meets the other.

use std::ptr::null;

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, SortKey};

use super::table::{JoinTable, Matches};
use crate::kernels::{ExtendLeadersArgs, FindBandsArgs, InequalityView};
use crate::sort::{Members, sorted_order};

/// Between a value of each build row and one of each probe row.
pub struct Inequality<'a> {
    pub build: &'a Column,
    pub probe: &'a Column,
    pub build_is_lower: bool,
    pub is_strict: bool,
}

impl Inequality<'_> {
    fn view(&self) -> InequalityView {
        let Self { build, probe, build_is_lower, is_strict } = *self;
        assert_eq!(build.view().storage, probe.view().storage);
        InequalityView { build: build.view(), probe: probe.view(), build_is_lower, is_strict }
    }

    fn leaders(&self, stream: &Stream, groups: &Indices, order: &Indices) -> Result<Buffer> {
        let (rows, mut leaders) = (order.len(), order.buffer().clone());
        for doublings in 0..rows.next_power_of_two().ilog2() {
            let longer = stream.alloc::<i32>(rows)?;
            // SAFETY: both lists have a build row for each one, and each of those a group.
            unsafe {
                stream.launch(ExtendLeadersArgs {
                    inequality: self.view(),
                    group_of_row: groups.ptr(),
                    from: leaders.ptr(),
                    rows: rows as i32,
                    distance: 1 << doublings,
                    to: longer.ptr_mut(),
                })?;
            }
            leaders = longer;
        }
        Ok(leaders)
    }
}

/// Narrows each probe row's matches in `table` to its band. That has all those which meet both
/// inequalities, and may have others.
pub fn bands(
    stream: &Stream,
    table: &JoinTable,
    matches: Matches,
    first: &Inequality,
    second: Option<&Inequality>,
) -> Result<Matches> {
    let Some(members) = &table.members else { return Ok(matches) };
    let (groups, probe_rows) = (table.group_of_row(), matches.groups.len());
    let fits = |it: &Inequality| (it.build.rows(), it.probe.rows()) == (groups.len(), probe_rows);
    assert!(fits(first) && second.is_none_or(fits));
    assert!(matches.own_members.is_none() && matches.groups.source_rows() == table.key_count());
    let keys =
        vec![Column::new(DataType::Int32, groups.buffer().clone(), None), first.build.clone()];
    let key = |column, descending| SortKey { column, descending, nulls_first: false };
    let by = [key(0, false), key(1, !first.build_is_lower)];
    let order = sorted_order(stream, &Batch::new(groups.len(), keys), &by)?;
    let leaders = second.map(|second| second.leaders(stream, groups, &order)).transpose()?;
    let offsets = stream.alloc::<i32>(2 * probe_rows)?;
    // SAFETY: the groups are the table's, the order and the leaders have its rows by group, and there are
    // two offsets for each probe row.
    unsafe {
        stream.launch(FindBandsArgs {
            first: first.view(),
            second: second.unwrap_or(first).view(),
            groups: matches.groups.ptr(),
            offsets: members.offsets.ptr(),
            order: order.ptr(),
            leaders: leaders.as_ref().map_or(null(), Buffer::ptr),
            probe_rows: probe_rows as i32,
            bands: offsets.ptr_mut(),
        })?;
    }
    Ok(Matches {
        // Every second pair of offsets is a band.
        groups: Indices::every(stream, 2, 2 * probe_rows)?,
        found: matches.found,
        own_members: Some(Members { order, offsets }),
    })
}
