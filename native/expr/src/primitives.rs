//! The step for a call of a `Primitive`, checked against the function's entry in the table.

use std::time::UNIX_EPOCH;

use ferro_column::storage;
use ferro_plan::primitive::{Definition, Gives, Takes};
use ferro_plan::{DataType, Primitive};

use crate::chain::Chain;
use crate::fragment::{Kind, Value};

/// `None` if the function does not take these arguments and types, or give the chain's type.
pub fn lower(
    chain: &mut Chain,
    function: Primitive,
    args: &[Value],
    types: &[DataType],
) -> Option<Value> {
    let Definition { operands: wanted, more, gives, .. } = function.definition();
    let (mut given, mut operands) = (args.iter(), Vec::new());
    let mut named = types.iter().copied().map(Kind::of).cycle();
    let mut operand = |takes: Takes, arg: &Value| {
        let kind = match takes {
            Takes::Exact => Kind::Exact,
            Takes::Float => Kind::Float,
            Takes::Bytes => Kind::Bytes,
            Takes::Any | Takes::Type | Takes::Types | Takes::Clock => named.next()?,
        };
        (kind == Kind::of(arg.data_type)).then_some(arg.operand)
    };
    for &takes in wanted {
        operands.push(match (takes, types) {
            (Takes::Type, &[only]) => chain.constants.integer(storage(only) as u8),
            (Takes::Type, _) => return None,
            (Takes::Types, _) => chain.constants.bytes(&storages(types)),
            (Takes::Clock, _) => {
                chain.constants.integer(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs())
            }
            _ => operand(takes, given.next()?)?,
        });
    }
    if more.is_some() && wanted.contains(&Takes::Types) && given.len() != types.len() {
        return None;
    }
    for arg in given {
        operands.push(operand(more?, arg)?);
    }
    let kind = match gives {
        Gives::Exact | Gives::Far | Gives::Shifted | Gives::Unbounded => Kind::Exact,
        Gives::Float => Kind::Float,
        Gives::Bytes => Kind::Bytes,
        Gives::Any => Kind::of(*types.first()?),
    };
    (kind == Kind::of(chain.result_type())).then(|| chain.primitive(function, &operands))
}

fn storages(types: &[DataType]) -> Vec<u8> {
    types.iter().map(|&data_type| storage(data_type) as u8).collect()
}
