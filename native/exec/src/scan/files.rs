//! A file scan, with Spark standing in for the records and the parts of files that Ferro leaves to it.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_io::{FileReader, OddRecords, RowFilter, Scanned};
use ferro_plan::{FileScan, FileSplit, ScanFormat};

use super::sieve::Sieve;
use crate::context::Context;
use crate::contract::{Demand, Operator, RowTest, Source};
use crate::error::{Error, Result};
use crate::exchange::Reader;

/// The JVM gets about this many bytes of records at once.
const REQUEST_BYTES: usize = 4 << 20;

pub fn open(context: &Rc<Context>, plan: FileScan) -> Source {
    let (reader, from_spark, has_failed, sieve) = Default::default();
    Source::new(context, plan.types(), Scan { plan, reader, from_spark, has_failed, sieve })
}

struct Scan {
    plan: FileScan,
    /// Made on the first pull. With the bytes that have been counted.
    reader: Option<(FileReader, u64)>,
    from_spark: Option<Reader>,
    /// The next record is an error, which waits because a limit above may never ask for it.
    has_failed: bool,
    sieve: Sieve,
}

impl Operator for Scan {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let (slot, host, stream) = (self.plan.slot, &context.host, &context.stream);
        if self.has_failed {
            host.evaluate(slot, &[])?;
            return Err(Error::Request(
                "Spark gave neither a row nor an error for a record".into(),
            ));
        }
        loop {
            if let Some(reader) = &mut self.from_spark {
                match reader.next(context, demand)? {
                    None => self.from_spark = None,
                    Some(rows) => return Ok(Some(self.sieve.apply(stream, &rows)?)),
                }
            }
            let Some(scanned) = self.read(context, demand)? else { return Ok(None) };
            match scanned {
                Scanned::Rows { kept, read } => {
                    context.metrics.count(|totals| totals.input_rows += read);
                    return Ok(Some(kept));
                }
                Scanned::Header(record) => host.evaluate(slot, &record.pack(stream)?)?,
                Scanned::Records(mut records) => {
                    ask_spark(context, slot, &mut *records)?;
                    self.has_failed = records.unsettled() > 0;
                    let rows = records.finish()?;
                    context.metrics.count(|totals| totals.input_rows += rows.rows());
                    return Ok(Some(self.sieve.apply(stream, &rows)?));
                }
                Scanned::WantsText { split, bytes } => {
                    let text = host.read_text(slot, &split, bytes)?;
                    self.reader.as_mut().expect("the reader has asked").0.supply(text)?;
                }
                Scanned::ForSpark { split, start, length, reason } => {
                    host.read_with_spark(slot, split, start, length, &reason)?;
                    self.from_spark = Some(Reader::new(slot, self.plan.types()));
                }
            }
        }
    }

    fn push_test(&mut self, test: RowTest) -> bool {
        self.sieve.add(&test);
        true
    }

    fn push_columns(&mut self, columns: &[usize]) -> bool {
        self.sieve.keep(columns);
        true
    }
}

impl Scan {
    fn read(&mut self, context: &Context, demand: Demand) -> Result<Option<Scanned>> {
        let (reader, counted) = match &mut self.reader {
            Some(reader) => reader,
            unopened => {
                match &mut self.plan.format {
                    ScanFormat::Orc(orc) => orc.zone = context.time_zone()?,
                    ScanFormat::Parquet(parquet) if parquet.skips_by_keys => {
                        let columns = parquet.columns.len();
                        parquet
                            .filters
                            .extend(self.sieve.key_predicates(&context.stream, columns)?);
                    }
                    _ => {}
                }
                let mut splits: Vec<FileSplit> = context.parameters(self.plan.slot)?;
                if let Some(slot) = self.plan.declined {
                    for at in context.parameters::<Vec<usize>>(slot)? {
                        splits[at].is_declined = true;
                    }
                }
                let remote = context.host.remote_files(self.plan.slot)?;
                unopened.insert((ferro_io::reader(&context.stream, &self.plan, splits, remote)?, 0))
            }
        };
        let scanned = reader.next_of(demand.rows(), &mut self.sieve)?;
        let before = std::mem::replace(counted, reader.bytes_read());
        context.metrics.count(|totals| totals.file_bytes += (*counted - before) as usize);
        Ok(scanned)
    }
}

/// Settles the odd records, up to the first that is an error.
fn ask_spark(context: &Rc<Context>, slot: u32, records: &mut dyn OddRecords) -> Result<()> {
    let Some(mut waiting) = records.questions()? else { return Ok(()) };
    let stream = &context.stream;
    let most_bytes = REQUEST_BYTES.min(stream.device().transfer_bytes());
    while waiting.rows() > 0 && waiting.rows() == records.unsettled() {
        let count = waiting.rows_within(stream, most_bytes)?;
        context.host.evaluate(slot, &waiting.slice(0..count).pack(stream)?)?;
        let mut answers = Reader::new(slot, records.answer_types());
        while let Some(batch) = answers.next(context, Demand::ALL)? {
            records.settle(&batch)?;
        }
        waiting = waiting.slice(count..waiting.rows());
    }
    Ok(())
}
