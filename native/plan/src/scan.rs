//! File scans.

use std::sync::Arc;

use serde::Deserialize;

use crate::{CsvScan, DataType, FileType, LineEnding, OrcScan, Scalar};

/// Gives the format's columns, then one for each of `partition_types`. The slot's parameters are the
/// task's list of [`FileSplit`]s.
///
/// Whatever cannot be read exactly as Spark would, from a missing file to a damaged page, goes back
/// to Spark's own reader, which supplies the rows or raises its error.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileScan {
    pub slot: u32,
    pub partition_types: Vec<DataType>,
    pub format: ScanFormat,
    /// A slot whose parameters are the positions of the splits that only Spark's reader may read.
    pub declined: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScanFormat {
    Parquet(ParquetScan),
    Orc(OrcScan),
    Csv(Box<CsvScan>),
    /// One binary column, with the lines that Hadoop gives a split. Empty ones may be left out.
    Lines(LineEnding),
}

impl FileScan {
    pub fn types(&self) -> Vec<DataType> {
        let stored: Vec<_> = match &self.format {
            ScanFormat::Parquet(scan) => scan.columns.iter().map(|it| it.data_type).collect(),
            ScanFormat::Orc(scan) => {
                scan.columns.iter().map(|it| it.file_type.data_type()).collect()
            }
            ScanFormat::Csv(scan) => scan.columns.iter().map(|it| it.data_type).collect(),
            ScanFormat::Lines(_) => vec![DataType::Binary],
        };
        [&stored[..], &self.partition_types].concat()
    }
}

/// A split has the row groups whose midpoints lie in it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParquetScan {
    pub columns: Vec<Field>,
    pub nested: Vec<NestedColumn>,
    pub case_sensitive: bool,
    /// Whether a file without any field id is an error.
    pub requires_ids: bool,
    /// Whether dates and timestamps need no rebasing in files that do not name a Spark version.
    pub corrected_calendar: bool,
    /// Whether a column may be read as a wider type than the file's, which Spark 3.5 refuses.
    pub widens: bool,
    /// Whether this version of Spark decodes BYTE_STREAM_SPLIT.
    pub split_streams: bool,
    /// Whether a timestamp in nanoseconds may be read as a number.
    pub nanos_as_long: bool,
    /// Whether a page must match its checksum, if it has one.
    pub checks_pages: bool,
    /// Whether a struct for which a file has none of the wanted fields is null only where it was.
    pub structs_outlive_fields: bool,
    /// All hold for every row that the query wants, so row groups that fail one may be skipped.
    pub filters: Vec<Predicate>,
    /// Whether the filters are also held against these.
    pub uses_page_indexes: bool,
    pub uses_bloom_filters: bool,
    /// Whether the keys of the joins above may join the filters.
    pub skips_by_keys: bool,
    pub caching: Caching,
}

/// Which scans may use what this one fetches, if its file has an identity.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caching {
    Never,
    /// Later queries have higher numbers.
    WithinQuery(u64),
    Always,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    /// If there is one, the name does not count.
    pub id: Option<i32>,
    pub data_type: DataType,
    pub fill: Fill,
}

impl Field {
    pub fn named(name: &str, data_type: DataType) -> Self {
        Self { name: name.into(), id: None, data_type, fill: Fill::Null }
    }
}

/// What a column holds where a file lacks it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    Null,
    Default(Scalar),
    /// Each row's place in its file. No file may have this column.
    RowIndex,
    /// 1 in the rows of the split's [`Marks`], and else 0. No file may have this column either.
    Marks,
    /// Only Spark's reader knows.
    Unknown,
}

/// The type within one of a scan's `columns` that is a struct, an array or a map.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NestedColumn {
    pub column: usize,
    pub file_type: FileType,
}

/// A range of a file. Its format says which rows belong to it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileSplit {
    /// A local path, or the URI of a file that only Hadoop can open.
    pub path: String,
    pub start: u64,
    pub length: u64,
    pub partition_values: Vec<Scalar>,
    /// Whether it is of a compressed file of lines, whose text Hadoop supplies.
    #[serde(default)]
    pub is_compressed: bool,
    #[serde(default)]
    pub marks: Option<Marks>,
    /// As [`FileScan::declined`] says.
    #[serde(skip)]
    pub is_declined: bool,
}

/// Some rows of a file, such as those that a table format has deleted.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marks {
    /// By which the JVM finds them.
    pub name: String,
    /// Whether they are all but those.
    pub inverted: bool,
}

/// A test on the scan's `columns`. Values have the column's type and are not null.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Predicate {
    IsNull(usize),
    IsNotNull(usize),
    /// `min <= column <= max`.
    Between {
        column: usize,
        min: Option<Scalar>,
        max: Option<Scalar>,
    },
    /// The column is one of a join's keys, which are in ascending order. Only statistics are held against it.
    #[serde(skip)]
    Among {
        column: usize,
        keys: Arc<[i64]>,
    },
    And(Vec<Predicate>),
    Or(Vec<Predicate>),
}
