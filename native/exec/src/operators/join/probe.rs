//! Streaming one side of a join past the other's table.
//!
//! Every kind of join is some of three outputs: matching pairs, probe rows judged by whether they
//! had a match (after each batch), and build rows judged likewise (at the end).

use ferro_column::{Batch, Column, Indices};
use ferro_compute::{Marks, Pairs, negate};
use ferro_device::Stream;
use ferro_plan::{DataType, JoinKind, Scalar, Side};

use super::build::{Built, JoinInput};
use crate::Result;
use crate::context::Context;
use crate::evaluate::Site;
use crate::source::row_bytes;

pub struct Probe {
    kind: JoinKind,
    build_side: Side,
    probe_side: Side,
    built: Built,
    input: JoinInput,
    condition: Option<Site>,
    chunk_rows: usize,
    /// For each build row or, if there is no condition, for each distinct key.
    build_marks: Option<Marks>,
    current: Option<Current>,
}

/// A probe batch whose pairs are being listed.
struct Current {
    rows: Batch,
    pairs: Pairs,
    marks: Option<Marks>,
}

fn gives_pairs(kind: JoinKind) -> bool {
    matches!(
        kind,
        JoinKind::Inner | JoinKind::LeftOuter | JoinKind::RightOuter | JoinKind::FullOuter
    )
}

/// Whether a side's rows come out according to whether they had a match.
fn judges(kind: JoinKind, side: Side) -> bool {
    match kind {
        JoinKind::Inner => false,
        JoinKind::FullOuter => true,
        JoinKind::RightOuter => side == Side::Right,
        _ => side == Side::Left,
    }
}

impl Probe {
    /// Gives `None` if the build side alone shows that the join is empty.
    pub fn new(
        context: &Context,
        kind: JoinKind,
        build_side: Side,
        built: Built,
        input: JoinInput,
        condition: Option<Site>,
    ) -> Result<Option<Self>> {
        let stream = &context.stream;
        let probe_side = if build_side == Side::Left { Side::Right } else { Side::Left };
        let needs_a_match = kind == JoinKind::LeftSemi || !judges(kind, probe_side);
        if (built.rows.rows() == 0 && needs_a_match)
            || (kind == JoinKind::NullAwareAnti && built.table.has_null_key(stream)?)
        {
            return Ok(None);
        }
        let marked = if condition.is_some() {
            built.rows.rows()
        } else {
            built.table.group_of_row().source_rows()
        };
        let build_marks =
            judges(kind, build_side).then(|| Marks::none(stream, marked)).transpose()?;
        let chunk_rows =
            2 * context.batch_rows(row_bytes(&built.rows.types()) + row_bytes(input.types()));
        Ok(Some(Self {
            kind,
            build_side,
            probe_side,
            built,
            input,
            condition,
            chunk_rows,
            build_marks,
            current: None,
        }))
    }

    pub fn next(&mut self, context: &Context) -> Result<Option<Batch>> {
        let stream = &context.stream;
        loop {
            context.host.check_interrupt()?;
            let output = if let Some(current) = self.current.take() {
                self.advance(stream, current)?
            } else if let Some(rows) = self.input.next(stream)? {
                self.start(stream, rows)?
            } else {
                return self.finish(stream);
            };
            if output.is_some() {
                return Ok(output);
            }
        }
    }

    fn start(&mut self, stream: &Stream, mut rows: Batch) -> Result<Option<Batch>> {
        let mut keys = self.input.keys.evaluate(stream, &rows)?;
        if self.kind == JoinKind::NullAwareAnti
            && self.built.rows.rows() > 0
            && let Some(valid) = keys.column(0).valid()
        {
            // `NULL NOT IN (...)` is unknown, unless the list is empty.
            let known =
                Indices::select(stream, &Column::new(DataType::Boolean, valid.clone(), None))?;
            (rows, keys) = (rows.gather(stream, &known)?, keys.gather(stream, &known)?);
        }
        let matches = self.built.table.probe(stream, &keys)?;
        let judged = judges(self.kind, self.probe_side);
        let keys_decide = self.condition.is_none();
        if keys_decide && let Some(marks) = &mut self.build_marks {
            marks.mark(stream, &matches.groups)?;
        }
        if keys_decide && !gives_pairs(self.kind) {
            return judged
                .then(|| self.judge(stream, self.probe_side, &rows, matches.found))
                .transpose();
        }
        let pairs = self.built.table.pairs(stream, &matches, judged && keys_decide)?;
        let marks =
            (judged && !keys_decide).then(|| Marks::none(stream, rows.rows())).transpose()?;
        self.current = Some(Current { rows, pairs, marks });
        Ok(None)
    }

    fn advance(&mut self, stream: &Stream, mut current: Current) -> Result<Option<Batch>> {
        let unchanged = current.pairs.is_one_to_one(self.chunk_rows);
        let Some((probe_rows, build_rows)) = current.pairs.next(stream, self.chunk_rows)? else {
            let judge = |marks: Marks| {
                self.judge(stream, self.probe_side, &current.rows, marks.into_column())
            };
            return current.marks.map(judge).transpose();
        };
        let probe = if unchanged {
            current.rows.clone()
        } else {
            current.rows.gather(stream, &probe_rows)?
        };
        let mut joined =
            side_by_side(self.probe_side, probe, self.built.rows.gather(stream, &build_rows)?);
        if let Some(condition) = &self.condition {
            let kept = Indices::select(stream, condition.evaluate(stream, &joined)?.column(0))?;
            for (marks, rows) in
                [(&mut current.marks, probe_rows), (&mut self.build_marks, build_rows)]
            {
                if let Some(marks) = marks {
                    marks.mark(stream, &rows.gather(stream, &kept)?)?;
                }
            }
            if gives_pairs(self.kind) {
                joined = joined.gather(stream, &kept)?;
            }
        }
        self.current = Some(current);
        Ok(gives_pairs(self.kind).then_some(joined))
    }

    fn finish(&mut self, stream: &Stream) -> Result<Option<Batch>> {
        let Some(marks) = self.build_marks.take() else { return Ok(None) };
        let mut matched = marks.into_column();
        if self.condition.is_none() {
            matched = matched.gather(stream, self.built.table.group_of_row())?;
        }
        self.judge(stream, self.build_side, &self.built.rows, matched).map(Some)
    }

    /// What rows of one side contribute beyond pairs, given which of them had a match.
    fn judge(&self, stream: &Stream, side: Side, rows: &Batch, matched: Column) -> Result<Batch> {
        match self.kind {
            JoinKind::Existence => return Ok(rows.clone().with_columns([matched])),
            JoinKind::LeftSemi => return Ok(rows.filter(stream, &matched)?),
            _ => {}
        }
        let unmatched = rows.filter(stream, &negate(stream, &matched)?)?;
        if !gives_pairs(self.kind) {
            return Ok(unmatched);
        }
        let other = if side == self.build_side {
            self.input.types().to_vec()
        } else {
            self.built.rows.types()
        };
        let nulls = other
            .into_iter()
            .map(|data_type| Column::repeat(stream, data_type, &Scalar::Null, unmatched.rows()));
        let nulls = Batch::new(unmatched.rows(), nulls.collect::<Result<_, _>>()?);
        Ok(side_by_side(side, unmatched, nulls))
    }
}

/// `rows` on `side`, and `others` on the other.
fn side_by_side(side: Side, rows: Batch, others: Batch) -> Batch {
    let (left, right) = if side == Side::Left { (rows, others) } else { (others, rows) };
    left.with_columns(right.into_columns())
}
