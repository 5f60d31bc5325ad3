//! One task's run of a plan.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::packed::Packed;
use ferro_column::{Batch, Slice, Stored};
use ferro_compute::{Partitioned, Partitioner};
use ferro_device::Stream;
use ferro_plan::{DataType, Partitioning, Plan, Scheme};

use crate::context::Context;
use crate::evaluate::Site;
use crate::shuffle::Chunk;
use crate::source::Source;
use crate::{CachedBatch, Engine, Error, Host, Metrics, Result, operators};

pub struct Execution {
    context: Rc<Context>,
    root: Source,
    partitioning: Option<(Site, Partitioner)>,
    /// The id of the partitioning's metrics.
    measured: Option<usize>,
    current: Option<Batch>,
}

impl Execution {
    pub fn open(
        engine: Arc<Engine>,
        stream: Stream,
        host: Rc<dyn Host>,
        plan: Plan,
    ) -> Result<Self> {
        let context = Rc::new(Context { engine, stream, host, metrics: Default::default() });
        let root = operators::open(&context, plan.root)?;
        let measured = plan.partitioning.as_ref().and_then(|how| how.measured);
        measured.inspect(|&id| context.metrics.declare(id));
        let partitioning = plan.partitioning.map(|how| partitioner(&context, how, root.types()));
        Ok(Self { partitioning: partitioning.transpose()?, context, root, measured, current: None })
    }

    /// Moves to the next batch, and gives its rows.
    pub fn advance(&mut self) -> Result<Option<usize>> {
        self.current = None;
        self.current =
            if self.partitioning.is_some() { self.root.next_full()? } else { self.root.next()? };
        Ok(self.current.as_ref().map(Batch::rows))
    }

    /// The same, but the batch is small enough to be packed.
    pub fn advance_for_host(&mut self) -> Result<Option<usize>> {
        let Some(rows) = self.advance()? else { return Ok(None) };
        let (stream, batch) = (&self.context.stream, self.current()?.clone());
        let fitting = batch.rows_within(stream, stream.device().transfer_bytes())?;
        if fitting < rows {
            self.root.put_back(vec![Slice::store(stream, &batch.slice(fitting..rows))?]);
            self.current = Some(batch.slice(0..fitting));
        }
        Ok(Some(fitting))
    }

    /// The next batch, in the form that outlives the execution. Small ones are joined first.
    pub fn next_cached(&mut self) -> Result<Option<CachedBatch>> {
        let batch = self.root.next_full()?;
        batch.map(|batch| CachedBatch::new(&self.context.stream, &batch)).transpose()
    }

    pub fn current(&self) -> Result<&Batch> {
        self.current.as_ref().ok_or_else(|| Error::Request("there is no current batch".into()))
    }

    pub fn stream(&self) -> &Stream {
        &self.context.stream
    }

    pub fn metrics(&self) -> Vec<Metrics> {
        self.context.metrics.snapshot()
    }

    /// The current batch's rows for each partition, packed, or `None` where there are none.
    pub fn pack_partitions(&mut self) -> Result<Vec<Option<Vec<u8>>>> {
        let (partitioned, bytes) = self.partition(|stream, batch| batch.pack(stream))?;
        let packed = Packed::parse(&bytes, self.root.types())?;
        Ok(partitioned
            .ranges()
            .map(|rows| (!rows.is_empty()).then(|| packed.slice(rows).to_vec()))
            .collect())
    }

    /// Runs to the end, into the shuffle store. Gives each partition's bytes, and the total of rows.
    pub fn write_resident(&mut self, shuffle: i32, map: i64) -> Result<(Vec<usize>, usize)> {
        let mut sizes =
            vec![0; self.partitioning.as_ref().ok_or_else(not_a_shuffle)?.1.partitions()];
        let (mut chunks, mut total_rows) = (Vec::new(), 0);
        while let Some(rows) = self.advance()? {
            let (partitioned, stored) = self.partition(Stored::new)?;
            let row_bytes = stored.bytes().div_ceil(rows).max(1);
            sizes
                .iter_mut()
                .zip(partitioned.ranges())
                .for_each(|(size, part)| *size += part.len() * row_bytes);
            chunks.push(Chunk { rows: stored.into(), offsets: partitioned.offsets });
            total_rows += rows;
        }
        self.context.engine.shuffles.insert(shuffle, map, chunks);
        Ok((sizes, total_rows))
    }

    /// Partitions the current batch, and has `write` put it where it goes.
    fn partition<T>(
        &mut self,
        write: impl FnOnce(&Stream, &Batch) -> ferro_device::Result<T>,
    ) -> Result<(Partitioned, T)> {
        let (batch, Context { stream, metrics, .. }) = (self.current()?.clone(), &*self.context);
        let (keys, partitioner) = self.partitioning.as_mut().ok_or_else(not_a_shuffle)?;
        let work = || -> Result<_> {
            let partitioned = partitioner.split(stream, &batch, &keys.evaluate(stream, &batch)?)?;
            let written = write(stream, &partitioned.batch)?;
            Ok((partitioned, written))
        };
        let Some(id) = self.measured else { return work() };
        metrics.add_rows(id, batch.rows());
        stream.named(&"GpuExchange".into(), || metrics.measure(stream, id, work))
    }
}

fn not_a_shuffle() -> Error {
    Error::Request("the plan has no partitioning".into())
}

fn partitioner(
    context: &Context,
    how: Partitioning,
    input: &[DataType],
) -> Result<(Site, Partitioner)> {
    let stream = &context.stream;
    let keys = Site::new(context, &how.keys, input)?;
    let partitioner = match how.scheme {
        Scheme::Hash => Partitioner::hash(how.partitions),
        Scheme::Hashed => Partitioner::hashed(how.partitions),
        Scheme::RoundRobin { slot } => {
            Partitioner::round_robin(how.partitions, context.parameters(slot)?)
        }
        Scheme::Range { order, bounds } => {
            let bounds = Batch::unpack(stream, &[Packed::parse(&bounds, keys.types())?])?;
            Partitioner::range(stream, how.partitions, &bounds, &order)?
        }
    };
    Ok((keys, partitioner))
}
