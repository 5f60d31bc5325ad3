//! Sorting rows by small integer ids.

use ferro_column::{Indices, scratch};
use ferro_device::{Buffer, Result, Stream};

use super::keys::SORT_OVERHEAD_BYTES;
use crate::kernels::{MembersView, SortByIdArgs};

/// The rows that have each id.
#[derive(Clone)]
pub struct Members {
    /// Every row, by id and then by position.
    pub order: Indices,
    /// For each id and one more, the `i32` position in `order` where its rows start.
    pub offsets: Buffer,
}

impl Members {
    /// `ids` has no nulls.
    pub fn new(stream: &Stream, ids: &Indices) -> Result<Self> {
        let (rows, id_count) = (ids.len(), ids.source_rows());
        let (order, offsets) = (stream.alloc::<i32>(rows)?, stream.alloc::<i32>(id_count + 1)?);
        let spare = stream.alloc::<i32>(2 * rows)?;
        let (scratch, _memory) = scratch(stream, spare.len() + rows + SORT_OVERHEAD_BYTES)?;
        // SAFETY: the ids are below `id_count`, the sizes are as the header says, and `order`
        // becomes a permutation.
        unsafe {
            stream.launch(SortByIdArgs {
                ids: ids.ptr(),
                rows: rows as i32,
                id_count: id_count as i32,
                order: order.ptr_mut(),
                offsets: offsets.ptr_mut(),
                spare: spare.ptr_mut(),
                scratch,
            })?;
            Ok(Self { order: Indices::new(order, rows), offsets })
        }
    }

    pub fn view(&self) -> MembersView {
        MembersView { order: self.order.ptr(), offsets: self.offsets.ptr() }
    }
}
