//! The operators, and which part of a plan opens each.

mod aggregate;
mod ask;
mod broadcast;
mod checksum;
mod count;
mod draw;
mod expand;
mod join;
mod limit;
mod measured;
mod range;
mod repeat;
mod row_by_row;
mod sample;
mod sort;
mod split;
mod window;
mod write;

use std::rc::Rc;

use crate::context::Context;
use crate::contract::Source;
use crate::error::Result;
use crate::exchange::Reader;
use crate::plan::Operator as Node;
use crate::scan;

pub fn open(context: &Rc<Context>, node: Node) -> Result<Source> {
    let child = |input: Box<Node>| open(context, *input);
    match node {
        Node::Input { slot, types } => Ok(Reader::open(context, slot, types)),
        Node::Broadcast { slot, id, types } => Ok(broadcast::open(context, slot, id, types)),
        Node::Scan(plan) => Ok(scan::open(context, plan)),
        Node::Range { slot } => range::open(context, slot),
        Node::Measured { id, name, input } => Ok(measured::open(context, child(input)?, id, &name)),
        Node::Project { input, columns } => row_by_row::project(context, child(input)?, &columns),
        Node::Filter { input, condition } => row_by_row::filter(context, child(input)?, &condition),
        Node::Expand { input, projections } => expand::open(context, child(input)?, &projections),
        Node::Ask { input, call } => ask::open(context, child(input)?, &call),
        Node::Draw { input, guard, slot } => draw::open(context, child(input)?, guard, slot),
        Node::Repeat { input } => repeat::open(context, child(input)?),
        Node::Join(plan) => join::open(context, plan, child),
        Node::Aggregate(plan) => aggregate::open(context, plan, child),
        Node::Sort { input, keys, limit } => Ok(sort::open(context, child(input)?, keys, limit)),
        Node::Limit { input, offset, limit } => {
            Ok(limit::open(context, child(input)?, offset, limit))
        }
        Node::Window(plan) => window::open(context, plan, child),
        Node::Write(plan) => write::open(context, plan, child),
        Node::Checksum { input } => Ok(checksum::open(context, child(input)?)),
        Node::Count { input, counts } => count::open(context, child(input)?, &counts),
        Node::Sample { input, rows } => Ok(sample::open(context, child(input)?, rows)),
    }
}
