//! Room for rows that a Python worker made.

use serde::Deserialize;

use crate::DataType;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParcelShape {
    pub rows: usize,
    /// Each column's type, and whether it has validity.
    pub columns: Vec<(DataType, bool)>,
}
