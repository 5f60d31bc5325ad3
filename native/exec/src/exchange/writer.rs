//! The map side of a shuffle.

use ferro_column::Batch;
use ferro_column::packed::Packed;
use ferro_compute::{Partitioner, checksum};
use ferro_plan::DataType;

use super::transport::Transport;
use crate::context::Context;
use crate::contract::Source;
use crate::error::Result;
use crate::expression::Site;
use crate::plan::{Partitioning, Scheme};

/// What Spark is told of a map task's output.
#[derive(Clone, Debug, Default)]
pub struct MapSummary {
    /// For each partition, and zero only if it is empty. Strings that share their text on the device
    /// count in full, as they will wherever they go.
    pub bytes: Vec<usize>,
    pub rows: usize,
    pub text_bytes: usize,
}

pub struct MapWriter {
    keys: Site,
    partitioner: Partitioner,
    /// The id of its metrics.
    measured: Option<usize>,
    sums_up: bool,
    pub summary: MapSummary,
}

impl MapWriter {
    pub fn new(context: &Context, how: Partitioning, input: &[DataType]) -> Result<Self> {
        let Partitioning { partitions, keys, scheme, measured, checksum } = how;
        let (stream, keys) = (&context.stream, Site::new(context, &keys, input)?);
        let partitioner = match scheme {
            Scheme::Hash => Partitioner::hash(partitions),
            Scheme::Hashed => Partitioner::hashed(partitions),
            Scheme::RoundRobin { slot } => {
                Partitioner::round_robin(partitions, context.parameters(slot)?)
            }
            Scheme::Range { order, bounds } => {
                let bounds = Batch::unpack(stream, &[Packed::parse(&bounds, keys.types())?])?;
                Partitioner::range(stream, partitions, &bounds, &order)?
            }
        };
        measured.inspect(|&id| context.metrics.declare(id));
        let summary = MapSummary { bytes: vec![0; partitions], ..MapSummary::default() };
        Ok(Self { keys, partitioner, measured, sums_up: checksum, summary })
    }

    pub fn next<T: Transport>(
        &mut self,
        context: &Context,
        input: &mut Source,
    ) -> Result<Option<T>> {
        let Context { stream, metrics, .. } = context;
        input.work_in_bulk(|rows| {
            let Some(id) = self.measured else { return self.write(context, rows) };
            let write = || metrics.measure(stream, id, || self.write(context, rows));
            stream
                .named(&"GpuExchange".into(), write)
                .inspect(|(_, rows)| metrics.add_rows(id, *rows))
        })
    }

    /// Writes some first rows, and says how many.
    fn write<T: Transport>(&mut self, context: &Context, rows: &Batch) -> Result<(T, usize)> {
        let stream = &context.stream;
        let rows = rows.slice(0..T::fitting_rows(stream, rows)?);
        let keys = self.keys.evaluate(stream, &rows)?;
        let partitioned = self.partitioner.split(stream, &rows, &keys, self.summary.rows)?;
        let (written, text) = (T::new(stream, &partitioned)?, partitioned.text_bytes(stream)?);
        if self.sums_up {
            context.add_checksum(checksum(
                stream,
                &rows.clone().with_columns(partitioned.ids.clone()),
            )?);
        }

        let row_bytes = rows.bytes().div_ceil(rows.rows()).max(1);
        for ((bytes, part), text) in
            self.summary.bytes.iter_mut().zip(partitioned.ranges()).zip(text)
        {
            *bytes += part.len() * row_bytes + text;
            self.summary.text_bytes += text;
        }
        self.summary.rows += rows.rows();
        Ok((written, rows.rows()))
    }
}
