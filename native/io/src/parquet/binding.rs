//! Which leaf of a file supplies a column, and how.

use ferro_plan::{DataType, ParquetScan};

use super::conversion::{Rebase, is_wider};
use super::element::Annotation;
use super::kernels::Conversion;
use super::schema::Schema;
use crate::refusal::{Readable, unsupported};

#[derive(Clone, Copy)]
pub struct Binding {
    pub leaf: usize,
    pub conversion: Conversion,
}

impl Binding {
    pub fn new(
        scan: &ParquetScan,
        schema: &Schema,
        leaf: usize,
        to: DataType,
        rebase: Rebase,
    ) -> Readable<Self> {
        let from = &schema.leaves[leaf];
        let is_allowed = (scan.widens || !is_wider(from, to))
            && (scan.nanos_as_long || from.annotation != Annotation::TimestampNanos);
        match Conversion::new(from, to, rebase).filter(|_| is_allowed) {
            Some(conversion) => Ok(Self { leaf, conversion }),
            None => unsupported(format!(
                "its column `{}` is {:?} with annotation {:?}, which is not read as {to:?}",
                from.name, from.physical, from.annotation
            )),
        }
    }
}
