//! The types of the columns that go to another process, or come from it.

use serde::Deserialize;

use crate::DataType;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Shape {
    Flat(DataType),
    Array(Box<Shape>),
    Struct(Vec<Shape>),
}

impl Shape {
    /// The type of a column of such values.
    pub fn data_type(&self) -> DataType {
        if let Self::Flat(data_type) = self { *data_type } else { DataType::Binary }
    }
}
