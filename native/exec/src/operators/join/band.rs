//! Using the order of a nested-loop join's values, in place of all pairs.

use ferro_column::Batch;
use ferro_compute::{Inequality, Matches, bands};
use ferro_device::Stream;
use ferro_plan::DataType;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::expression::Site;
use crate::plan::{self, Side};

/// With fewer rows on either side, all pairs cost less than the sort.
const LEAST_ROWS: usize = 32;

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

    /// Gives `None` if all pairs are to be tested. They are if a value fails, which only some pairs
    /// would reach.
    pub fn find(
        &self,
        stream: &Stream,
        side: Side,
        probe: &Batch,
        build: &Batch,
    ) -> Result<Option<Matches>> {
        if probe.rows().min(build.rows()) < LEAST_ROWS {
            return Ok(None);
        }
        let [probe_site, build_site] =
            if side == Side::Left { [&self.left, &self.right] } else { [&self.right, &self.left] };
        let values =
            || Ok((probe_site.evaluate(stream, probe)?, build_site.evaluate(stream, build)?));
        let (probe, build) = match values() {
            Err(Error::Row { .. }) => return Ok(None),
            values => values?,
        };
        let inequality = |at: usize| Inequality {
            build: build.column(at),
            probe: probe.column(at),
            build_is_lower: self.left_is_lower[at] == (side == Side::Right),
            is_strict: self.is_strict[at],
        };
        let second = (self.is_strict.len() > 1).then(|| inequality(1));
        Ok(Some(bands(stream, &inequality(0), second.as_ref())?))
    }
}
