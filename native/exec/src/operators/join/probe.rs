//! Streaming one side of a join past the other's tables. There is one table, unless the build rows
//! are too many for that and cannot be split by key. Each probe batch then meets each in turn.
//!
//! Every kind of join is some of three outputs: matching pairs, probe rows judged by whether they
//! had a match (after each batch), and build rows judged likewise (at the end).

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Column, Indices};
use ferro_compute::{Marks, Pairs, Stretch};
use ferro_device::Stream;
use ferro_plan::DataType;

use super::build::Loaded;
use super::first_match::FirstMatch;
use super::spec::{Both, Layout, Rows, Spec, opposite};
use crate::context::Context;
use crate::contract::{Demand, Operator, Pace, Source};
use crate::error::{Error, Result};
use crate::expression::Evaluated;
use crate::plan::{JoinKind, Side};
use crate::stores::Built;

pub struct Probe {
    spec: Rc<Spec>,
    output: Layout,
    side: Side,
    input: Source,
    pieces: Vec<Piece>,
    chunk_rows: usize,
    pace: Pace,
    /// Whether a probe row without a match is paired with nulls on the spot, which keeps the order.
    pads: bool,
    current: Option<Current>,
}

struct Piece {
    built: Arc<Built>,
    /// For each build row or, if there is no condition, for each distinct key.
    marks: Option<Marks>,
}

/// A probe batch on its way past the pieces.
struct Current {
    rows: Batch,
    keys: Batch,
    marks: Option<Marks>,
    piece: usize,
    /// The pairs with that piece, once they have been counted.
    pairs: Option<Progress>,
}

struct Progress {
    pairs: Pairs,
    done: usize,
    /// How many are known not to fail. Beyond those that are done, they are the rest of one row's.
    cleared: usize,
}

/// What became of a run of pairs.
struct Step {
    /// How many pairs were tested.
    count: usize,
    /// Those that match.
    probe_rows: Indices,
    build_rows: Indices,
    output: Option<Batch>,
    /// Of a later pair.
    failure: Option<Failure>,
}

/// A pair's error, and its probe row.
type Failure = (Error, usize);

impl Step {
    fn withhold_failed_row(&mut self, stream: &Stream) -> Result<()> {
        if let (Some((_, failed)), Some(output)) = (&self.failure, &mut self.output) {
            let rows = stream.download::<i32>(self.probe_rows.buffer())?;
            *output = output.slice(0..rows.partition_point(|&row| (row as usize) < *failed));
        }
        Ok(())
    }
}

impl Probe {
    /// The join of `input`, which is on `side`, with the rows of at least one piece.
    pub fn open(
        context: &Rc<Context>,
        spec: &Rc<Spec>,
        output: &Layout,
        (side, input): (Side, Source),
        mut built: Vec<Arc<Built>>,
    ) -> Result<Source> {
        let (stream, types) = (&context.stream, output.types());
        if spec.needs_a_match(side) && built[0].rows.rows() == 0 {
            return Ok(Source::replay(context, &types, []));
        }
        if spec.last_first {
            built.reverse();
        }
        let tested = spec.condition.iter().flat_map(|condition| condition.strict.1.types());
        let held: Vec<_> = tested.chain(output.types()).chain([DataType::Int64]).collect();
        let (chunk_rows, pace) = (2 * context.batch_rows(&held), Pace::default());
        let (spec, output) = (Rc::clone(spec), output.clone());
        if let Some(condition) = spec.condition.clone()
            && side == Side::Left
            && !spec.kind.gives_pairs()
        {
            let join =
                FirstMatch { spec, condition, output, input, pieces: built, chunk_rows, pace };
            return Ok(Source::new(context, types, join));
        }

        let mut pieces = Vec::new();
        for built in built {
            let mut piece = Piece { built, marks: None };
            if spec.kind == JoinKind::NullAwareAnti
                && Loaded::new(stream, &piece.built)?.table.has_null_key(stream)?
            {
                return Ok(Source::replay(context, &types, []));
            }
            if spec.judges(opposite(side)) {
                let Built { rows, table } = &*piece.built;
                let marked = if spec.condition.is_some() { rows.rows() } else { table.key_count() };
                piece.marks = Some(Marks::none(stream, marked)?);
            }
            pieces.push(piece);
        }
        let pads = spec.judges(side)
            && spec.kind.gives_pairs()
            && spec.condition.is_none()
            && pieces.len() == 1;
        let probe =
            Self { spec, output, side, input, pieces, chunk_rows, pace, pads, current: None };
        Ok(Source::new(context, types, probe))
    }

