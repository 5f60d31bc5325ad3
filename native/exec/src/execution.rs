//! One task's run of a plan.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Slice};
use ferro_device::Stream;

use crate::context::Context;
use crate::contract::{Demand, Source};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::exchange::{MapSummary, MapWriter, PackedPartitions, Partitions, Transport};
use crate::host::Host;
use crate::metrics::{Metrics, Totals};
use crate::operators;
use crate::plan::Plan;
use crate::stores::CachedBatch;

pub struct Execution {
    context: Rc<Context>,
    root: Source,
    writer: Option<MapWriter>,
    current: Option<Batch>,
    /// What [`Self::next_partitions`] gives next.
    ahead: Option<PackedPartitions>,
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
        let writer = plan.partitioning.map(|how| MapWriter::new(&context, how, root.types()));
        Ok(Self { writer: writer.transpose()?, context, root, current: None, ahead: None })
    }

    /// Moves to the next batch, and gives its rows. One that is `for_host` is small enough to pack.
    pub fn advance(&mut self, for_host: bool) -> Result<Option<usize>> {
        let stream = &self.context.stream;
        self.current = None;
        self.current = self.root.work(Demand::ALL, |rows| {
            let most = stream.device().transfer_bytes();
            let count = if for_host { rows.rows_within(stream, most)? } else { rows.rows() };
            Ok((rows.slice(0..count), count))
        })?;
        Ok(self.current.as_ref().map(Batch::rows))
    }

    pub fn current(&self) -> Result<&Batch> {
        self.current.as_ref().ok_or_else(|| Error::Request("there is no current batch".into()))
    }

    /// The current batch, for another execution.
    pub fn share(&self) -> Result<Slice> {
        Ok(Slice::store(self.stream(), self.current()?)?)
    }

    /// The next batch, in the form that outlives the execution. Small ones are joined first.
    pub fn next_cached(&mut self) -> Result<Option<CachedBatch>> {
        let stream = &self.context.stream;
        self.root.work_in_bulk(|rows| Ok((CachedBatch::new(stream, rows)?, rows.rows())))
    }

    /// The next batch's rows for each partition, packed, or `None` where there are none.
    pub fn next_partitions(&mut self) -> Result<Option<Partitions>> {
        let first = self.ahead.take().map_or_else(|| self.write(), |it| Ok(Some(it)))?;
        let Some(PackedPartitions(parts)) = first else { return Ok(None) };
        self.ahead = self.write()?;
        parts.wait(self.stream())?.map(Some)
    }

    /// Runs to the end, into the shuffle store.
    pub fn write_resident(&mut self, shuffle: i32, map: i64) -> Result<()> {
        let chunks = std::iter::from_fn(|| self.write().transpose()).collect::<Result<_>>()?;
        self.context.engine.shuffles.insert(shuffle, map, chunks);
        Ok(())
    }

    fn write<T: Transport>(&mut self) -> Result<Option<T>> {
        self.writer.as_mut().ok_or_else(not_a_shuffle)?.next(&self.context, &mut self.root)
    }

    pub fn map_summary(&self) -> Result<&MapSummary> {
        Ok(&self.writer.as_ref().ok_or_else(not_a_shuffle)?.summary)
    }

    pub fn stream(&self) -> &Stream {
        &self.context.stream
    }

    pub fn metrics(&self) -> Vec<Metrics> {
        self.context.metrics.snapshot()
    }

    pub fn totals(&self) -> Totals {
        self.context.metrics.totals()
    }
}

fn not_a_shuffle() -> Error {
    Error::Request("the plan has no partitioning".into())
}
