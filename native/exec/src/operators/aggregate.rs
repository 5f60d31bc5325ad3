//! Hash aggregation. Each batch is reduced on its own, and the states are merged as they pile up.
//! States that are too many to merge at once are split by the hash of their keys.

use std::mem;
use std::rc::Rc;

use crate::plan;
use ferro_column::{Batch, Slice};
use ferro_compute::{Aggregation, Partitioner, Reduction};
use ferro_plan::DataType;

use super::split::{bucket_count, into_buckets, total_rows, try_whole, whole};
use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

/// A partial aggregate stops looking for equal keys after a batch of at least so many rows in which
/// more than this share of them were distinct...
const SAMPLE_ROWS: usize = 20_000;
const POINTLESS_SHARE: f64 = 0.9;
/// ...but looks again after so many batches, in case the data has changed.
const BATCHES_APART: usize = 15;

/// States that still do not fit after this many splits have too few keys to be split further.
const MAX_ROUNDS: usize = 8;

pub fn open(
    context: &Rc<Context>,
    plan: plan::Aggregate,
    child: impl Fn(Box<plan::Operator>) -> Result<Source>,
) -> Result<Source> {
    let input = child(plan.input)?;
    let accumulators = plan.reductions.iter().map(Reduction::accumulator);
    let aggregation = Aggregation::new(input.types(), &plan.keys, accumulators)?;
    let types = aggregation.types().to_vec();
    let aggregate = Aggregate {
        input,
        state_types: Vec::new(),
        partial: plan.partial && (!plan.keys.is_empty() || aggregation.grows()),
        aggregation,
        owes_a_row: plan.keys.is_empty(),
        batches_apart: 0,
        ready: Vec::new(),
    };
    Ok(Source::new(context, types, aggregate))
}

struct Aggregate {
    input: Source,
    aggregation: Aggregation,
    state_types: Vec<DataType>,
    /// Whether a key may come out more than once.
    partial: bool,
    /// Without keys there is a result even for no input.
    owes_a_row: bool,
    batches_apart: usize,
    /// A stack of sets of states, each of which becomes output once it is merged.
    ready: Vec<States>,
}

struct States {
    slices: Vec<Slice>,
    /// How often they have been split.
    round: usize,
}

impl Operator for Aggregate {
    fn next(&mut self, context: &Rc<Context>, _: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        if self.ready.is_empty() {
            self.read(context)?;
        }
        while let Some(States { slices, round }) = self.ready.pop() {
            let finish = |state| Ok(self.aggregation.finish(stream, &state)?);
            if let Some(results) = self.merge(context, &slices, round, finish)? {
                return Ok(Some(results));
            }
            let count = bucket_count(&slices, stream.device().step_bytes());
            let states = Source::replay(context, &self.state_types, slices);
            let keys = |states: &Batch| Ok(states.project(0..self.aggregation.key_count()));
            let round = round + 1;
            let buckets = into_buckets(context, states, &Partitioner::rehash(count, round), keys)?;
            let buckets = buckets.into_iter().filter(|slices| !slices.is_empty());
            self.ready.extend(buckets.map(|slices| States { slices, round }));
        }
        Ok(None)
    }
}

impl Aggregate {
    /// Reads all the input or, for a partial aggregate, as much as it pays to keep.
    fn read(&mut self, context: &Context) -> Result<()> {
        let batch_bytes = context.stream.device().batch_bytes();
        let (mut states, mut bytes, mut merge_at) = (Vec::new(), 0, batch_bytes);
        while let Some(state) = self.next_state(context)? {
            if self.batches_apart > 0 {
                self.push([vec![state], states]);
                return Ok(());
            }
            bytes += state.bytes();
            states.push(state);
            if bytes <= merge_at {
                continue;
            }
            let Some(merged) = self.merge(context, &states, 0, Ok)? else {
                if self.partial {
                    self.push(states.into_iter().rev().map(|state| vec![state]));
                    return Ok(());
                }
                merge_at = usize::MAX;
                continue;
            };
            states = vec![Slice::store(&context.stream, &merged)?];
            // Waiting for the size to double keeps the total work linear.
            (bytes, merge_at) = (states[0].bytes(), batch_bytes.max(2 * states[0].bytes()));
            // The states hardly shrink, so the final aggregate may as well have them.
            if self.partial && bytes > batch_bytes / 2 {
                break;
            }
        }
        self.push([states]);
        Ok(())
    }

    /// Reduces some next rows.
    fn next_state(&mut self, context: &Context) -> Result<Option<Slice>> {
        let (stream, aggregation) = (&context.stream, &self.aggregation);
        let (is_apart, most) = (self.batches_apart > 1, aggregation.most_groups(stream.device()));
        let update = |rows: &Batch| {
            let fits = rows.rows() <= most
                || (!is_apart && aggregation.count_groups(stream, rows)? <= most);
            let rows = rows.slice(0..if fits { rows.rows() } else { most });
            let update = if is_apart { Aggregation::update_apart } else { Aggregation::update };
            Ok(((update(aggregation, stream, &rows)?, rows.rows()), rows.rows()))
        };
        let (state, rows) =
            match (self.input.work_in_bulk(update)?, mem::take(&mut self.owes_a_row)) {
                (Some(reduced), _) => reduced,
                (None, true) => update(&Batch::empty(stream, self.input.types())?)?.0,
                (None, false) => return Ok(None),
            };
        let is_pointless =
            rows >= SAMPLE_ROWS && state.rows() as f64 > POINTLESS_SHARE * rows as f64;
        let fresh = if self.partial && is_pointless { BATCHES_APART + 1 } else { 0 };
        self.batches_apart = if is_apart { self.batches_apart - 1 } else { fresh };
        self.state_types = state.types();
        Ok(Some(Slice::store(stream, &state)?))
    }

    /// The last set comes out first.
    fn push(&mut self, sets: impl IntoIterator<Item = Vec<Slice>>) {
        let sets = sets.into_iter().filter(|slices| total_rows(slices) > 0);
        self.ready.extend(sets.map(|slices| States { slices, round: 0 }));
    }

    /// Gives `None` if the states must be split first. `then` works within the merge's reservation.
    fn merge(
        &self,
        context: &Context,
        states: &[Slice],
        round: usize,
        then: impl Fn(Batch) -> Result<Batch>,
    ) -> Result<Option<Batch>> {
        let merge = |all: &Batch| then(self.aggregation.merge(&context.stream, all)?);
        match states {
            [only] if round == 0 => then(only.load(&context.stream)?).map(Some),
            _ if self.aggregation.key_count() == 0 || round == MAX_ROUNDS => {
                whole(context, &self.state_types, states, merge).map(Some)
            }
            _ => try_whole(context, &self.state_types, states, merge),
        }
    }
}