    fn start(&self, stream: &Stream, mut rows: Batch, mut keys: Batch) -> Result<Current> {
        if self.spec.kind == JoinKind::NullAwareAnti
            && self.pieces[0].built.rows.rows() > 0
            && let Some(valid) = keys.column(0).valid()
        {
            // `NULL NOT IN (...)` is unknown, unless the list is empty.
            let known =
                Indices::select(stream, &Column::new(DataType::Boolean, valid.clone(), None))?;
            (rows, keys) = (rows.gather(stream, &known)?, keys.gather(stream, &known)?);
        }
        let needs_marks = self.spec.judges(self.side) && !self.pads;
        let marks = needs_marks.then(|| Marks::none(stream, rows.rows())).transpose()?;
        Ok(Current { rows, keys, marks, piece: 0, pairs: None })
    }

    /// Takes a batch one step further, and keeps it if there are more.
    fn advance(
        &mut self,
        stream: &Stream,
        mut current: Current,
        demand: Demand,
    ) -> Result<Option<Batch>> {
        let Some(piece) = self.pieces.get(current.piece) else {
            let judge = |marks: Marks| {
                self.spec.judge(stream, &self.output, self.side, &current.rows, marks.into_column())
            };
            return current.marks.map(judge).transpose();
        };
        let loaded = Loaded::new(stream, &piece.built)?;
        if current.pairs.is_none() {
            let pairs = self.look_up(stream, &loaded, &mut current)?;
            current.pairs = pairs.map(|pairs| Progress { pairs, done: 0, cleared: 0 });
        }
        let output = self.next_pairs(stream, &loaded, &mut current, demand)?;
        if current.pairs.as_ref().is_none_or(|it| it.done == it.pairs.total()) {
            (current.piece, current.pairs) = (current.piece + 1, None);
        }
        if current.piece < self.pieces.len() || current.marks.is_some() {
            self.current = Some(current);
        }
        Ok(output)
    }

    /// Gives the pairs, unless the keys alone settle a join that needs none.
    fn look_up(
        &mut self,
        stream: &Stream,
        loaded: &Loaded,
        current: &mut Current,
    ) -> Result<Option<Pairs>> {
        let matches =
            loaded.partners(stream, &self.spec, self.side, &current.rows, &current.keys)?;
        if self.spec.condition.is_none() {
            if let Some(marks) = &mut self.pieces[current.piece].marks {
                marks.mark(stream, &matches.groups)?;
            }
            if let Some(marks) = &mut current.marks {
                marks.mark_where(stream, &matches.found)?;
            }
            if !self.spec.kind.gives_pairs() {
                return Ok(None);
            }
        }
        let all = Stretch::all(self.spec.last_first, self.pads);
        Ok(Some(Pairs::find(stream, &loaded.table, &matches, all)?).filter(|it| it.total() > 0))
    }

    fn next_pairs(
        &mut self,
        stream: &Stream,
        loaded: &Loaded,
        current: &mut Current,
        demand: Demand,
    ) -> Result<Option<Batch>> {
        let Some(progress) = &mut current.pairs else { return Ok(None) };
        let most = self.pace.widen(demand).rows().saturating_mul(2);
        let run = progress.done..progress.pairs.total().min(progress.done.saturating_add(most));
        let mut step = self.step(stream, loaded, &current.rows, &progress.pairs, run)?;
        progress.done += step.count;
        self.pace.count(step.count);
        if self.spec.finishes_rows && demand != Demand::ALL {
            if step.failure.is_none() {
                step.failure = self.finish_row(stream, loaded, &current.rows, progress)?;
            }
            step.withhold_failed_row(stream)?;
        }
        if self.spec.condition.is_some() {
            let build_marks = &mut self.pieces[current.piece].marks;
            for (marks, rows) in
                [(&mut current.marks, &step.probe_rows), (build_marks, &step.build_rows)]
            {
                marks.as_mut().map_or(Ok(()), |marks| marks.mark(stream, rows))?;
            }
        }
        if let Some((failure, row)) = step.failure {
            // The probe rows before the one that fails still meet the other pieces, and are judged.
            (current.rows, current.keys) = (current.rows.slice(0..row), current.keys.slice(0..row));
            current.marks.iter_mut().for_each(|marks| marks.truncate(row));
            current.pairs = None;
            self.input.end_with(failure);
        }
        Ok(step.output)
    }

