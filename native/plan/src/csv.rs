//! The CSV scan.

use serde::Deserialize;

use crate::DataType;

/// A split has the lines that Hadoop gives it.
///
/// The scan's slot evaluates the lines whose meaning is not certain. Each is a row of its split
/// (`Int32`), its rank there (`Int64`: -1 for a header, and 0 for the first record) and its bytes.
/// A header gives nothing, or throws. Any other line gives whether it is kept, and then `columns`.
/// Once a line has failed, the next request throws its error.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CsvScan {
    /// Fields come in the order of the file.
    pub columns: Vec<CsvColumn>,
    pub format: CsvFormat,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CsvColumn {
    pub data_type: DataType,
    pub content: CsvContent,
}

/// Fields count from 0.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum CsvContent {
    /// A string, a binary value, a boolean or a number.
    Plain(u32),
    Time {
        field: u32,
        format: TimeFormat,
    },
    /// Only Spark can read it, unless it is null.
    BySpark(u32),
    /// The whole line if it is malformed, and otherwise null.
    CorruptRecord,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimeFormat {
    /// As `kernels/parse/time_pattern.cuh` describes it.
    #[serde(with = "serde_bytes")]
    pub pattern: Option<Vec<u8>>,
    /// As `kernels/parse/zone.cuh` describes it. UTC for a type without a zone.
    #[serde(with = "serde_bytes")]
    pub zone: Vec<u8>,
    /// Whether text that no pattern matches is read as by a cast.
    pub tries_cast: bool,
    /// Whether text that the first attempt rejects may be an error in any mode.
    pub may_raise: bool,
}

/// Spark's options. The characters are ASCII and differ from each other, but `escape` may be `quote`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CsvFormat {
    pub has_header: bool,
    /// Whether each line is a record that the plugin's `CsvRecords` has cut out of a file.
    pub is_multi_line: bool,
    pub line_end: LineEnding,
    pub separator: u8,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    pub comment: Option<u8>,
    pub trims_leading: bool,
    pub trims_trailing: bool,
    pub null_value: String,
    /// What a pair of quotes stands for.
    pub empty_value: String,
    pub nan: String,
    pub positive_infinity: String,
    pub negative_infinity: String,
    /// The names of UTC, as a directory that `kernels/parse/zone_directory.cuh` describes.
    #[serde(with = "serde_bytes")]
    pub utc_names: Vec<u8>,
    pub on_malformed: CsvMode,
    /// How many fields a sound line has. `None` if Spark prunes columns, and so does not count.
    pub fields: Option<u32>,
    /// A line beyond either of these is left to Spark.
    pub max_fields: u32,
    pub max_line_bytes: u32,
}

/// Spark's defaults, with columns pruned and no name for UTC.
impl Default for CsvFormat {
    fn default() -> Self {
        Self {
            has_header: false,
            is_multi_line: false,
            line_end: LineEnding::Any,
            separator: b',',
            quote: Some(b'"'),
            escape: Some(b'\\'),
            comment: None,
            trims_leading: false,
            trims_trailing: false,
            null_value: String::new(),
            empty_value: String::new(),
            nan: "NaN".into(),
            positive_infinity: "Inf".into(),
            negative_infinity: "-Inf".into(),
            utc_names: 0i32.to_le_bytes().into(),
            on_malformed: CsvMode::Keep,
            fields: None,
            max_fields: 20_479,
            max_line_bytes: (1 << 20) - 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineEnding {
    /// CR, LF, or both.
    Any,
    CrLf,
    Byte(u8),
}

impl LineEnding {
    pub fn bytes(self) -> Vec<u8> {
        match self {
            Self::Any => vec![b'\n'],
            Self::CrLf => vec![b'\r', b'\n'],
            Self::Byte(byte) => vec![byte],
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CsvMode {
    Keep,
    Drop,
    Fail,
}
