//! Streaming one side of a join past the other's tables. There is one table, unless the build rows
//! are too many for that and cannot be split by key. Each probe batch then meets each in turn.
//!
//! Every kind of join is some of three outputs: matching pairs, probe rows judged by whether they
//! had a match (after each batch), and build rows judged likewise (at the end).

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Column, Indices};
use ferro_compute::{JoinTable, Marks, Pairs, negate};
use ferro_device::{Reservation, Stream};
use ferro_plan::{DataType, JoinKind, Side};

use super::spec::{Both, Layout, Rows, Spec, opposite};
use crate::Result;
use crate::broadcast::Built;
use crate::context::Context;
use crate::source::{Operator, Source};

pub struct Probe {
    spec: Rc<Spec>,
    output: Layout,
    side: Side,
    input: Source,
    pieces: Vec<Piece>,
    chunk_rows: usize,
    /// Whether a probe row without a match is paired with nulls on the spot, which keeps the order.
    pads: bool,
    current: Option<Current>,
}

struct Piece {
    built: Arc<Built>,
    /// For each build row or, if there is no condition, for each distinct key.
    marks: Option<Marks>,
}

/// A piece, for the length of one step.
struct Loaded {
    rows: Batch,
    table: JoinTable,
    _reservation: Reservation,
}

/// A probe batch on its way past the pieces.
struct Current {
    rows: Batch,
    keys: Batch,
    marks: Option<Marks>,
    piece: usize,
    /// The pairs with that piece, once they have been counted.
    pairs: Option<Pairs>,
}

impl Piece {
    fn load(&self, stream: &Stream) -> Result<Loaded> {
        let Built { rows, table } = &*self.built;
        let _reservation = stream.reserve(rows.bytes() + table.bytes())?;
        Ok(Loaded { rows: rows.load(stream)?, table: table.load(stream)?, _reservation })
    }
}

impl Probe {
    /// The join of `input`, which is on `side`, with the rows of at least one piece.
    pub fn open(
        context: &Rc<Context>,
        spec: &Rc<Spec>,
        output: &Layout,
        (side, input): (Side, Source),
        built: Vec<Arc<Built>>,
    ) -> Result<Source> {
        let (stream, types) = (&context.stream, output.types());
        let mut is_empty = spec.needs_a_match(side) && built[0].rows.rows() == 0;
        let mut pieces = Vec::new();
        for built in built {
            let mut piece = Piece { built, marks: None };
            if spec.kind == JoinKind::NullAwareAnti {
                is_empty |= piece.load(stream)?.table.has_null_key(stream)?;
            }
            if spec.judges(opposite(side)) {
                let Built { rows, table } = &*piece.built;
                let marked = if spec.condition.is_some() { rows.rows() } else { table.key_count() };
                piece.marks = Some(Marks::none(stream, marked)?);
            }
            pieces.push(piece);
        }
        if is_empty {
            return Ok(Source::replay(context, &types, []));
        }
        let tested = spec.condition.iter().flat_map(|(_, layout)| layout.types());
        let held: Vec<_> = tested.chain(output.types()).chain([DataType::Int64]).collect();
        let pads = spec.judges(side) && spec.gives_pairs() && spec.condition.is_none();
        let probe = Self {
            spec: Rc::clone(spec),
            output: output.clone(),
            side,
            input,
            chunk_rows: 2 * context.batch_rows(&held),
            pads: pads && pieces.len() == 1,
            pieces,
            current: None,
        };
        Ok(Source::new(context, types, probe))
    }

