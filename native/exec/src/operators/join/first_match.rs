//! A semi, anti or existence join with a condition, whose left side streams.
//!
//! Spark tests a row's partners in turn, and stops at the first that matches. Here all rows meet their
//! first few partners at once, and those that are still unsettled then meet several times as many. So a
//! hot key costs what it costs Spark, and a failure counts only if Spark would reach it.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Indices};
use ferro_compute::{Pairs, Stretch, Verdicts};
use ferro_device::Stream;

use super::build::Loaded;
use super::spec::{Both, Condition, Layout, Rows, Spec};
use crate::context::Context;
use crate::contract::{Demand, Operator, Pace, Source};
use crate::error::{Error, Result};
use crate::expression::Evaluated;
use crate::plan::Side;
use crate::stores::Built;

const FIRST_RANKS: usize = 4;
const GROWTH: usize = 4;

pub struct FirstMatch {
    pub spec: Rc<Spec>,
    pub condition: Rc<Condition>,
    pub output: Layout,
    pub input: Source,
    /// In the order in which a row meets them.
    pub pieces: Vec<Arc<Built>>,
    pub chunk_rows: usize,
    pub pace: Pace,
}

impl Operator for FirstMatch {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        let Some((rows, keys)) =
            self.spec.keys[Side::Left].next(stream, &mut self.input, demand)?
        else {
            return Ok(None);
        };
        let mut verdicts = Verdicts::open(stream, rows.rows())?;
        for piece in &self.pieces {
            self.settle(stream, &Loaded::new(stream, piece)?, &rows, &keys, &mut verdicts)?;
        }

        let mut end = rows.rows();
        if self.condition.lenient.is_some() {
            let failed = Indices::select(stream, &verdicts.are(stream, false)?)?;
            if !failed.is_empty() {
                end = stream.read::<i32>(failed.buffer(), 0)? as usize;
                let [row, key] = [&rows, &keys].map(|batch| batch.slice(end..end + 1));
                let failure = self.failure(stream, &row, &key)?;
                self.input.end_with(failure);
            }
        }
        let matched = verdicts.are(stream, true)?.slice(0..end);
        self.spec.judge(stream, &self.output, Side::Left, &rows.slice(0..end), matched).map(Some)
    }
}

impl FirstMatch {
    fn settle(
        &self,
        stream: &Stream,
        loaded: &Loaded,
        rows: &Batch,
        keys: &Batch,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let Condition { strict, lenient } = &*self.condition;
        let (site, layout) = lenient.as_ref().unwrap_or(strict);
        let matches = loaded.partners(stream, &self.spec, Side::Left, rows, keys)?;
        // The first partner in a band nearly always matches.
        let mut ranks = 0..if matches.are_bands() { 1 } else { FIRST_RANKS };
        loop {
            let stretch = Stretch { ranks: ranks.clone(), unless: Some(verdicts), ..self.all() };
            let (pairs, mut done) = (Pairs::find(stream, &loaded.table, &matches, stretch)?, 0);
            if pairs.total() == 0 {
                return Ok(());
            }
            while done < pairs.total() {
                let most = self.chunk_rows.min(pairs.total() - done);
                let (probe_rows, Evaluated { results, failure }) =
                    self.pace.fit(stream, most, |count| {
                        let run = done..done + count;
                        let (probe_rows, tested) = list(stream, loaded, rows, &pairs, run, layout)?;
                        Ok((probe_rows, site.evaluate_read(stream, &tested)?))
                    })?;
                // The plugin has Spark evaluate no part of such a condition, so none is left to fail.
                failure.map_or(Ok(()), Err)?;
                let probe_rows = probe_rows.slice(0..results.rows());
                verdicts.settle(stream, &probe_rows, results.column(0), lenient.is_some())?;
                done += results.rows();
            }
            ranks = ranks.end..ranks.end.saturating_mul(GROWTH);
        }
    }

    /// The error of the first pair that fails, for one row that is known to have one.
    fn failure(&self, stream: &Stream, row: &Batch, key: &Batch) -> Result<Error> {
        let (site, layout) = &self.condition.strict;
        for piece in &self.pieces {
            let loaded = Loaded::new(stream, piece)?;
            let matches = loaded.table.probe(stream, key)?;
            let (pairs, mut done) = (Pairs::find(stream, &loaded.table, &matches, self.all())?, 0);
            while done < pairs.total() {
                let run = done..pairs.total().min(done + self.chunk_rows);
                let (_, tested) = list(stream, &loaded, row, &pairs, run, layout)?;
                match site.evaluate_read(stream, &tested)? {
                    Evaluated { failure: Some(failure), .. } => return Ok(failure),
                    Evaluated { results, .. } => done += results.rows(),
                }
            }
        }
        Err(ferro_device::Error::Internal("a pair failed only once".into()).into())
    }

    fn all(&self) -> Stretch<'static> {
        Stretch::all(self.spec.last_first, false)
    }
}

/// The probe rows of a run of pairs that were found in `loaded`, and the columns that a condition reads.
fn list(
    stream: &Stream,
    loaded: &Loaded,
    rows: &Batch,
    pairs: &Pairs,
    run: Range<usize>,
    layout: &Layout,
) -> Result<(Indices, Batch)> {
    // SAFETY: this file finds pairs only in the table that it then lists them with.
    let (probe_rows, build_rows) = unsafe { pairs.list(stream, &loaded.table, run)? };
    let sides = Both([Rows::Picked(rows, &probe_rows), Rows::Picked(&loaded.rows, &build_rows)]);
    let tested = layout.assemble(stream, probe_rows.len(), sides, None)?;
    Ok((probe_rows, tested))
}
