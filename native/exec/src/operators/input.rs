//! Batches from the JVM: packed rows, shuffle blocks, or another execution's output.

use std::collections::VecDeque;
use std::rc::Rc;

use ferro_column::packed::Packed;
use ferro_column::{Batch, Slice};
use ferro_plan::DataType;

use crate::context::Context;
use crate::source::{Operator, Source};
use crate::{Error, Piece, Result};

/// Uploads start this small and grow, so that a limit above does not read far ahead.
const FIRST_UPLOAD_BYTES: usize = 1 << 20;
const UPLOAD_GROWTH: usize = 8;

pub fn open(context: &Rc<Context>, slot: u32, types: Vec<DataType>) -> Source {
    Source::new(context, types.clone(), Input::new(slot, types))
}

pub struct Input {
    slot: u32,
    types: Vec<DataType>,
    upload_bytes: usize,
    /// What the JVM gave when it was asked for more packed rows.
    peeked: Option<Option<Piece>>,
    resident: VecDeque<Slice>,
}

impl Input {
    pub fn new(slot: u32, types: Vec<DataType>) -> Self {
        Self {
            slot,
            types,
            upload_bytes: FIRST_UPLOAD_BYTES,
            peeked: None,
            resident: VecDeque::new(),
        }
    }

    fn upload(&mut self, context: &Context, first: Vec<u8>) -> Result<Batch> {
        let device = context.stream.device();
        let most_bytes =
            self.upload_bytes.min(device.batch_bytes() / 4).min(device.transfer_bytes());
        self.upload_bytes = most_bytes * UPLOAD_GROWTH;
        // Rows without columns take no bytes, so each also counts as one.
        let size = |packed: &[u8]| packed.len().max(Packed::claimed_rows(packed));
        let (mut bytes, mut pieces) = (size(&first), vec![first]);
        while bytes < most_bytes && self.peeked.is_none() {
            match context.host.next(self.slot)? {
                Some(Piece::Packed(more)) => {
                    bytes = bytes.saturating_add(size(&more));
                    pieces.push(more);
                }
                other => self.peeked = Some(other),
            }
        }
        let parsed: Result<Vec<_>, _> =
            pieces.iter().map(|bytes| Packed::parse(bytes, &self.types)).collect();
        Ok(Batch::unpack(&context.stream, &parsed?)?)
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

impl Operator for Input {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        while self.resident.is_empty() {
            match self.peeked.take().map_or_else(|| context.host.next(self.slot), Ok)? {
                None => return Ok(None),
                Some(Piece::Batch(batch)) => return self.checked(batch),
                Some(Piece::Packed(bytes)) => return self.upload(context, bytes).map(Some),
                Some(Piece::Cached { id, columns }) => {
                    let cached = context.engine.cached.get(id)?;
                    return self.checked(cached.load(
                        &context.stream,
                        &columns,
                        0..cached.rows(),
                    )?);
                }
                Some(Piece::Resident { shuffle, runs }) => {
                    for run in &runs {
                        self.resident.extend(context.engine.shuffles.slices(shuffle, run)?);
                    }
                }
            }
        }
        let batch = context.take_batch(&self.types, &mut self.resident)?;
        self.checked(batch)
    }
}
