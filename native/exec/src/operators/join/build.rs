//! A join's inputs, and building a table from one of them.

use std::collections::VecDeque;
use std::rc::Rc;

use ferro_column::{Batch, Stored};
use ferro_compute::JoinTable;
use ferro_device::{Reservation, Stream};
use ferro_plan::{DataType, Expr, Expressions, Operator as Node, Side};

use crate::Result;
use crate::context::Context;
use crate::evaluate::Site;
use crate::operators::{self, broadcast::BroadcastReader};
use crate::source::{Source, working_bytes};

pub struct JoinInput {
    rows: Rows,
    pub keys: Site,
    /// Batches that were read to find the smaller side.
    ahead: VecDeque<Stored>,
}

enum Rows {
    Own(Source),
    /// A broadcast that is built on, with the keys that name its table.
    Shared(BroadcastReader, Vec<Expr>),
}

impl Rows {
    fn source(&mut self) -> &mut Source {
        match self {
            Self::Own(source) | Self::Shared(BroadcastReader { input: source, .. }, _) => source,
        }
    }
}

/// The side that a join holds whole.
pub struct Built {
    pub rows: Batch,
    pub table: JoinTable,
    _reservation: Reservation,
}

impl JoinInput {
    pub fn open(
        context: &Rc<Context>,
        node: Node,
        keys: Expressions,
        is_build_side: bool,
    ) -> Result<Self> {
        let mut rows = match node {
            Node::Broadcast { slot, id, types } if is_build_side => {
                Rows::Shared(BroadcastReader::new(context, slot, id, types), keys.list.clone())
            }
            node => Rows::Own(operators::open(context, node)?),
        };
        let keys = Site::new(&context.stream, &keys, rows.source().types())?;
        Ok(Self { rows, keys, ahead: VecDeque::new() })
    }

    pub fn types(&self) -> &[DataType] {
        match &self.rows {
            Rows::Own(source) | Rows::Shared(BroadcastReader { input: source, .. }, _) => {
                source.types()
            }
        }
    }

    pub fn next(&mut self, stream: &Stream) -> Result<Option<Batch>> {
        match self.ahead.pop_front() {
            Some(stored) => Ok(Some(stored.load(stream)?)),
            None => self.rows.source().next(),
        }
    }

    pub fn build(self, context: &Context) -> Result<Built> {
        let stream = &context.stream;
        let table_of = |rows: &Batch| -> Result<_> {
            Ok(JoinTable::build(stream, &self.keys.evaluate(stream, rows)?)?)
        };
        match self.rows {
            Rows::Own(mut source) => {
                let mut batches = Vec::from(self.ahead);
                batches.extend(source.store_all()?);
                let _reservation = stream.reserve(working_bytes(&batches));
                let rows = Stored::concat(stream, source.types(), batches)?;
                Ok(Built { table: table_of(&rows)?, rows, _reservation })
            }
            Rows::Shared(mut reader, keys) => {
                let stored = reader.rows(context)?;
                let _reservation = stream.reserve(stored.bytes());
                let rows = stored.load(stream)?;
                let table = reader.shared.table(&keys, || Ok(table_of(&rows)?.store(stream)?))?;
                Ok(Built { table: table.load(stream)?, rows, _reservation })
            }
        }
    }
}

/// Reads from whichever side has given fewer bytes, until that side ends.
pub fn smaller_side(left: &mut JoinInput, right: &mut JoinInput) -> Result<Side> {
    let (mut left_bytes, mut right_bytes) = (0, 0);
    loop {
        let (side, input, bytes) = if right_bytes <= left_bytes {
            (Side::Right, &mut *right, &mut right_bytes)
        } else {
            (Side::Left, &mut *left, &mut left_bytes)
        };
        let Some(batch) = input.rows.source().next_stored()? else { return Ok(side) };
        *bytes += batch.bytes() + batch.rows();
        input.ahead.push_back(batch);
    }
}
