//! Hash and nested-loop joins: one side is built into a table, and the other streams past it.

mod build;
mod probe;

use std::rc::Rc;

use ferro_column::Batch;
use ferro_plan::{DataType, JoinKind, Side};

use self::build::JoinInput;
use self::probe::Probe;
use crate::context::Context;
use crate::evaluate::Site;
use crate::source::{Operator, Source};
use crate::{Error, Result};

pub fn open(context: &Rc<Context>, plan: ferro_plan::Join) -> Result<Source> {
    if plan.kind == JoinKind::NullAwareAnti && plan.build != Some(Side::Right) {
        return Err(Error::Request("a null-aware anti join builds on its right side".into()));
    }
    let builds = |side| plan.build == Some(side);
    let left = JoinInput::open(context, *plan.left, plan.left_keys, builds(Side::Left))?;
    let right = JoinInput::open(context, *plan.right, plan.right_keys, builds(Side::Right))?;
    let both = [left.types(), right.types()].concat();
    let condition = plan
        .condition
        .map(|condition| Site::new(&context.stream, &condition, &both))
        .transpose()?;
    let types = match plan.kind {
        JoinKind::LeftSemi | JoinKind::LeftAnti | JoinKind::NullAwareAnti => left.types().to_vec(),
        JoinKind::Existence => [left.types(), &[DataType::Boolean]].concat(),
        _ => both,
    };
    let unbuilt = Unbuilt { left, right, condition, kind: plan.kind, build: plan.build };
    Ok(Source::new(context, types, Join { unbuilt: Some(unbuilt), probe: None }))
}

struct Unbuilt {
    left: JoinInput,
    right: JoinInput,
    condition: Option<Site>,
    kind: JoinKind,
    build: Option<Side>,
}

struct Join {
    unbuilt: Option<Unbuilt>,
    probe: Option<Probe>,
}

impl Operator for Join {
    fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        if let Some(Unbuilt { mut left, mut right, condition, kind, build }) = self.unbuilt.take() {
            let side = build.map_or_else(|| build::smaller_side(&mut left, &mut right), Ok)?;
            let (build, probe) = if side == Side::Left { (left, right) } else { (right, left) };
            self.probe = Probe::new(context, kind, side, build.build(context)?, probe, condition)?;
        }
        self.probe.as_mut().map_or(Ok(None), |probe| probe.next(context))
    }
}
