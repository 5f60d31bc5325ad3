//! Late gathering. Filters and joins hand their tests down to the scan, which narrows one list of
//! row numbers with them, most selective first, and only then decodes and gathers other columns.

use ferro_column::{Batch, Indices};
use ferro_device::{Result, Stream};
use ferro_io::RowFilter;
use ferro_plan::Predicate;

use crate::contract::{RowTest, TestKind, pick};

/// A join's keys are no longer tested once they have passed this share of so many rows.
const POINTLESS_SHARE: f64 = 0.6;
const ENOUGH_ROWS: usize = 50_000;

#[derive(Default)]
pub struct Sieve {
    steps: Vec<Step>,
    /// The scan's columns that are given out, if not all.
    output: Option<Vec<usize>>,
}

struct Step {
    test: RowTest,
    seen: usize,
    passed: usize,
}

impl Step {
    fn share(&self) -> f64 {
        self.passed as f64 / self.seen.max(1) as f64
    }

    fn is_pointless(&self) -> bool {
        matches!(self.test.kind, TestKind::Keys(_))
            && self.seen >= ENOUGH_ROWS
            && self.share() > POINTLESS_SHARE
    }
}

impl Sieve {
    pub fn add(&mut self, test: &RowTest) {
        let origin = |at: usize| Some(self.output.as_ref().map_or(at, |output| output[at]));
        self.steps.extend(test.through(origin).map(|test| Step { test, seen: 0, passed: 0 }));
    }

    /// What the joins' keys demand of the first so many columns.
    pub fn key_predicates(&self, stream: &Stream, columns: usize) -> Result<Vec<Predicate>> {
        let mut predicates = Vec::new();
        for Step { test, .. } in &self.steps {
            if let (TestKind::Keys(table), &[column]) = (&test.kind, &test.columns[..])
                && column < columns
                && let Some(keys) = table.listed_keys(stream)?
            {
                predicates.push(Predicate::Among { column, keys });
            }
        }
        Ok(predicates)
    }

    pub fn keep(&mut self, columns: &[usize]) {
        self.output = Some(self.output.as_ref().map_or(columns.to_vec(), |old| pick(old, columns)));
    }
}

impl RowFilter for Sieve {
    fn columns(&self) -> Vec<usize> {
        let mut columns: Vec<_> =
            self.steps.iter().flat_map(|step| step.test.columns.clone()).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn select(&mut self, stream: &Stream, tested: &Batch) -> Result<Option<Indices>> {
        let (columns, mut kept) = (self.columns(), None::<Indices>);
        for step in &mut self.steps {
            let position = |column: &usize| columns.partition_point(|other| other < column);
            let mut rows = tested.project(step.test.columns.iter().map(position));
            if let Some(kept) = &kept {
                rows = rows.gather(stream, kept)?;
            }
            let passing = step.test.passing(stream, &rows)?;
            (step.seen, step.passed) = (step.seen + rows.rows(), step.passed + passing.len());
            if passing.len() < rows.rows() {
                kept =
                    Some(kept.map_or(Ok(passing.clone()), |kept| kept.gather(stream, &passing))?);
            }
            if passing.is_empty() {
                break;
            }
        }
        self.steps.retain(|step| !step.is_pointless());
        self.steps.sort_by(|a, b| a.share().total_cmp(&b.share()));
        Ok(kept)
    }

    fn output(&self) -> Option<&[usize]> {
        self.output.as_deref()
    }
}
