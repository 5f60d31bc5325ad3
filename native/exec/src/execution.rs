//! One task's run of a plan.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::packed::Packed;
use ferro_column::{Batch, Stored};
use ferro_compute::{Partitioned, Partitioner};
use ferro_device::Stream;
use ferro_plan::{DataType, Partitioning, Plan, Scheme};

use crate::context::Context;
use crate::evaluate::Site;
use crate::shuffle::Chunk;
use crate::source::Source;
use crate::{Engine, Error, Host, Metrics, Result, operators};

pub struct Execution {
    context: Rc<Context>,
    root: Source,
    partitioning: Option<(Site, Partitioner)>,
    current: Option<Batch>,
}

impl Execution {
    pub fn open(
        engine: Arc<Engine>,
        stream: Stream,
        host: Box<dyn Host>,
        plan: Plan,
    ) -> Result<Self> {
        let context = Rc::new(Context { engine, stream, host, metrics: Default::default() });
        let root = operators::open(&context, plan.root)?;
        let partitioning = plan.partitioning.map(|how| partitioner(&context, how, root.types()));
        Ok(Self { partitioning: partitioning.transpose()?, context, root, current: None })
    }

    /// Moves to the next batch, and gives its rows.
    pub fn advance(&mut self) -> Result<Option<usize>> {
        self.current = None;
        self.current =
            if self.partitioning.is_some() { self.root.next_full()? } else { self.root.next()? };
        Ok(self.current.as_ref().map(Batch::rows))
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
        let partitioned = self.partition()?;
        let bytes = partitioned.batch.pack(self.stream())?;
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
            let partitioned = self.partition()?;
            let stored = Stored::new(self.stream(), &partitioned.batch)?;
            let row_bytes = stored.bytes().div_ceil(rows).max(1);
            sizes
                .iter_mut()
                .zip(partitioned.ranges())
                .for_each(|(size, part)| *size += part.len() * row_bytes);
            chunks.push(Chunk { rows: stored, offsets: partitioned.offsets });
            total_rows += rows;
        }
        self.context.engine.shuffles.insert(shuffle, map, chunks);
        Ok((sizes, total_rows))
    }

    fn partition(&mut self) -> Result<Partitioned> {
        let (batch, stream) = (self.current()?.clone(), &self.context.stream);
        let (keys, partitioner) = self.partitioning.as_mut().ok_or_else(not_a_shuffle)?;
        Ok(partitioner.split(stream, &batch, &keys.evaluate(stream, &batch)?)?)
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
    let keys = Site::new(stream, &how.keys, input)?;
    let partitioner = match how.scheme {
        Scheme::Hash => Partitioner::hash(how.partitions),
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
