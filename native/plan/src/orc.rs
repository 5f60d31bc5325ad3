//! ORC scans and writes.

use std::num::NonZero;

use serde::Deserialize;

use crate::{Compression, FileField, Predicate};

/// A split has the stripes that start in it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrcScan {
    pub columns: Vec<FileField>,
    /// Where each of those is in `table`, for files whose columns have no names.
    pub places: Vec<usize>,
    /// All the table's columns.
    pub table: Vec<Clock>,
    pub case_sensitive: bool,
    /// All hold for every row that the query wants, so stripes that fail one may be skipped.
    pub filters: Vec<Predicate>,
    #[serde(skip)]
    pub zone: JvmZone,
}

/// Which kind of timestamp a column or a field is, if any.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    None,
    Instant,
    WallClock,
    Fields(Vec<Clock>),
}

/// The default time zone of the executor's JVM, in which ORC keeps timestamps. No plan can know it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JvmZone {
    /// Of all zones with its rules.
    pub names: Vec<String>,
    /// When 2015 began there, in seconds.
    pub epoch: i64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrcFormat {
    pub compression: Compression,
    pub block_bytes: NonZero<usize>,
    /// Before compression.
    pub stripe_bytes: NonZero<usize>,
    pub stripe_rows: NonZero<usize>,
    /// Strings get a dictionary unless a greater share of them is distinct.
    pub dictionary_share: f64,
    #[serde(skip)]
    pub zone: JvmZone,
}
