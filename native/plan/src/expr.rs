//! Scalar expressions.

use serde::Deserialize;

use crate::{DataType, Scalar};

/// Expressions that are evaluated together, in order, on each row of one input.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expressions {
    /// The JVM's name for the same list. When a row fails, the JVM gets this and the row, and has
    /// Spark evaluate them, which raises Spark's own error.
    pub site: u32,
    pub list: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub data_type: DataType,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Op {
    Column(usize),
    Literal(Scalar),
}
