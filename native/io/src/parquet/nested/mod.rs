//! Reading structs, arrays and maps.
//!
//! A column's type is matched with a file's schema in a [`tree`]. Reader threads find the rows of each
//! page from its [`levels`]. For a batch, the device decodes the [`entries`] of the tree's leaves, and
//! [`assemble`]s them from the innermost type outwards.

mod assemble;
mod entries;
pub mod levels;
mod tree;

use std::ops::Range;

use ferro_column::Column;
use ferro_device::{Result, Stream};

use super::chunk::Chunk;
use super::status::{Checked, Status};
pub use tree::{Binder, Tree};

/// The chunks of a row group, whose faults are reported under the number `group`.
#[derive(Clone, Copy)]
pub struct GroupRef<'a> {
    pub stream: &'a Stream,
    pub status: &'a Status,
    pub group: usize,
    pub chunks: &'a [Option<Chunk>],
}

impl GroupRef<'_> {
    /// Some rows of a nested column, counted from the start of the row group. Waits.
    pub fn read(self, tree: &Tree, rows: Range<usize>) -> Result<Checked<Column>> {
        match entries::decode(self, tree, &rows)? {
            Ok(leaves) => assemble::column(self, leaves, tree, rows.len()),
            Err(fault) => Ok(Err(fault)),
        }
    }
}
