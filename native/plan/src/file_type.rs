//! Types as a file format sees them, which is down to the leaves of nested ones.

use serde::Deserialize;

use crate::{DataType, Expr};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileField {
    /// Empty for the elements of an array, and for the keys and values of a map.
    pub name: String,
    /// If there is one, a reader goes by it and not by the name.
    pub id: Option<i32>,
    pub nullable: bool,
    pub file_type: FileType,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileType {
    Leaf(DataType),
    Struct(Vec<FileField>),
    Array(Box<FileField>),
    Map(Box<[FileField; 2]>),
    /// It is written unshredded.
    Variant(Box<VariantFile>),
}

/// How a variant is read.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VariantFile {
    pub may_be_shredded: bool,
    /// A struct to give in its place, as an expression whose column 0 is the variant.
    pub parts: Option<Expr>,
}

impl FileType {
    /// The type of a column of such values.
    pub fn data_type(&self) -> DataType {
        if let Self::Leaf(data_type) = self { *data_type } else { DataType::Binary }
    }
}
