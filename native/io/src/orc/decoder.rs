//! Decodes a whole stripe at a time, since Spark can take over only at the start of one.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use ferro_column::{Batch, Stored};
use ferro_device::{Result, Stream};
use ferro_plan::OrcScan;

use super::columns::{Stop, Stripe, too_large};
use super::format::Orc;
use crate::refusal::Readable;
use crate::scan::{Decoder, ReadAhead, Reading, RowFilter, Scanned};

pub struct OrcDecoder {
    stream: Stream,
    format: Arc<Orc>,
    /// What the filter kept of the stripe's batches, each with how many rows it had.
    batches: VecDeque<(Stored, usize)>,
}

impl OrcDecoder {
    pub fn new(stream: &Stream, scan: &OrcScan) -> Self {
        Self {
            stream: stream.clone(),
            format: Arc::new(Orc(scan.clone())),
            batches: VecDeque::new(),
        }
    }

    fn decode(&self, reading: Reading<Orc>) -> Result<Readable<Batch>> {
        let (stream, wanted) = (&self.stream, &reading.plan.stripes[reading.number]);
        let mut expanded = Vec::new();
        for (part, &(column, kind, _)) in reading.parts.into_iter().zip(&wanted.streams) {
            match part.map(|part| part.wait(stream)).transpose()?.transpose() {
                Ok(found) => expanded.extend(found.map(|found| ((column, kind), found))),
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        let row_bytes: usize = reading.plan.trees.iter().map(|it| it.data_type().width() + 1).sum();
        let bytes = expanded.iter().map(|(_, it)| it.size).sum::<usize>()
            + 2 * reading.size.rows * row_bytes;
        let decoded = stream.attempt(bytes, || {
            let upload =
                |(key, found): (_, super::streams::HostStream)| Ok((key, found.upload(stream)?));
            let streams = expanded.into_iter().map(upload).collect::<Result<HashMap<_, _>>>()?;
            let (epoch, is_odd) = (self.format.0.zone.epoch, stream.filled::<u8>(1, 0)?);
            let stripe = Stripe { stream, streams, encodings: &wanted.encodings, epoch, is_odd };
            match stripe.decode(&reading.plan.trees, reading.size.rows) {
                Ok(batch) => Ok(Ok(batch)),
                Err(Stop::Refused(refusal)) => Ok(Err(refusal)),
                Err(Stop::Device(error)) => Err(error),
            }
        })?;
        Ok(decoded.unwrap_or_else(|| Err(too_large())))
    }
}

impl Decoder for OrcDecoder {
    type Format = Orc;

    fn format(&self) -> Arc<Orc> {
        Arc::clone(&self.format)
    }

    fn load(&mut self, ahead: &mut ReadAhead<Orc>, filter: &mut dyn RowFilter) -> Result<()> {
        let Some(reading) = ahead.next_if(|_| true)? else { return Ok(()) };
        let (stream, position) = (&self.stream, reading.position);
        let all = match self.decode(reading)? {
            Ok(all) => all,
            Err(refusal) => {
                ahead.hand_over(position, &refusal);
                return Ok(());
            }
        };
        let types = [&all.types()[..], &ahead.splits.partition_types].concat();
        let step = Batch::ideal_rows(stream.device(), &types);
        for start in (0..all.rows()).step_by(step) {
            let rows = all.slice(start..all.rows().min(start + step));
            let constants = ahead.splits.partition_columns(position.split, rows.rows())?;
            let (read, rows) = (rows.rows(), rows.with_columns(constants.into_columns()));
            self.batches.push_back((Stored::new(stream, &filter.apply(stream, &rows)?)?, read));
        }
        Ok(())
    }

    fn next(&mut self, _: &mut dyn RowFilter) -> Result<Option<Scanned>> {
        let load =
            |(kept, read): (Stored, _)| Ok(Scanned::Rows { kept: kept.load(&self.stream)?, read });
        self.batches.pop_front().map(load).transpose()
    }
}
