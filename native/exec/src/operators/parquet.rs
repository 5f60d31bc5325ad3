//! A Parquet scan, with Spark's reader standing in where Ferro's gives up.

use std::rc::Rc;

use ferro_column::Batch;
use ferro_io::{ParquetReader, RowFilter, Scanned, Tuning};
use ferro_plan::{DataType, ParquetScan};

use super::input::Input;
use crate::Result;
use crate::context::Context;
use crate::sieve::{Sieve, Test};
use crate::source::{Operator, Source};

pub fn open(context: &Rc<Context>, plan: ParquetScan) -> Source {
    let stored = plan.columns.iter().map(|field| field.data_type);
    let types: Vec<_> = stored.chain(plan.partition_types.iter().copied()).collect();
    Source::new(
        context,
        types.clone(),
        Scan { plan, types, reader: None, from_spark: None, sieve: Sieve::default() },
    )
}

struct Scan {
    plan: ParquetScan,
    types: Vec<DataType>,
    /// Made on the first pull, since it starts reading at once.
    reader: Option<ParquetReader>,
    from_spark: Option<Input>,
    sieve: Sieve,
}

impl Operator for Scan {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let slot = self.plan.slot;
        let reader = match &mut self.reader {
            Some(reader) => reader,
            unopened => unopened.insert(ParquetReader::new(
                &context.stream,
                &self.plan,
                context.parameters(slot)?,
                context.host.remote_files(slot)?,
                Tuning::for_device(context.stream.device()),
            )?),
        };
        loop {
            if let Some(input) = &mut self.from_spark {
                match input.next(context)? {
                    None => self.from_spark = None,
                    Some(batch) => return Ok(Some(self.sieve.apply(&context.stream, &batch)?)),
                }
            }
            match reader.next(&mut self.sieve)? {
                None => return Ok(None),
                Some(Scanned::Batch(batch)) => return Ok(Some(batch)),
                Some(Scanned::ForSpark { split, start, length, reason }) => {
                    context.host.read_with_spark(slot, split, start, length, &reason)?;
                    self.from_spark = Some(Input::new(slot, self.types.clone()));
                }
            }
        }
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
