//! Hash and nested-loop joins: one side is built into a table, and the other streams past it.

mod band;
mod buckets;
mod build;
mod first_match;
mod probe;
mod spec;

use std::rc::Rc;
use std::sync::Arc;

use crate::plan::{self, JoinKind, Operator as Node, Side};
use ferro_column::Batch;
use ferro_plan::{DataType, Expr};

use self::band::Band;
use self::buckets::Large;
use self::build::{left_should_stream, smaller_side, try_build};
use self::probe::Probe;
use self::spec::{Both, Condition, Layout, Origin, Spec, opposite};
use super::broadcast::BroadcastReader;
use super::row_by_row;
use crate::context::Context;
use crate::contract::TestKind;
use crate::contract::{Demand, Operator, RowTest, Source, pick};
use crate::error::{Error, Result};
use crate::expression::Site;
use crate::stores::Built;

pub fn open(
    context: &Rc<Context>,
    plan: plan::Join,
    child: impl Fn(Box<Node>) -> Result<Source>,
) -> Result<Source> {
    if plan.kind == JoinKind::NullAwareAnti && plan.build != Some(Side::Right) {
        return Err(Error::Request("a null-aware anti join builds on its right side".into()));
    }
    let mut shared = None;
    let mut open_side = |side, node: Box<Node>, keys: &ferro_plan::Expressions| -> Result<_> {
        let input = match *node {
            Node::Broadcast { slot, id, ref types } if plan.build == Some(side) => {
                let placeholder = Source::replay(context, types, []);
                shared = Some((
                    BroadcastReader::new(context, slot, id, types.clone()),
                    keys.list.clone(),
                ));
                placeholder
            }
            _ => child(node)?,
        };
        Ok((Site::new(context, keys, input.types())?, Layout::of_side(side, input.types()), input))
    };
    let (left_keys, left_columns, left) = open_side(Side::Left, plan.left, &plan.left_keys)?;
    let (right_keys, right_columns, right) = open_side(Side::Right, plan.right, &plan.right_keys)?;

    let both = Layout([&left_columns.0[..], &right_columns.0].concat());
    let (kind, last_first) = (plan.kind, plan.last_first);
    let compile = |plan| Condition::new(context, plan, &both, !kind.gives_pairs()).map(Rc::new);
    let condition = plan.condition.map(compile).transpose()?;
    let band =
        plan.band.map(|band| Band::new(context, *band, left.types(), right.types())).transpose()?;
    let finishes_rows =
        plan.finishes_rows && condition.as_ref().is_some_and(|it| it.strict.0.raises());
    let keys = Both([left_keys, right_keys]);
    let spec = Rc::new(Spec { kind, keys, condition, band, last_first, finishes_rows });
    let mut output = if kind.gives_pairs() { both } else { left_columns };
    output
        .0
        .extend((plan.kind == JoinKind::Existence).then_some((Origin::Matched, DataType::Boolean)));

    let unbuilt = Unbuilt { spec, output, inputs: Both([left, right]), build: plan.build, shared };
    Ok(Source::new(context, unbuilt.output.types(), Join { unbuilt: Some(unbuilt), running: None }))
}

struct Join {
    unbuilt: Option<Unbuilt>,
    running: Option<Source>,
}

struct Unbuilt {
    spec: Rc<Spec>,
    output: Layout,
    inputs: Both<Source>,
    build: Option<Side>,
    /// A broadcast that stands for the build side's input, with the keys that name its table.
    shared: Option<(BroadcastReader, Vec<Expr>)>,
}

impl Operator for Join {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        if let Some(unbuilt) = self.unbuilt.take() {
            self.running = Some(unbuilt.start(context)?);
        }
        self.running.as_mut().map_or(Ok(None), |rows| rows.pass(demand))
    }

    /// A row may be dropped below the join unless that leaves a row of the other side unmatched.
    fn push_test(&mut self, test: RowTest) -> bool {
        let Some(Unbuilt { spec, output, inputs, .. }) = &mut self.unbuilt else { return false };
        [Side::Left, Side::Right].into_iter().any(|side| {
            let below = test.through(|column| output.origin(column, side));
            !spec.raises()
                && !spec.judges(opposite(side))
                && below.is_some_and(|test| inputs[side].push_test(test))
        })
    }

    fn push_columns(&mut self, columns: &[usize]) -> bool {
        let Some(Unbuilt { output, .. }) = &mut self.unbuilt else { return false };
        output.0 = pick(&output.0, columns);
        true
    }
}

impl Unbuilt {
    fn start(self, context: &Rc<Context>) -> Result<Source> {
        let Self { spec, output, mut inputs, build, shared } = self;
        let mut side = build.map_or_else(|| smaller_side(&mut inputs), Ok)?;
        if build.is_none() && side == Side::Left {
            let rows = inputs[side].store_all()?;
            if left_should_stream(context, &spec, inputs[side].types(), &rows)? {
                side = Side::Right;
            }
            inputs[Side::Left].put_back(rows);
        }
        let [mut built_input, mut probe] = inputs.starting_at(side);
        let (types, keys) = (built_input.types().to_vec(), &spec.keys[side]);
        let (built, rows) = match shared {
            Some((mut reader, name)) => {
                let rows = reader.rows(context)?;
                let build = || try_build(context, keys, &types, &rows);
                (reader.shared.table(&name).get_or_make(&context.stream, build)?, rows)
            }
            None => {
                let rows = built_input.store_all()?;
                (try_build(context, keys, &types, &rows)?, rows)
            }
        };
        if let Some(built) = built {
            // Spark does not evaluate the keys then.
            if spec.kind == JoinKind::LeftAnti && side == Side::Right && built.rows.rows() == 0 {
                let columns = (0..output.0.len()).filter_map(|at| output.origin(at, Side::Left));
                return Ok(row_by_row::columns(context, probe, columns.collect()));
            }
            if let Some(test) = key_test(context, &spec, opposite(side), &built) {
                probe.push_test(test);
            }
            return Probe::open(context, &spec, &output, (opposite(side), probe), vec![built]);
        }
        let promises_order = build.is_some() && !spec.judges(side);
        let open = if promises_order { buckets::open_in_order } else { buckets::open };
        open(context, &spec, &output, Large { side, types, rows }, probe)
    }
}

/// The test that drops, further down, the probe rows that this join would drop.
fn key_test(context: &Context, spec: &Spec, probe_side: Side, built: &Built) -> Option<RowTest> {
    let columns = spec.keys[probe_side].as_columns().filter(|columns| !columns.is_empty())?;
    let is_small = built.table.bytes() <= 4 * context.stream.device().batch_bytes();
    (is_small && spec.needs_a_match(probe_side))
        .then(|| RowTest { columns, kind: TestKind::Keys(Arc::clone(&built.table)) })
}
