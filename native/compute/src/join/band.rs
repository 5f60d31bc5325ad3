//! Joins on inequalities. With the build rows sorted by one, a probe row's partners lie in a *band*:
//! it ends with the last row that meets that one, and begins with the first that meets the other.

use std::ptr::null;

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, Scalar, SortKey};

use super::table::Matches;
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

    fn leaders(&self, stream: &Stream, order: &Indices) -> Result<Buffer> {
        let (rows, mut leaders) = (order.len(), order.buffer().clone());
        for doublings in 0..rows.next_power_of_two().ilog2() {
            let longer = stream.alloc::<i32>(rows)?;
            // SAFETY: both lists have a build row for each one.
            unsafe {
                stream.launch(ExtendLeadersArgs {
                    inequality: self.view(),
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

/// Each probe row's band. That has all the build rows which meet both inequalities, and may have others.
pub fn bands(stream: &Stream, first: &Inequality, second: Option<&Inequality>) -> Result<Matches> {
    let (build_rows, probe_rows) = (first.build.rows(), first.probe.rows());
    assert!(second.is_none_or(|it| (it.build.rows(), it.probe.rows()) == (build_rows, probe_rows)));
    let key = SortKey { column: 0, descending: !first.build_is_lower, nulls_first: false };
    let order = sorted_order(stream, &Batch::new(build_rows, vec![first.build.clone()]), &[key])?;
    let leaders = second.map(|second| second.leaders(stream, &order)).transpose()?;
    let offsets = stream.alloc::<i32>(2 * probe_rows)?;
    // SAFETY: the order and the leaders are build rows, and there are two offsets for each probe row.
    unsafe {
        stream.launch(FindBandsArgs {
            first: first.view(),
            second: second.unwrap_or(first).view(),
            order: order.ptr(),
            leaders: leaders.as_ref().map_or(null(), Buffer::ptr),
            build_rows: build_rows as i32,
            probe_rows: probe_rows as i32,
            bands: offsets.ptr_mut(),
        })?;
    }
    Ok(Matches {
        // Every second pair of offsets is a band.
        groups: Indices::every(stream, 2, 2 * probe_rows)?,
        found: Column::repeat(stream, DataType::Boolean, &Scalar::Int(1), probe_rows)?,
        own_members: Some(Members { order, offsets }),
    })
}
