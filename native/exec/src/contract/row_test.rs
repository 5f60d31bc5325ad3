//! The tests that filters and joins hand down towards a scan.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Column, Indices};
use ferro_compute::StoredJoinTable;
use ferro_device::{Result, Stream};

/// What a row must pass. No test can fail, and none is handed below an operator that can, so the
/// rows that it drops early hide no error.
#[derive(Clone)]
pub struct RowTest {
    pub columns: Vec<usize>,
    pub kind: TestKind,
}

#[derive(Clone)]
pub enum TestKind {
    Condition(Rc<Condition>),
    /// The columns must be a key in the table. The join looks again, so this may be left out.
    Keys(Arc<StoredJoinTable>),
}

type Condition = dyn Fn(&Stream, &Batch) -> Result<Column>;

impl RowTest {
    /// The same test on an operator's input, if `origin` finds each column there.
    pub fn through(&self, origin: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let columns = self.columns.iter().map(|&column| origin(column)).collect::<Option<_>>()?;
        Some(Self { columns, kind: self.kind.clone() })
    }

    /// `rows` has just the test's columns.
    pub fn passing(&self, stream: &Stream, rows: &Batch) -> Result<Indices> {
        let mask = match &self.kind {
            TestKind::Condition(holds) => holds(stream, rows)?,
            TestKind::Keys(table) => table.load(stream)?.probe(stream, rows)?.found,
        };
        Indices::select(stream, &mask)
    }
}
