//! Copies row groups to the device, and gives out their batches.

use std::sync::Arc;

use ferro_device::{Error, Result, Stream};
use ferro_plan::{ParquetScan, Predicate};

use super::chunk::Chunk;
use super::format::Parquet;
use super::load::{Group, Load};
use super::tuning::Tuning;
use crate::refusal::Readable;
use crate::scan::{Decoder, ReadAhead, Reading, RowFilter, Scanned, Size};

/// The most row groups that one batch joins.
const MAX_JOINED: usize = 1024;

pub struct ParquetDecoder {
    format: Arc<Parquet>,
    load: Option<Load>,
}

impl ParquetDecoder {
    pub fn new(scan: &ParquetScan, tuning: Tuning) -> Result<Self> {
        if !scan.filters.iter().all(|filter| stays_within(filter, scan.columns.len())) {
            return Err(Error::Internal("a scan's filter names a column that it lacks".into()));
        }
        let is_binary = |at: usize| scan.columns.get(at).is_some_and(|it| it.data_type.is_bytes());
        if !scan.nested.iter().all(|nested| is_binary(nested.column)) {
            return Err(Error::Internal("a scan's nested column is not one of its own".into()));
        }
        Ok(Self { format: Arc::new(Parquet { scan: scan.clone(), tuning }), load: None })
    }
}

impl Decoder for ParquetDecoder {
    type Format = Parquet;

    fn format(&self) -> Arc<Parquet> {
        Arc::clone(&self.format)
    }

    fn load(&mut self, ahead: &mut ReadAhead<Parquet>, filter: &mut dyn RowFilter) -> Result<()> {
        let splits = ahead.splits.clone();
        let (stream, device) = (&splits.stream, splits.stream.device());
        let partition_bytes: usize = splits.partition_types.iter().map(|of| of.width() + 1).sum();
        let with_partitions =
            |size: Size| Size { decoded: size.decoded + size.rows * partition_bytes, ..size };
        let joins = |taken: Size, filled: &[usize], next: &Reading<Parquet>| {
            let joined = taken + with_partitions(next.size);
            taken.rows == 0
                || (next.plan.filled == filled
                    && taken.stored < device.transfer_bytes()
                    && joined.rows <= device.batch_rows()
                    && joined.decoded <= device.batch_bytes())
        };

        let (mut groups, mut taken, mut reservations) = (Vec::new(), Size::default(), Vec::new());
        let mut filled = Vec::new();
        while groups.len() < MAX_JOINED
            && let Some(reading) = ahead.next_if(|next| joins(taken, &filled, next))?
        {
            filled.clone_from(&reading.plan.filled);
            let first_in_file = reading.plan.first_row(reading.number);
            let skipped = reading.plan.skipped_rows(reading.number);
            let (position, size, first_row) = (reading.position, reading.size, taken.rows);
            let marked = reading.plan.marked.clone();
            let trees = Arc::clone(&reading.plan.trees);
            reservations.push(stream.reserve(2 * size.stored)?);
            match upload(stream, reading)? {
                Ok(chunks) => {
                    taken = taken + with_partitions(size);
                    taken.decoded +=
                        chunks.iter().flatten().map(|c| c.contents.growth).sum::<usize>();
                    groups.push(Group {
                        position,
                        rows: first_row..taken.rows,
                        first_in_file,
                        skipped,
                        marked,
                        chunks,
                        trees,
                    });
                }
                Err(refusal) => ahead.hand_over(position, &refusal),
            }
        }
        if groups.is_empty() {
            return Ok(());
        }

        let positions: Vec<_> = groups.iter().map(|group| group.position).collect();
        let mut load = Load::new(&splits, &self.format, groups, taken)?;
        match load.verify(filter)? {
            Ok(()) => self.load = Some(load),
            // The row groups that shared the batch go too.
            Err((group, fault)) => {
                ahead.leave(&positions, &ahead.reason(positions[group].split, &fault.into()));
            }
        }
        Ok(())
    }

    fn next(&mut self, filter: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        let Some(load) = &mut self.load else { return Ok(None) };
        let rows = load.next(filter)?;
        self.load.take_if(|_| rows.is_none());
        Ok(rows.map(|(kept, read)| Scanned::Rows { kept, read }))
    }
}

/// Each chunk is copied while reader threads are at work on the next.
fn upload(stream: &Stream, reading: Reading<Parquet>) -> Result<Readable<Vec<Option<Chunk>>>> {
    let mut chunks = Vec::new();
    for part in reading.parts {
        match part.map(|chunk| chunk.wait(stream)).transpose()?.transpose() {
            Ok(chunk) => chunks.push(chunk.map(|chunk| chunk.upload(stream)).transpose()?),
            Err(refusal) => return Ok(Err(refusal)),
        }
        if reading.is_by_part {
            stream.sync()?;
        }
    }
    Ok(Ok(chunks))
}

fn stays_within(predicate: &Predicate, columns: usize) -> bool {
    match predicate {
        Predicate::IsNull(column)
        | Predicate::IsNotNull(column)
        | Predicate::Among { column, .. }
        | Predicate::Between { column, .. } => *column < columns,
        Predicate::And(parts) | Predicate::Or(parts) => {
            parts.iter().all(|part| stays_within(part, columns))
        }
    }
}
