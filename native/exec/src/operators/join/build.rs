//! Building tables from one side of a join.

use std::sync::Arc;

use crate::plan::Side;
use ferro_column::{Batch, Slice};
use ferro_compute::{JoinTable, Matches, Pairs};
use ferro_device::{Reservation, Stream};
use ferro_plan::DataType;

use super::spec::{Both, Spec};
use crate::context::Context;
use crate::contract::{Demand, Source};
use crate::error::Result;
use crate::expression::Site;
use crate::operators::split::{total_rows, try_whole};
use crate::stores::Built;

/// A join that could stop at a left row's first match tests up to so many pairs for each right row instead.
const MOST_PAIRS_IN_VAIN: usize = 32;

/// Build rows and their table, for the length of one step.
pub struct Loaded {
    pub rows: Batch,
    pub table: JoinTable,
    _reservation: Reservation,
}

impl Loaded {
    pub fn new(stream: &Stream, Built { rows, table }: &Built) -> Result<Self> {
        let _reservation = stream.reserve(rows.bytes() + table.bytes())?;
        Ok(Self { rows: rows.load(stream)?, table: table.load(stream)?, _reservation })
    }

    /// The partners that the condition is to be tested on, for rows of the probe `side` and their keys.
    pub fn partners(
        &self,
        stream: &Stream,
        spec: &Spec,
        side: Side,
        rows: &Batch,
        keys: &Batch,
    ) -> Result<Matches> {
        let matches = self.table.probe(stream, keys)?;
        match &spec.band {
            Some(band) => band.narrow(stream, (side, rows), (&self.table, &self.rows), matches),
            None => Ok(matches),
        }
    }
}

/// Gives `None` if the rows are too many for one table.
pub fn try_build(
    context: &Context,
    keys: &Site,
    types: &[DataType],
    rows: &[Slice],
) -> Result<Option<Arc<Built>>> {
    let stream = &context.stream;
    try_whole(context, types, rows, |all: &Batch| {
        let table = JoinTable::build(stream, &keys.evaluate(stream, all)?)?.store(stream)?;
        Ok(Arc::new(Built { rows: Slice::store(stream, all)?, table: Arc::new(table) }))
    })
}

/// As many tables as it takes, each of some of the rows.
pub fn build_pieces(
    context: &Context,
    keys: &Site,
    types: &[DataType],
    rows: Vec<Slice>,
) -> Result<Vec<Arc<Built>>> {
    let (mut pieces, mut waiting) = (Vec::new(), vec![rows]);
    while let Some(rows) = waiting.pop() {
        let count = total_rows(&rows);
        match try_build(context, keys, types, &rows)? {
            Some(piece) => pieces.push(piece),
            None => waiting
                .extend([count / 2..count, 0..count / 2].map(|half| Slice::range_of(&rows, half))),
        }
    }
    Ok(pieces)
}

/// Whether the left side, though smaller, had better stream. Only then can a row stop at its first match.
pub fn left_should_stream(
    context: &Context,
    spec: &Spec,
    types: &[DataType],
    rows: &[Slice],
) -> Result<bool> {
    let Some(condition) = spec.condition.as_ref().filter(|_| !spec.kind.gives_pairs()) else {
        return Ok(false);
    };
    // A later pair may fail.
    if condition.lenient.is_some() {
        return Ok(true);
    }
    let stream = &context.stream;
    let has_hot_key = try_whole(context, types, rows, |all: &Batch| {
        let table = JoinTable::build(stream, &spec.keys[Side::Left].evaluate(stream, all)?)?;
        Ok(Pairs::has_key_with_over(stream, &table, MOST_PAIRS_IN_VAIN)?)
    })?;
    Ok(has_hot_key.unwrap_or(true))
}

/// Reads from whichever side has given fewer bytes, until that side ends, and puts the rows back.
pub fn smaller_side(inputs: &mut Both<Source>) -> Result<Side> {
    let (mut bytes, mut read) = (Both([0, 0]), Both([Vec::new(), Vec::new()]));
    loop {
        let side = if bytes[Side::Right] <= bytes[Side::Left] { Side::Right } else { Side::Left };
        let Some(slice) = inputs[side].store(Demand::ALL)? else {
            inputs.0.iter_mut().zip(read.0).for_each(|(input, rows)| input.put_back(rows));
            return Ok(side);
        };
        bytes[side] += slice.bytes() + slice.rows();
        read[side].push(slice);
    }
}
