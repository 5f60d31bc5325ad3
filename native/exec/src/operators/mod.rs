//! The operators, and which part of a plan opens each.

mod aggregate;
mod broadcast;
mod csv;
mod expand;
mod input;
mod join;
mod limit;
mod measured;
mod parquet;
mod range;
mod repeat;
mod row_by_row;
mod sample;
mod sort;
mod window;
mod write;

use std::rc::Rc;

use ferro_plan::Operator as Node;

use crate::Result;
use crate::context::Context;
use crate::source::Source;

pub fn open(context: &Rc<Context>, node: Node) -> Result<Source> {
    let child = |input: Box<Node>| open(context, *input);
    match node {
        Node::Input { slot, types } => Ok(input::open(context, slot, types)),
        Node::Broadcast { slot, id, types } => Ok(broadcast::open(context, slot, id, types)),
        Node::Csv(scan) => Ok(csv::open(context, *scan)),
        Node::Parquet(scan) => Ok(parquet::open(context, scan)),
        Node::Range { slot } => range::open(context, slot),
        Node::Measured { id, name, input } => Ok(measured::open(context, child(input)?, id, &name)),
        Node::Project { input, columns } => row_by_row::project(context, child(input)?, &columns),
        Node::Filter { input, condition } => row_by_row::filter(context, child(input)?, &condition),
        Node::Expand { input, projections } => expand::open(context, child(input)?, &projections),
        Node::Repeat { input } => repeat::open(context, child(input)?),
        Node::Join(plan) => join::open(context, plan),
        Node::Aggregate(plan) => aggregate::open(context, plan),
        Node::Sort { input, keys, limit } => Ok(sort::open(context, child(input)?, keys, limit)),
        Node::Limit { input, offset, limit } => {
            Ok(limit::open(context, child(input)?, offset, limit))
        }
        Node::Window(plan) => window::open(context, plan),
        Node::ParquetWrite(plan) => write::open(context, plan),
        Node::Sample { input, rows } => Ok(sample::open(context, child(input)?, rows)),
    }
}
