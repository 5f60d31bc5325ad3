//! One `SparkCall`: sending rows to the JVM, and putting its results in their places.

use std::rc::Rc;

use ferro_column::packed::Packed;
use ferro_column::{Batch, Column, Indices};
use ferro_device::Stream;
use ferro_plan::{DataType, Scalar, SparkCall};

use super::evaluation::{Kernels, Prefix};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::host::{Host, Piece};

pub struct Trip {
    host: Rc<dyn Host>,
    slot: u32,
    guard: Option<Kernels>,
    reads: Vec<usize>,
    types: Vec<DataType>,
}

/// One of the two ways to ask Spark about some rows.
type Ask = fn(&Trip, &Stream, &Batch) -> Result<Prefix>;

impl Trip {
    pub fn new(context: &Context, plan: &SparkCall, input: &[DataType]) -> Result<Self> {
        let SparkCall { slot, guard, reads, types } = plan.clone();
        if reads.iter().any(|&column| column >= input.len()) {
            return Err(Error::Request("a call names a column that its input lacks".into()));
        }
        let guard =
            guard.map(|guard| Kernels::new(&context.stream, vec![guard], input)).transpose()?;
        Ok(Self { host: Rc::clone(&context.host), slot, guard, reads, types })
    }

    /// Appends the results to some first rows, each of which Spark sees once and in order. It sees no
    /// later row. Neither the guard nor Spark may fail.
    pub fn append_once(&self, stream: &Stream, input: &Batch) -> Result<Batch> {
        let Prefix { rows, failed } = self.append(stream, input, Self::ask_all)?;
        if failed {
            Err(Error::Request("the JVM gave no value for a row".into()))
        } else {
            Ok(rows)
        }
    }

    /// Puts Spark's results in the odd rows of `results`, which are those for the first rows of `input`.
    pub(super) fn fill_in(
        &self,
        stream: &Stream,
        input: &Batch,
        odd: &Column,
        results: &Batch,
    ) -> Result<Prefix> {
        let arguments = input.project(self.reads.iter().copied()).slice(0..results.rows());
        self.ask_where(stream, &arguments, odd, results, Self::ask_all)
    }

    /// Appends the results to some first rows, for as many as one trip takes.
    pub(super) fn append_some(&self, stream: &Stream, input: &Batch) -> Result<Prefix> {
        self.append(stream, input, Self::ask)
    }

    fn append(&self, stream: &Stream, input: &Batch, ask: Ask) -> Result<Prefix> {
        let arguments = input.project(self.reads.iter().copied());
        let Prefix { rows: results, failed } = match &self.guard {
            None => ask(self, stream, &arguments)?,
            Some(guard) => guard.run(stream, input)?.0.then(|reached| {
                let (arguments, nulls) =
                    (arguments.slice(0..reached.rows()), self.nulls(stream, reached.rows())?);
                self.ask_where(stream, &arguments, reached.column(0), &nulls.rows, ask)
            })?,
        };
        let rows = input.slice(0..results.rows()).with_columns(results.into_columns());
        Ok(Prefix { rows, failed })
    }

    /// Spark's results where `reached` is true, and the `others` elsewhere.
    fn ask_where(
        &self,
        stream: &Stream,
        arguments: &Batch,
        reached: &Column,
        others: &Batch,
        ask: Ask,
    ) -> Result<Prefix> {
        let picks = Indices::select(stream, reached)?;
        if picks.len() == arguments.rows() {
            return ask(self, stream, arguments);
        }
        let Prefix { rows: results, failed } =
            ask(self, stream, &arguments.gather(stream, &picks)?)?;
        let (answered, mut end) = (picks.slice(0..results.rows()), arguments.rows());
        if answered.len() < picks.len() {
            end = stream.read::<i32>(picks.buffer(), answered.len())? as usize;
        }
        let both = others.columns().iter().zip(results.columns());
        let columns = both.map(|(others, results)| others.replace(stream, &answered, results));
        let rows = Batch::new(arguments.rows(), columns.collect::<Result<_, _>>()?);
        Ok(Prefix { rows: rows.slice(0..end), failed })
    }

    /// Spark's results, until a row fails.
    fn ask_all(&self, stream: &Stream, arguments: &Batch) -> Result<Prefix> {
        let (mut parts, mut done) = (Vec::new(), 0);
        loop {
            let sent = self.send(stream, &arguments.slice(done..arguments.rows()))?;
            let mut received = 0;
            while received < sent || parts.is_empty() {
                let Prefix { rows, failed } = self.receive(stream, sent - received)?;
                received += rows.rows();
                parts.push(rows);
                if failed {
                    return Ok(Prefix { rows: Batch::concat(stream, &parts)?, failed });
                }
            }
            done += sent;
            if done == arguments.rows() {
                return Ok(Prefix::whole(&Batch::concat(stream, &parts)?));
            }
        }
    }

    /// Spark's results, until a row fails or either side of the trip reaches its size.
    fn ask(&self, stream: &Stream, arguments: &Batch) -> Result<Prefix> {
        self.receive(stream, self.send(stream, arguments)?)
    }

    /// Gives how many of the first rows it has sent.
    fn send(&self, stream: &Stream, arguments: &Batch) -> Result<usize> {
        if arguments.rows() == 0 {
            return Ok(0);
        }
        let sent = arguments.rows_within(stream, most_bytes(stream))?;
        self.host.evaluate(self.slot, &arguments.slice(0..sent).pack(stream)?)?;
        Ok(sent)
    }

    /// Some first results of the rows that have been sent and not yet answered.
    fn receive(&self, stream: &Stream, sent: usize) -> Result<Prefix> {
        let (mut pieces, mut rows, mut bytes, mut failed) = (Vec::new(), 0, 0, false);
        while rows < sent && bytes < most_bytes(stream) && !failed {
            if let Some(Piece::Packed(piece)) = self.host.next(self.slot)? {
                (rows, bytes) = (rows + Packed::claimed_rows(&piece), bytes + piece.len());
                pieces.push(piece);
            } else {
                failed = true;
            }
        }
        if rows > sent {
            return Err(Error::Request(format!("Spark gave {rows} results for {sent} rows")));
        }
        if rows == 0 {
            return Ok(Prefix { failed, ..self.nulls(stream, 0)? });
        }
        let parsed: Result<Vec<_>, _> =
            pieces.iter().map(|piece| Packed::parse(piece, &self.types)).collect();
        Ok(Prefix { rows: Batch::unpack(stream, &parsed?)?, failed })
    }

    fn nulls(&self, stream: &Stream, rows: usize) -> Result<Prefix> {
        let columns = self.types.iter().map(|&of| Column::repeat(stream, of, &Scalar::Null, rows));
        Ok(Prefix { rows: Batch::new(rows, columns.collect::<Result<_, _>>()?), failed: false })
    }
}

fn most_bytes(stream: &Stream) -> usize {
    stream.device().transfer_bytes().min(stream.device().batch_bytes())
}
