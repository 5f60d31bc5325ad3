//! For a join that asks only whether a probe row has a partner: the first of its pairs for which the
//! condition holds or fails. Spark looks at none after that one.

use ferro_column::{Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{ReadVerdictsArgs, SettleArgs, UNSETTLED};

pub struct Verdicts {
    words: Buffer,
    /// How many pairs have been settled, which ranks those to come.
    pairs: usize,
}

impl Verdicts {
    pub fn open(stream: &Stream, rows: usize) -> Result<Self> {
        let words = Column::sequence(stream, DataType::Int64, UNSETTLED, 0, rows)?;
        Ok(Self { words: words.values().clone(), pairs: 0 })
    }

    pub(super) fn rows(&self) -> usize {
        self.words.len() / size_of::<i64>()
    }

    pub(super) fn ptr(&self) -> *const i64 {
        self.words.ptr()
    }

    /// Takes the next pairs' probe rows and outcomes. A null outcome is a failure if `may_fail`.
    pub fn settle(
        &mut self,
        stream: &Stream,
        probe_rows: &Indices,
        outcomes: &Column,
        may_fail: bool,
    ) -> Result<()> {
        assert_eq!((probe_rows.source_rows(), probe_rows.len()), (self.rows(), outcomes.rows()));
        assert_eq!(outcomes.data_type(), DataType::Boolean);
        // SAFETY: each pair has an outcome, and its probe row a verdict, as was just checked.
        unsafe {
            stream.launch(SettleArgs {
                probe_rows: probe_rows.ptr(),
                outcomes: outcomes.view(),
                may_fail,
                count: probe_rows.len() as i32,
                first_rank: self.pairs as i64,
                verdicts: self.words.ptr_mut(),
            })?;
        }
        self.pairs += probe_rows.len();
        Ok(())
    }

    /// For each row, whether its verdict is a match, or else a failure.
    pub fn are(&self, stream: &Stream, matches: bool) -> Result<Column> {
        let flags = Column::alloc(stream, DataType::Boolean, self.rows(), false)?;
        let (verdicts, rows) = (self.ptr(), self.rows() as i32);
        // SAFETY: there is a flag for each verdict.
        unsafe {
            stream.launch(ReadVerdictsArgs {
                verdicts,
                rows,
                matches,
                flags: flags.values().ptr_mut(),
            })?
        };
        Ok(flags)
    }
}