    /// Tests the pairs that are left of a row that has given some, and gives their first failure.
    fn finish_row(
        &self,
        stream: &Stream,
        loaded: &Loaded,
        rows: &Batch,
        Progress { pairs, done, cleared }: &mut Progress,
    ) -> Result<Option<Failure>> {
        *cleared = (*cleared).max(*done);
        let end = pairs.next_boundary(stream, *cleared)?;
        while *cleared < end {
            let step = self.step(stream, loaded, rows, pairs, *cleared..end)?;
            if step.failure.is_some() {
                return Ok(step.failure);
            }
            *cleared += step.count;
        }
        Ok(None)
    }

    /// Tests as many first pairs of a run as there is memory for.
    fn step(
        &self,
        stream: &Stream,
        loaded: &Loaded,
        rows: &Batch,
        pairs: &Pairs,
        run: Range<usize>,
    ) -> Result<Step> {
        self.pace.fit(stream, run.len().min(self.chunk_rows), |count| {
            self.test(stream, loaded, rows, pairs, run.start..run.start + count)
        })
    }

    /// Tests some first pairs of a run, which were found in `loaded`.
    fn test(
        &self,
        stream: &Stream,
        loaded: &Loaded,
        rows: &Batch,
        pairs: &Pairs,
        run: Range<usize>,
    ) -> Result<Step> {
        let (mut count, mut failure) = (run.len(), None);
        let mut unchanged = pairs.is_one_to_one().then(|| rows.slice(run.clone()));
        // SAFETY: the pairs were found in this table.
        let (mut probe_rows, mut build_rows) = unsafe { pairs.list(stream, &loaded.table, run)? };
        let assemble = |layout: &Layout,
                        probe_rows: &Indices,
                        build_rows: &Indices,
                        unchanged: &Option<Batch>| {
            let probe = unchanged.as_ref().map_or(Rows::Picked(rows, probe_rows), Rows::All);
            let sides = Both::with(self.side, probe, Rows::Picked(&loaded.rows, build_rows));
            layout.assemble(stream, probe_rows.len(), sides, None)
        };

        if let Some(condition) = &self.spec.condition {
            let (site, layout) = &condition.strict;
            let tested = assemble(layout, &probe_rows, &build_rows, &unchanged)?;
            let Evaluated { results, failure: error } = site.evaluate_read(stream, &tested)?;
            count = results.rows();
            if let Some(error) = error {
                failure = Some((error, stream.read::<i32>(probe_rows.buffer(), count)? as usize));
            }
            let kept = Indices::select(stream, results.column(0))?;
            probe_rows = probe_rows.slice(0..count).gather(stream, &kept)?;
            build_rows = build_rows.slice(0..count).gather(stream, &kept)?;
            unchanged = unchanged.filter(|_| kept.len() == tested.rows());
        }
        let output = || assemble(&self.output, &probe_rows, &build_rows, &unchanged);
        let output = self.spec.kind.gives_pairs().then(output).transpose()?;
        Ok(Step { count, probe_rows, build_rows, output, failure })
    }

    /// Judges the build rows of the next piece.
    fn finish(&mut self, stream: &Stream) -> Result<Option<Batch>> {
        let Some(mut piece) = self.pieces.pop() else { return Ok(None) };
        let Some(marks) = piece.marks.take() else { return Ok(None) };
        let (loaded, mut matched) = (Loaded::new(stream, &piece.built)?, marks.into_column());
        if self.spec.condition.is_none() {
            matched = matched.gather(stream, loaded.table.group_of_row())?;
        }
        self.spec.judge(stream, &self.output, opposite(self.side), &loaded.rows, matched).map(Some)
    }
}

impl Operator for Probe {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        loop {
            let current = match self.current.take() {
                Some(current) => current,
                None => match self.spec.keys[self.side].next(stream, &mut self.input, demand)? {
                    Some((rows, keys)) => self.start(stream, rows, keys)?,
                    None => return self.finish(stream),
                },
            };
            if let Some(output) = self.advance(stream, current, demand)? {
                return Ok(Some(output));
            }
        }
    }
}
