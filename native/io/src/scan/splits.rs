//! What one task reads.

use std::sync::Arc;

use ferro_column::{Batch, Column};
use ferro_device::{Error, Result, Stream};
use ferro_plan::{DataType, FileSplit};

use crate::fetch::{Files, RemoteFiles};

/// Clones are the same splits.
#[derive(Clone)]
pub struct Splits {
    pub stream: Stream,
    pub list: Arc<[FileSplit]>,
    pub partition_types: Arc<[DataType]>,
    pub files: Files,
}

impl Splits {
    pub fn new(
        stream: &Stream,
        list: Vec<FileSplit>,
        partition_types: &[DataType],
        remote: Option<Arc<dyn RemoteFiles>>,
    ) -> Result<Self> {
        if list.iter().any(|split| split.partition_values.len() != partition_types.len()) {
            return Err(Error::Internal("a split's partition values do not match the scan".into()));
        }
        let (list, partition_types) = (list.into(), partition_types.into());
        let files = Files::new(stream.device(), remote);
        Ok(Self { stream: stream.clone(), list, partition_types, files })
    }

    /// So many copies of a split's partition values.
    pub fn partition_columns(&self, split: usize, rows: usize) -> Result<Batch> {
        let values = self.partition_types.iter().zip(&self.list[split].partition_values);
        let repeat = |(&data_type, value)| Column::repeat(&self.stream, data_type, value, rows);
        Ok(Batch::new(rows, values.map(repeat).collect::<Result<_>>()?))
    }
}
