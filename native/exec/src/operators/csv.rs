//! A CSV scan, with Spark's parser deciding the odd lines.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_io::{CsvReader, CsvRows, CsvScanned, RowFilter};
use ferro_plan::{CsvScan, DataType};

use super::input::Input;
use crate::context::Context;
use crate::sieve::{Sieve, Test};
use crate::source::{Operator, Source};
use crate::{Error, Result};

/// The JVM gets about this many bytes of lines at once.
const REQUEST_BYTES: usize = 4 << 20;

pub fn open(context: &Rc<Context>, plan: CsvScan) -> Source {
    let stored = plan.columns.iter().map(|column| column.data_type);
    let types: Vec<_> = stored.chain(plan.partition_types.iter().copied()).collect();
    let (reader, from_spark, sieve) = Default::default();
    let scan = Scan { plan, types: types.clone(), reader, from_spark, has_failed: false, sieve };
    Source::new(context, types, scan)
}

struct Scan {
    plan: CsvScan,
    types: Vec<DataType>,
    /// Made on the first pull, like all that holds memory.
    reader: Option<CsvReader>,
    from_spark: Option<Input>,
    /// The next line is an error, which waits because a limit above may never ask for it.
    has_failed: bool,
    sieve: Sieve,
}

impl Scan {
    fn read(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let (slot, host, stream) = (self.plan.slot, &context.host, &context.stream);
        if self.has_failed {
            host.evaluate(slot, &[])?;
            return Err(Error::Request("Spark gave neither a row nor an error for a line".into()));
        }
        let reader = match &mut self.reader {
            Some(reader) => reader,
            unopened => {
                let (splits, remote) = (context.parameters(slot)?, host.remote_files(slot)?);
                unopened.insert(CsvReader::new(stream, &self.plan, splits, remote)?)
            }
        };
        loop {
            if let Some(input) = &mut self.from_spark {
                match input.next(context)? {
                    None => self.from_spark = None,
                    batch => return Ok(batch),
                }
            }
            match reader.next(context.batch_rows(&self.types))? {
                None => return Ok(None),
                Some(CsvScanned::Header(line)) => host.evaluate(slot, &line.pack(stream)?)?,
                Some(CsvScanned::Rows(mut rows)) => {
                    ask_spark(context, slot, &mut rows)?;
                    self.has_failed = rows.unsettled() > 0;
                    return Ok(Some(rows.finish()?));
                }
                Some(CsvScanned::ForSpark { split, start, length, reason }) => {
                    host.read_with_spark(slot, split, start, length, &reason)?;
                    self.from_spark = Some(Input::new(slot, self.types.clone()));
                }
            }
        }
    }
}

/// Settles the odd lines, up to the first that is an error.
fn ask_spark(context: &Rc<Context>, slot: u32, rows: &mut CsvRows) -> Result<()> {
    let Some(mut lines) = rows.questions()? else { return Ok(()) };
    let stream = &context.stream;
    let most_bytes = REQUEST_BYTES.min(stream.device().transfer_bytes());
    while lines.rows() > 0 && lines.rows() == rows.unsettled() {
        context.host.check_interrupt()?;
        let count = lines.rows_within(stream, most_bytes)?;
        context.host.evaluate(slot, &lines.slice(0..count).pack(stream)?)?;
        let mut answers = Input::new(slot, rows.answer_types());
        while let Some(batch) = answers.next(context)? {
            rows.settle(&batch)?;
        }
        lines = lines.slice(count..lines.rows());
    }
    Ok(())
}

impl Operator for Scan {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let rows = self.read(context)?;
        Ok(rows.map(|rows| self.sieve.apply(&context.stream, &rows)).transpose()?)
    }

    fn sift(&mut self, test: Test) -> bool {
        self.sieve.add(&test);
        true
    }

    fn keep(&mut self, columns: &[usize]) -> bool {
        self.sieve.keep(columns);
        true
    }
}
