//! Using the order of a join's values, in place of all pairs that have equal keys.

use ferro_column::Batch;
use ferro_compute::{Inequality, JoinTable, Matches, Pairs, Stretch, bands};
use ferro_device::Stream;
use ferro_plan::DataType;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::expression::Site;
use crate::plan::{self, Side};

/// With fewer pairs for each row of the two sides, testing them all costs less than the sort.
const LEAST_PAIRS: usize = 16;

pub struct Band {
    left: Site,
    right: Site,
    left_is_lower: Vec<bool>,
    is_strict: Vec<bool>,
}

impl Band {
    pub fn new(
        context: &Context,
        plan: plan::Band,
        left: &[DataType],
        right: &[DataType],
    ) -> Result<Self> {
        let (left, right) =
            (Site::new(context, &plan.left, left)?, Site::new(context, &plan.right, right)?);
        Ok(Self { left, right, left_is_lower: plan.left_is_lower, is_strict: plan.is_strict })
    }

    /// Leaves the matches as they are if a value fails, which only some pairs would reach.
    pub fn narrow(
        &self,
        stream: &Stream,
        (side, probe): (Side, &Batch),
        (table, build): (&JoinTable, &Batch),
        matches: Matches,
    ) -> Result<Matches> {
        let pairs = Pairs::find(stream, table, &matches, Stretch::all(false, false))?.total();
        if pairs <= LEAST_PAIRS * (probe.rows() + build.rows()) {
            return Ok(matches);
        }
        let [probe_site, build_site] =
            if side == Side::Left { [&self.left, &self.right] } else { [&self.right, &self.left] };
        let values =
            || Ok((probe_site.evaluate(stream, probe)?, build_site.evaluate(stream, build)?));
        let (probe, build) = match values() {
            Err(Error::Row { .. }) => return Ok(matches),
            values => values?,
        };
        let inequality = |at: usize| Inequality {
            build: build.column(at),
            probe: probe.column(at),
            build_is_lower: self.left_is_lower[at] == (side == Side::Right),
            is_strict: self.is_strict[at],
        };
        let second = (self.is_strict.len() > 1).then(|| inequality(1));
        Ok(bands(stream, table, matches, &inequality(0), second.as_ref())?)
    }
}
