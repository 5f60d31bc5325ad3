//! Hash aggregation. Each batch is reduced on its own, and the states are merged as they pile up.

use std::mem;
use std::rc::Rc;

use ferro_column::{Batch, Stored};
use ferro_compute::{Aggregation, result_types};
use ferro_device::Stream;

use crate::Result;
use crate::context::Context;
use crate::source::{Operator, Source, working_bytes};

pub fn open(context: &Rc<Context>, plan: ferro_plan::Aggregate) -> Result<Source> {
    let input = super::open(context, *plan.input)?;
    let mut types: Vec<_> = plan.keys.iter().map(|&key| input.types()[key]).collect();
    types.extend(
        plan.reductions.iter().flat_map(|reduction| result_types(reduction, input.types())),
    );
    let aggregation = Aggregation::new(input.types(), &plan.keys, &plan.reductions);
    let owes_a_row = plan.keys.is_empty();
    Ok(Source::new(
        context,
        types,
        Aggregate { input, aggregation, partial: plan.partial, owes_a_row },
    ))
}

struct Aggregate {
    input: Source,
    aggregation: Aggregation,
    partial: bool,
    /// Without keys there is a result even for no input.
    owes_a_row: bool,
}

impl Operator for Aggregate {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        let stream = &context.stream;
        let batch_bytes = stream.device().batch_bytes();
        let mut states = Vec::new();
        let (mut bytes, mut merge_at) = (0, batch_bytes);
        while let Some(rows) = self.input.next_full()? {
            let state = Stored::new(stream, &self.aggregation.update(stream, &rows)?)?;
            drop(rows);
            bytes += state.bytes();
            states.push(state);
            if bytes > merge_at {
                let merged = Stored::new(stream, &self.merge(stream, mem::take(&mut states))?)?;
                // Waiting for the size to double keeps the total work linear.
                (bytes, merge_at) = (merged.bytes(), batch_bytes.max(2 * merged.bytes()));
                states.push(merged);
                // The states hardly shrink, so the final aggregate may as well have them.
                if self.partial && !self.owes_a_row && bytes > batch_bytes / 2 {
                    break;
                }
            }
        }
        let owes_a_row = mem::take(&mut self.owes_a_row);
        let state = match (states.is_empty(), owes_a_row) {
            (true, false) => return Ok(None),
            (true, true) => {
                self.aggregation.update(stream, &Batch::empty(stream, self.input.types())?)?
            }
            (false, _) => self.merge(stream, states)?,
        };
        Ok(Some(self.aggregation.finish(stream, &state)?))
    }
}

impl Aggregate {
    /// Merges one or more states.
    fn merge(&self, stream: &Stream, states: Vec<Stored>) -> Result<Batch> {
        if let [only] = &states[..] {
            return Ok(only.load(stream)?);
        }
        let _reservation = stream.reserve(working_bytes(&states));
        Ok(self.aggregation.merge(stream, &Stored::concat(stream, &[], states)?)?)
    }
}
