//! Batches from the JVM: packed rows, shuffle blocks, or another execution's output.

use std::collections::VecDeque;
use std::rc::Rc;

use ferro_column::compact::{claimed_size, expand, is_compact};
use ferro_column::packed::Packed;
use ferro_column::{Batch, Slice};
use ferro_io::{Pending, WORKERS};
use ferro_plan::DataType;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::{Error, Result};
use crate::host::Piece;
use crate::neighbours::Fetch;

/// Uploads start this small and grow, so that a limit in Spark does not read far ahead.
const FIRST_UPLOAD_BYTES: usize = 1 << 20;
const UPLOAD_GROWTH: usize = 8;
const WORTH_A_WORKER: usize = 128 << 10;

pub struct Reader {
    slot: u32,
    types: Vec<DataType>,
    upload_bytes: usize,
    /// What the JVM gave when it was asked for more packed rows.
    peeked: Option<Piece>,
    resident: VecDeque<Slice>,
    /// What comes after those.
    fetch: Option<Fetch>,
}

impl Reader {
    pub fn open(context: &Rc<Context>, slot: u32, types: Vec<DataType>) -> Source {
        Source::new(context, types.clone(), Self::new(slot, types))
    }

    pub fn new(slot: u32, types: Vec<DataType>) -> Self {
        Self {
            slot,
            types,
            upload_bytes: FIRST_UPLOAD_BYTES,
            peeked: None,
            resident: VecDeque::new(),
            fetch: None,
        }
    }

    fn upload(&mut self, context: &Context, first: Vec<u8>, demand: Demand) -> Result<Batch> {
        let device = context.stream.device();
        let most_bytes =
            self.upload_bytes.min(device.batch_bytes() / 4).min(device.transfer_bytes());
        self.upload_bytes = most_bytes * UPLOAD_GROWTH;
        let (mut rows, mut bytes, mut pieces) = (0usize, 0usize, Vec::new());
        let mut next = Some(Piece::Packed(first));
        while let Some(Piece::Packed(piece)) = next {
            rows = rows.saturating_add(Packed::claimed_rows(&piece));
            let (size, packed) = to_packed(piece);
            bytes = bytes.saturating_add(size);
            pieces.push(packed);
            // Rows without columns take no bytes, so each also counts as one.
            let has_room = bytes < most_bytes && rows < most_bytes.min(demand.rows());
            next = if has_room { context.host.next_ahead(self.slot)? } else { None };
        }
        self.peeked = next;
        let pieces = pieces.into_iter().map(|piece| piece.wait(&context.stream)?);
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let parsed: Result<Vec<_>, _> =
            pieces.iter().map(|bytes| Packed::parse(bytes, &self.types)).collect();
        Ok(Batch::unpack(&context.stream, &parsed?)?)
    }

    /// Queues a neighbour's blocks until there are enough for a batch.
    fn fetch(&mut self, context: &Context, rows: usize) -> Result<()> {
        let Context { engine, stream, metrics, .. } = context;
        let queued = |size: fn(&Slice) -> usize| self.resident.iter().map(size).sum::<usize>();
        let (mut queued_rows, mut bytes) = (queued(Slice::rows), queued(Slice::bytes));
        while queued_rows < rows
            && bytes < stream.device().batch_bytes() / 2
            && let Some(fetch) = &mut self.fetch
        {
            match fetch.next(&engine.neighbours, stream, &self.types, rows - queued_rows)? {
                Some(slice) => {
                    metrics.count(|totals| totals.resident_rows += slice.rows());
                    (queued_rows, bytes) = (queued_rows + slice.rows(), bytes + slice.bytes());
                    self.resident.push_back(slice);
                }
                None => self.fetch = None,
            }
        }
        Ok(())
    }

    fn checked(&self, batch: Batch) -> Result<Option<Batch>> {
        if batch.types() != self.types {
            return Err(Error::Request(format!(
                "the plan expects {:?}, not {:?}",
                self.types,
                batch.types()
            )));
        }
        Ok(Some(batch))
    }
}

/// With its size. A worker expands a large compact batch while the task reads the next.
fn to_packed(piece: Vec<u8>) -> (usize, Pending<ferro_device::Result<Vec<u8>>>) {
    if !is_compact(&piece) {
        return (piece.len(), Pending::deferred(|| Ok(piece)));
    }
    let (size, work) = (claimed_size(&piece), move || expand(&piece));
    (size, if size < WORTH_A_WORKER { Pending::deferred(work) } else { WORKERS.spawn(work) })
}

impl Operator for Reader {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let rows = context.batch_rows(&self.types).min(demand.rows());
        self.fetch(context, rows)?;
        while self.resident.is_empty() {
            match self
                .peeked
                .take()
                .map_or_else(|| context.host.next(self.slot), |it| Ok(Some(it)))?
            {
                None => return Ok(None),
                Some(Piece::Shared(rows)) => return self.checked(rows.load(&context.stream)?),
                Some(Piece::Packed(bytes)) => return self.upload(context, bytes, demand).map(Some),
                Some(Piece::Cached { id, columns }) => {
                    let cached = context.engine.cached.get(id)?;
                    return self.checked(cached.load(
                        &context.stream,
                        &columns,
                        0..cached.rows(),
                    )?);
                }
                Some(Piece::Resident { neighbour: Some(neighbour), shuffle, runs }) => {
                    self.fetch = Some(Fetch::new(neighbour, shuffle, runs));
                    self.fetch(context, rows)?;
                }
                Some(Piece::Resident { neighbour: None, shuffle, runs }) => {
                    self.resident.extend(context.engine.shuffles.slices(shuffle, &runs)?);
                    let rows: usize = self.resident.iter().map(Slice::rows).sum();
                    context.metrics.count(|totals| totals.resident_rows += rows);
                }
            }
        }
        let batch = context.take_rows(&self.types, &mut self.resident, rows)?;
        self.checked(batch)
    }
}
