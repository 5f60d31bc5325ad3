//! The parts of expressions that Spark evaluates. Only the columns that a part reads go to the JVM,
//! and of those only the rows that reach it.

use std::cell::Cell;
use std::rc::Rc;

use ferro_column::packed::Packed;
use ferro_column::{Batch, Column, Indices};
use ferro_device::Stream;
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Scalar, SparkCall};

use super::evaluation::{Kernels, Prefix};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::host::{Host, Piece};

/// Spark gets few rows at first, so that a limit in Spark does not have it evaluate a whole batch.
const FIRST_ROWS: usize = 1 << 10;
const GROWTH: usize = 8;
const MOST_ROWS: usize = 1 << 20;

pub struct SparkCalls {
    host: Rc<dyn Host>,
    calls: Vec<Call>,
    /// The input's types, then those of each call's results.
    pub types: Vec<DataType>,
    most_rows: Cell<usize>,
    /// Whether memory has cut some rows short, which wastes what Spark did for the others.
    was_cut: Cell<bool>,
}

struct Call {
    slot: u32,
    guard: Option<Kernels>,
    reads: Vec<usize>,
    types: Vec<DataType>,
}

impl SparkCalls {
    pub fn new(context: &Context, plans: &[SparkCall], input: &[DataType]) -> Result<Self> {
        let (mut calls, mut types) = (Vec::new(), input.to_vec());
        for plan in plans {
            if plan.reads.iter().any(|&column| column >= types.len()) {
                return Err(Error::Request("a call names a column that its input lacks".into()));
            }
            let compile = |guard| Evaluator::new(&context.stream, &[guard], &types);
            let guard = plan.guard.clone().map(compile).transpose()?.map(Kernels::new);
            let (slot, reads) = (plan.slot, plan.reads.clone());
            calls.push(Call { slot, guard, reads, types: plan.types.clone() });
            types.extend(&plan.types);
        }
        let (most_rows, was_cut) = (Cell::new(FIRST_ROWS), Cell::new(false));
        Ok(Self { host: Rc::clone(&context.host), calls, types, most_rows, was_cut })
    }

    /// Has `finish` evaluate some first rows of `input`, with every call's results appended.
    pub fn run(
        &self,
        stream: &Stream,
        input: &Batch,
        finish: impl FnOnce(&Batch) -> Result<Prefix>,
    ) -> Result<Prefix> {
        let offered = input.slice(0..input.rows().min(self.most_rows.get()));
        let mut so_far = Prefix::whole(&offered);
        for call in &self.calls {
            so_far = so_far.then(|rows| call.append(&*self.host, stream, rows))?;
        }
        let results = so_far.then(finish)?;

        let (done, most) = (results.rows.rows(), self.most_rows.get());
        if done < offered.rows() {
            self.was_cut.set(true);
            self.most_rows.set(done.max(1));
        } else {
            let grown = if self.was_cut.get() { most + most / 8 + 1 } else { most * GROWTH };
            self.most_rows.set(grown.min(MOST_ROWS));
        }
        Ok(results)
    }
}

impl Call {
    fn append(&self, host: &dyn Host, stream: &Stream, input: &Batch) -> Result<Prefix> {
        let arguments = input.project(self.reads.iter().copied());
        let Prefix { rows: results, failed } = match &self.guard {
            None => self.ask(host, stream, &arguments)?,
            Some(guard) => guard.run(stream, input)?.then(|reached| {
                let arguments = arguments.slice(0..reached.rows());
                self.ask_where(host, stream, &arguments, reached.column(0))
            })?,
        };
        let rows = input.slice(0..results.rows()).with_columns(results.into_columns());
        Ok(Prefix { rows, failed })
    }

    /// Spark's results where `reached` is true, and nulls elsewhere.
    fn ask_where(
        &self,
        host: &dyn Host,
        stream: &Stream,
        arguments: &Batch,
        reached: &Column,
    ) -> Result<Prefix> {
        if arguments.rows() == 0 {
            return self.nulls(stream, 0);
        }
        let picks = Indices::select(stream, reached)?;
        if picks.is_empty() {
            return self.nulls(stream, arguments.rows());
        }
        if picks.len() == arguments.rows() {
            return self.ask(host, stream, arguments);
        }
        let picked: Vec<i32> = stream.download(picks.buffer())?;
        let Prefix { rows: results, failed } =
            self.ask(host, stream, &arguments.gather(stream, &picks)?)?;

        let end = picked.get(results.rows()).map_or(arguments.rows(), |&row| row as usize);
        if results.rows() == 0 {
            return Ok(Prefix { failed, ..self.nulls(stream, end)? });
        }
        let mut places = vec![-1; end];
        for (place, &row) in picked[..results.rows()].iter().enumerate() {
            places[row as usize] = place as i32;
        }
        // SAFETY: each place is -1 or below the number of results.
        let places = unsafe { Indices::with_nulls(stream.upload(&places)?, results.rows()) };
        Ok(Prefix { rows: results.gather(stream, &places)?, failed })
    }

    /// Spark's results, until a row fails or either side of the trip reaches its size.
    fn ask(&self, host: &dyn Host, stream: &Stream, arguments: &Batch) -> Result<Prefix> {
        if arguments.rows() == 0 {
            return self.nulls(stream, 0);
        }
        let device = stream.device();
        let most_bytes = device.transfer_bytes().min(device.batch_bytes());
        let sent = arguments.rows_within(stream, most_bytes)?;
        host.evaluate(self.slot, &arguments.slice(0..sent).pack(stream)?)?;

        let (mut pieces, mut rows, mut bytes, mut failed) = (Vec::new(), 0, 0, false);
        while rows < sent && bytes < most_bytes && !failed {
            if let Some(Piece::Packed(piece)) = host.next(self.slot)? {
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
            return Ok(Prefix { failed: true, ..self.nulls(stream, 0)? });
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
