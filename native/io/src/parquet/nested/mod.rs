//! Reading structs, arrays and maps.
//!
//! A column's type is matched with a file's schema in a [`tree`]. Reader threads find the rows of each
//! page from its levels. For a batch, the device decodes the [`entries`] of the tree's leaves, and
//! [`assemble`]s them from the innermost type outwards.

mod assemble;
mod entries;
mod group;
mod tree;
mod variant;

pub use assemble::read;
pub use group::GroupRef;
pub use tree::{Binder, Tree};
