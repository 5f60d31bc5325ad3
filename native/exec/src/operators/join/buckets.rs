//! A join whose build side is too large for one table. Both sides are split by the hash of their
//! keys, and each pair of buckets is joined on its own.

use std::rc::Rc;

use crate::plan::{JoinKind, Side};
use ferro_column::{Batch, Column, Slice};
use ferro_compute::Partitioner;
use ferro_plan::{DataType, SortKey};

use super::build::{build_pieces, left_should_stream};
use super::probe::Probe;
use super::spec::{Both, Layout, Origin, Spec, opposite};
use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;
use crate::operators::split::{bucket_count, into_buckets, working_bytes};
use crate::operators::{row_by_row, sort};

/// The side that turned out too large.
pub struct Large {
    pub side: Side,
    pub types: Vec<DataType>,
    pub rows: Vec<Slice>,
}

/// Gives rows in no particular order.
pub fn open(
    context: &Rc<Context>,
    spec: &Rc<Spec>,
    output: &Layout,
    build: Large,
    probe: Source,
) -> Result<Source> {
    let Large { side, types, rows } = build;
    // A null in the list of a NOT IN concerns every probe row, and without keys so does every row.
    if spec.kind == JoinKind::NullAwareAnti || spec.keys[side].types().is_empty() {
        let pieces = build_pieces(context, &spec.keys[side], &types, rows)?;
        return Probe::open(context, spec, output, (opposite(side), probe), pieces);
    }
    let count = bucket_count(&rows, context.stream.device().step_bytes());
    let types = Both::with(side, types, probe.types().to_vec());
    let split = |side: Side, source| {
        let keys = |rows: &Batch| spec.keys[side].evaluate(&context.stream, rows);
        into_buckets(context, source, &Partitioner::rehash(count, 1), keys)
    };
    let built = split(side, Source::replay(context, &types[side], rows))?;
    let pairs = built.into_iter().zip(split(opposite(side), probe)?);
    let waiting = pairs.map(|(built, probed)| Both::with(side, built, probed)).collect();
    let buckets =
        Buckets { spec: Rc::clone(spec), output: output.clone(), types, waiting, current: None };
    Ok(Source::new(context, output.types(), buckets))
}

/// The same in the order of the probe side, whose rows are numbered so that a sort can restore it.
pub fn open_in_order(
    context: &Rc<Context>,
    spec: &Rc<Spec>,
    output: &Layout,
    build: Large,
    probe: Source,
) -> Result<Source> {
    let (mut numbered_output, width) = (output.clone(), output.0.len());
    let number = Origin::Column(opposite(build.side), probe.types().len());
    numbered_output.0.push((number, DataType::Int64));
    let types = [probe.types(), &[DataType::Int64]].concat();
    let probe = Source::new(context, types, Numbered { input: probe, next: 0 });

    let joined = open(context, spec, &numbered_output, build, probe)?;
    let by_number = vec![SortKey { column: width, descending: false, nulls_first: true }];
    let input = sort::open(context, joined, by_number, None);
    Ok(row_by_row::columns(context, input, (0..width).collect()))
}

struct Buckets {
    spec: Rc<Spec>,
    output: Layout,
    types: Both<Vec<DataType>>,
    waiting: Vec<Both<Vec<Slice>>>,
    current: Option<Source>,
}

impl Operator for Buckets {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        loop {
            if let Some(batch) = self.current.as_mut().map_or(Ok(None), |rows| rows.pass(demand))? {
                return Ok(Some(batch));
            }
            let Some(rows) = self.waiting.pop() else { return Ok(None) };
            let left_is_smaller =
                working_bytes(&rows[Side::Left]) < working_bytes(&rows[Side::Right]);
            let builds_left = left_is_smaller
                && !left_should_stream(
                    context,
                    &self.spec,
                    &self.types[Side::Left],
                    &rows[Side::Left],
                )?;
            let side = if builds_left { Side::Left } else { Side::Right };
            let [built, probed] = rows.starting_at(side);
            let pieces = build_pieces(context, &self.spec.keys[side], &self.types[side], built)?;
            let probe =
                (opposite(side), Source::replay(context, &self.types[opposite(side)], probed));
            self.current = Some(Probe::open(context, &self.spec, &self.output, probe, pieces)?);
        }
    }
}

struct Numbered {
    input: Source,
    next: i64,
}

impl Operator for Numbered {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let Some(rows) = self.input.pass(demand)? else { return Ok(None) };
        let numbers =
            Column::sequence(&context.stream, DataType::Int64, self.next, 1, rows.rows())?;
        self.next += rows.rows() as i64;
        Ok(Some(rows.with_columns([numbers])))
    }
}
