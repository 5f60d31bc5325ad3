//! Window functions: over a task's whole input if that fits, else over some partitions at a time,
//! and over a partition that does not fit a chunk at a time.

use std::collections::VecDeque;
use std::mem;
use std::rc::Rc;

use crate::plan;
use ferro_column::{Batch, Slice};
use ferro_compute::{LongWindow, WindowFunction, run_starts, window, window_types};
use ferro_plan::SortKey;

use super::split::{try_whole, working_bytes};
use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

pub fn open(
    context: &Rc<Context>,
    plan: plan::Window,
    child: impl Fn(Box<plan::Operator>) -> Result<Source>,
) -> Result<Source> {
    let plan::Window { input, partition_by, order_by, functions } = plan;
    let input = child(input)?;
    let mut types = input.types().to_vec();
    for function in &functions {
        types.extend(window_types(function, input.types())?);
    }
    let (is_started, open, complete, long) = Default::default();
    let window =
        Window { input, partition_by, order_by, functions, is_started, open, complete, long };
    Ok(Source::new(context, types, window))
}

struct Window {
    input: Source,
    partition_by: Vec<usize>,
    order_by: Vec<SortKey>,
    functions: Vec<WindowFunction>,
    is_started: bool,
    /// The rows so far of a partition that may go on.
    open: Vec<Slice>,
    complete: VecDeque<Complete>,
    long: Option<LongWindow>,
}

enum Complete {
    /// One partition, of any size.
    One(Vec<Slice>),
    /// The partitions that lie within one batch.
    Several(Slice),
}

impl Operator for Window {
    fn next(&mut self, context: &Rc<Context>, _: Demand) -> Result<Option<Batch>> {
        if !mem::replace(&mut self.is_started, true)
            && let Some(output) = self.try_all_input(context)?
        {
            return Ok(Some(output));
        }
        loop {
            if let Some(long) = &mut self.long {
                match long.next(&context.stream)? {
                    None => self.long = None,
                    output => return Ok(output),
                }
            }
            let Some(complete) = self.complete.pop_front() else {
                if self.read(context)? { continue } else { return Ok(None) }
            };
            let (types, evaluate) =
                (self.input.types(), |rows: &Batch| self.evaluate(context, rows));
            let chunks = match complete {
                Complete::Several(rows) => {
                    match try_whole(context, types, std::slice::from_ref(&rows), evaluate)? {
                        None => self.halve(context, rows)?,
                        output => return Ok(output),
                    }
                    continue;
                }
                Complete::One(chunks) => chunks,
            };
            if let Some(output) = try_whole(context, types, &chunks, evaluate)? {
                return Ok(Some(output));
            }
            let (order_by, functions) = (&self.order_by, &self.functions);
            self.long = Some(LongWindow::new(&context.stream, types, chunks, order_by, functions)?);
        }
    }
}

impl Window {
    fn evaluate(&self, context: &Context, rows: &Batch) -> Result<Batch> {
        Ok(window(&context.stream, rows, &self.partition_by, &self.order_by, &self.functions)?)
    }

    fn try_all_input(&mut self, context: &Context) -> Result<Option<Batch>> {
        let (mut slices, mut bytes) = (Vec::new(), 0);
        while bytes <= context.stream.device().step_bytes()
            && let Some(slice) = self.input.store(Demand::ALL)?
        {
            bytes += working_bytes(std::slice::from_ref(&slice));
            slices.push(slice);
        }
        let fits = !slices.is_empty() && bytes <= context.stream.device().step_bytes();
        let evaluate = |rows: &Batch| self.evaluate(context, rows);
        let output =
            if fits { try_whole(context, self.input.types(), &slices, evaluate)? } else { None };
        if output.is_none() {
            self.input.put_back(slices);
        }
        Ok(output)
    }

    /// Cuts the next batch where its first and its last partition begin. False at the end.
    fn read(&mut self, context: &Context) -> Result<bool> {
        let stream = &context.stream;
        let take = |rows: &Batch| Ok((rows.clone(), rows.rows()));
        let Some(batch) = self.input.work_in_bulk(take)? else {
            self.close_partition();
            return Ok(!self.complete.is_empty());
        };
        let rows = Slice::store(stream, &batch)?;
        // With the row before it, the batch shows whether its first row begins a partition.
        let before = self
            .open
            .last()
            .map_or(rows.slice(0..1), |open| open.slice(open.rows() - 1..open.rows()));
        let keys =
            [before.load(stream)?, batch].map(|rows| rows.project(self.partition_by.clone()));
        let starts = run_starts(stream, &Batch::concat(stream, &keys)?)?;
        if starts.len() == 1 {
            self.open.push(rows);
            return Ok(true);
        }
        let start = |index| stream.read::<i32>(starts.buffer(), index).map(|row| row as usize - 1);
        let (first, last) = (start(1)?, start(starts.len() - 1)?);
        self.open.extend((first > 0).then(|| rows.slice(0..first)));
        self.close_partition();
        self.complete.extend((first < last).then(|| Complete::Several(rows.slice(first..last))));
        self.open.push(rows.slice(last..rows.rows()));
        Ok(true)
    }

    /// Cuts partitions that are too many to evaluate at once where the middle one begins.
    fn halve(&mut self, context: &Context, rows: Slice) -> Result<()> {
        let stream = &context.stream;
        let starts = run_starts(stream, &rows.load(stream)?.project(self.partition_by.clone()))?;
        if starts.len() == 1 {
            self.complete.push_front(Complete::One(vec![rows]));
            return Ok(());
        }
        let middle = stream.read::<i32>(starts.buffer(), starts.len() / 2)? as usize;
        for half in [middle..rows.rows(), 0..middle] {
            self.complete.push_front(Complete::Several(rows.slice(half)));
        }
        Ok(())
    }

    fn close_partition(&mut self) {
        let chunks = mem::take(&mut self.open);
        self.complete.extend((!chunks.is_empty()).then_some(Complete::One(chunks)));
    }
}