    fn start(&self, stream: &Stream, mut rows: Batch) -> Result<Current> {
        let mut keys = self.spec.keys[self.side].evaluate(stream, &rows)?;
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
    fn advance(&mut self, stream: &Stream, mut current: Current) -> Result<Option<Batch>> {
        let Some(piece) = self.pieces.get(current.piece) else {
            let judge =
                |marks: Marks| self.judge(stream, self.side, &current.rows, marks.into_column());
            return current.marks.map(judge).transpose();
        };
        let loaded = piece.load(stream)?;
        if current.pairs.is_none() {
            current.pairs = self.look_up(stream, &loaded, &mut current)?;
        }
        let output = self.next_pairs(stream, &loaded, &mut current)?;
        if current.pairs.as_ref().is_none_or(Pairs::is_finished) {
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
        let matches = loaded.table.probe(stream, &current.keys)?;
        if self.spec.condition.is_none() {
            if let Some(marks) = &mut self.pieces[current.piece].marks {
                marks.mark(stream, &matches.groups)?;
            }
            if let Some(marks) = &mut current.marks {
                marks.mark_where(stream, &matches.found)?;
            }
            if !self.spec.gives_pairs() {
                return Ok(None);
            }
        }
        Ok(Some(loaded.table.pairs(stream, &matches, self.pads)?))
    }

    fn next_pairs(
        &mut self,
        stream: &Stream,
        loaded: &Loaded,
        current: &mut Current,
    ) -> Result<Option<Batch>> {
        let Some(pairs) = &mut current.pairs else { return Ok(None) };
        let mut unchanged = pairs.is_one_to_one(self.chunk_rows);
        // SAFETY: the pairs were found in this piece's table.
        let chunk = unsafe { pairs.next(stream, &loaded.table, self.chunk_rows)? };
        let Some((mut probe_rows, mut build_rows)) = chunk else { return Ok(None) };
        let assemble = |layout: &Layout, probe_rows: &Indices, build_rows: &Indices, unchanged| {
            let probe = if unchanged {
                Rows::All(&current.rows)
            } else {
                Rows::Picked(&current.rows, probe_rows)
            };
            let sides = Both::with(self.side, probe, Rows::Picked(&loaded.rows, build_rows));
            layout.assemble(stream, probe_rows.len(), sides, None)
        };

        if let Some((condition, layout)) = &self.spec.condition {
            let tested = assemble(layout, &probe_rows, &build_rows, unchanged)?;
            let kept =
                Indices::select(stream, condition.evaluate_read(stream, &tested)?.column(0))?;
            (probe_rows, build_rows) =
                (probe_rows.gather(stream, &kept)?, build_rows.gather(stream, &kept)?);
            unchanged &= kept.len() == tested.rows();
            let build_marks = &mut self.pieces[current.piece].marks;
            for (marks, rows) in [(&mut current.marks, &probe_rows), (build_marks, &build_rows)] {
                marks.as_mut().map_or(Ok(()), |marks| marks.mark(stream, rows))?;
            }
        }
        let output = || assemble(&self.output, &probe_rows, &build_rows, unchanged);
        self.spec.gives_pairs().then(output).transpose()
    }

    /// Judges the build rows of the next piece.
    fn finish(&mut self, stream: &Stream) -> Result<Option<Batch>> {
        let Some(mut piece) = self.pieces.pop() else { return Ok(None) };
        let Some(marks) = piece.marks.take() else { return Ok(None) };
        let (loaded, mut matched) = (piece.load(stream)?, marks.into_column());
        if self.spec.condition.is_none() {
            matched = matched.gather(stream, loaded.table.group_of_row())?;
        }
        self.judge(stream, opposite(self.side), &loaded.rows, matched).map(Some)
    }

    /// What rows of one side contribute beyond pairs, given which of them had a match.
    fn judge(&self, stream: &Stream, side: Side, rows: &Batch, matched: Column) -> Result<Batch> {
        let assemble = |count, rows| {
            self.output.assemble(stream, count, Both::with(side, rows, Rows::Nulls), Some(&matched))
        };
        let kept = match self.spec.kind {
            JoinKind::Existence => return assemble(rows.rows(), Rows::All(rows)),
            JoinKind::LeftSemi => Indices::select(stream, &matched)?,
            _ => Indices::select(stream, &negate(stream, &matched)?)?,
        };
        let is_all = kept.len() == rows.rows();
        assemble(kept.len(), if is_all { Rows::All(rows) } else { Rows::Picked(rows, &kept) })
    }
}

impl Operator for Probe {
    fn next(&mut self, context: &Rc<Context>) -> Result<Option<Batch>> {
        let stream = &context.stream;
        loop {
            context.host.check_interrupt()?;
            let current = match self.current.take() {
                Some(current) => current,
                None => match self.input.next()? {
                    Some(rows) => self.start(stream, rows)?,
                    None => return self.finish(stream),
                },
            };
            if let Some(output) = self.advance(stream, current)? {
                return Ok(Some(output));
            }
        }
    }
}
