//! `percentile_approx`. A state is a tally of samples: each batch adds those of its values whose ranks
//! are half the allowed error apart. Spark's buffer samples that tally likewise, and merging Spark's
//! buffers loses nothing more.

use ferro_column::{Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, SortKey};
use serde::Deserialize;

use super::elements::{Elements, VALUE, reads};
use super::ranked::Ranked;
use crate::aggregate::{Accumulator, Begun, Phase, Spans};
use crate::items::Items;
use crate::kernels::{
    BufferKind, CountSamplesArgs, PickSamplesArgs, SampledGroups, WriteSummariesArgs,
};

const ASCENDING: &[SortKey] = &[SortKey { column: VALUE, descending: false, nulls_first: true }];
/// Of a header or a sample in Spark's buffer.
const PART_BYTES: usize = 24;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quantiles {
    /// Doubles or, if it merges, buffers.
    pub input: usize,
    pub merges: bool,
    /// The share of the values by which a rank may be off.
    pub error: f64,
    /// Each gives a double. Without them the result is Spark's buffer, which cannot be of merged ones.
    pub fractions: Option<Vec<f64>>,
}

impl Accumulator for Quantiles {
    fn inputs(&self) -> Vec<usize> {
        vec![self.input]
    }

    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>> {
        let results = match &self.fractions {
            Some(fractions) => Some(vec![DataType::Float64; fractions.len()]),
            None => (!self.merges).then(|| vec![DataType::Binary]),
        };
        results.filter(|_| reads(inputs[0], self.merges, DataType::Float64))
    }

    fn state_width(&self, _: &[DataType]) -> Option<usize> {
        Some(1)
    }

    fn grows(&self) -> bool {
        true
    }

    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun> {
        let ids = spans.ids()?;
        let of_buffers =
            |kind| Elements::of_buffers(stream, ids, &inputs[0], kind, DataType::Float64);
        let elements = if phase == Phase::Merge {
            of_buffers(BufferKind::Tally)?
        } else if self.merges {
            of_buffers(BufferKind::Summary)?
        } else {
            let all = Elements::of_rows(stream, ids, inputs)?.tallied(stream)?;
            Samples::new(stream, Ranked::new(stream, all, ASCENDING)?, self.error)?
                .elements(stream)?
        };
        Ok(Begun::Done(vec![elements.tallied(stream)?.into_buffers(stream, BufferKind::Tally)?]))
    }

    fn finish(&self, stream: &Stream, state: Vec<Column>) -> Result<Vec<Column>> {
        let ranked = Ranked::of_buffers(stream, &state[0], DataType::Float64, ASCENDING)?;
        let Some(fractions) = &self.fractions else {
            return Ok(vec![
                Samples::new(stream, ranked, self.error)?.summaries(stream, self.error)?,
            ]);
        };
        let value = |&fraction| ranked.around(stream, fraction, true).map(|[_, value, _]| value);
        fractions.iter().map(value).collect()
    }
}

struct Samples {
    ranked: Ranked,
    items: Items,
    picks: Indices,
    gaps: Buffer,
    /// It points into the other fields.
    picked: PickSamplesArgs,
}

impl Samples {
    fn new(stream: &Stream, ranked: Ranked, error: f64) -> Result<Self> {
        let sampled = SampledGroups {
            offsets: ranked.elements.offsets.ptr(),
            groups: ranked.elements.groups as i32,
            counts_before: ranked.counts_before.values().ptr(),
            share: error / 2.0,
        };
        let counts = Column::alloc(stream, DataType::Int64, ranked.elements.groups, false)?;
        // SAFETY: there is a count for each group.
        unsafe { stream.launch(CountSamplesArgs { sampled, counts: counts.values().ptr_mut() })? };
        let items = Items::counted(stream, &counts)?;
        let count = items.owners().len();
        let (picks, gaps) = (stream.alloc::<i32>(count)?, stream.alloc::<i64>(count)?);
        let picked = PickSamplesArgs {
            sampled,
            owners: items.owners().ptr(),
            places: items.places.values().ptr(),
            count: count as i32,
            picks: picks.ptr_mut(),
            gaps: gaps.ptr_mut(),
        };
        // SAFETY: these are the samples just counted. A group that has one has a value to pick.
        let picks = unsafe {
            stream.launch(picked)?;
            Indices::new(picks, ranked.elements.rows.rows())
        };
        Ok(Self { ranked, items, picks, gaps, picked })
    }

    /// Each sample counts for the values since the one before.
    fn elements(self, stream: &Stream) -> Result<Elements> {
        let values = self.ranked.elements.rows.column(VALUE).gather(stream, &self.picks)?;
        let counts = Column::new(DataType::Int64, self.gaps, None);
        Elements::of_rows(stream, self.items.owners(), vec![values, counts])
    }

    fn summaries(self, stream: &Stream, error: f64) -> Result<Column> {
        let groups = self.ranked.elements.groups;
        let heap = stream.alloc::<u8>(PART_BYTES * (groups + self.picks.len()))?;
        let buffers = Column::alloc(stream, DataType::Binary, groups, false)?.with_heaps([&heap]);
        // SAFETY: `self` keeps all that `picked` points to, and the heap has the size that the header says.
        unsafe {
            stream.launch(WriteSummariesArgs {
                picked: self.picked,
                values: self.ranked.elements.rows.column(VALUE).values().ptr(),
                error,
                heap: heap.ptr_mut(),
                buffers: buffers.values().ptr_mut(),
            })?;
        }
        Ok(buffers)
    }
}
