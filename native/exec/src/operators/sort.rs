//! Sort and top-N.
//!
//! Rows that are too many to sort at once are split around keys drawn from them. Those between two
//! such keys are sorted in turn, and those equal to one are in order already, however many they are.

use std::rc::Rc;

use ferro_column::{Batch, Indices, Slice};
use ferro_compute::{Partitioner, sort};
use ferro_plan::SortKey;

use super::split::{bucket_count, into_buckets, total_rows, try_whole, working_bytes};
use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::Result;

const SAMPLES_PER_BUCKET: usize = 16;
/// The host's sort cannot be cancelled, and would take seconds for more.
const MOST_BYTES_ON_HOST: usize = 64 << 20;

pub fn open(
    context: &Rc<Context>,
    input: Source,
    keys: Vec<SortKey>,
    limit: Option<usize>,
) -> Source {
    let types = input.types().to_vec();
    let to_keep = limit.unwrap_or(usize::MAX);
    Source::new(context, types, Sort { input, keys, to_keep, ranges: Vec::new() })
}

struct Sort {
    input: Source,
    keys: Vec<SortKey>,
    to_keep: usize,
    /// A stack, with the range of the first keys on top.
    ranges: Vec<KeyRange>,
}

enum KeyRange {
    Unsorted(Vec<Slice>),
    Ties(Source),
}

impl Operator for Sort {
    fn next(&mut self, context: &Rc<Context>, _: Demand) -> Result<Option<Batch>> {
        self.read(context)?;
        while self.to_keep > 0
            && let Some(range) = self.ranges.pop()
        {
            if let Some(rows) = self.advance(context, range)? {
                let kept = rows.rows().min(self.to_keep);
                self.to_keep -= kept;
                return Ok(Some(rows.slice(0..kept)));
            }
        }
        Ok(None)
    }
}

impl Sort {
    fn read(&mut self, context: &Context) -> Result<()> {
        let (stream, mut slices) = (&context.stream, Vec::new());
        let keep = |batch: &Batch| {
            // A row outside its own batch's first N is outside the first N of all.
            let is_cut = self.to_keep < batch.rows() / 2;
            let kept =
                if is_cut { &sort(stream, batch, &self.keys, Some(self.to_keep))? } else { batch };
            Ok((Slice::store(stream, kept)?, batch.rows()))
        };
        while let Some(slice) = self.input.work(Demand::ALL, keep)? {
            slices.push(slice);
        }
        self.ranges.extend((!slices.is_empty()).then_some(KeyRange::Unsorted(slices)));
        Ok(())
    }

    /// Gives the range's first rows, or else leaves smaller ranges on the stack.
    fn advance(&mut self, context: &Rc<Context>, range: KeyRange) -> Result<Option<Batch>> {
        let slices = match range {
            KeyRange::Unsorted(slices) => slices,
            KeyRange::Ties(mut source) => {
                let rows = source.pass(Demand::ALL)?;
                self.ranges.extend(rows.is_some().then_some(KeyRange::Ties(source)));
                return Ok(rows);
            }
        };
        let (stream, types) = (&context.stream, self.input.types());
        let most = if stream.device().is_gpu() { usize::MAX } else { MOST_BYTES_ON_HOST };
        let all_at_once = |all: &Batch| Ok(sort(stream, all, &self.keys, Some(self.to_keep))?);
        if (working_bytes(&slices) <= most || total_rows(&slices) == 1)
            && let Some(sorted) = try_whole(context, types, &slices, all_at_once)?
        {
            return Ok(Some(sorted));
        }

        let count = bucket_count(&slices, most.min(stream.device().step_bytes()));
        let bounds = self.draw_bounds(context, &slices, count)?;
        let partitioner = Partitioner::around(stream, &bounds, &self.keys)?;
        let rows = Source::replay(context, types, slices);
        let buckets = into_buckets(context, rows, &partitioner, |rows| Ok(rows.clone()))?;
        for (index, slices) in buckets.into_iter().enumerate().rev() {
            self.ranges.push(match index % 2 {
                0 => KeyRange::Unsorted(slices),
                _ => KeyRange::Ties(Source::replay(context, types, slices)),
            });
        }
        Ok(None)
    }

    /// Sorted rows, at least one, that cut `slices` into about `count` equal ranges.
    fn draw_bounds(&self, context: &Context, slices: &[Slice], count: usize) -> Result<Batch> {
        let (stream, rows) = (&context.stream, total_rows(slices));
        let row_bytes = slices.iter().map(Slice::bytes).sum::<usize>() / rows;
        let affordable = stream.device().batch_bytes() / row_bytes.max(1);
        let samples = (count * SAMPLES_PER_BUCKET).min(affordable).clamp(1, rows);
        // Drawn at random, since any regular stride matches some data's period.
        let mut random = fastrand::Rng::with_seed(rows as u64);
        let mut drawn: Vec<_> = (0..samples).map(|_| random.usize(..rows)).collect();
        drawn.sort_unstable();

        let (mut parts, mut start) = (Vec::new(), 0);
        for slice in slices {
            let here = drawn.drain(..drawn.partition_point(|&row| row < start + slice.rows()));
            let here: Vec<_> = here.map(|row| row - start).collect();
            start += slice.rows();
            if !here.is_empty() {
                let picks = Indices::upload(stream, &here, slice.rows())?;
                parts.push(Slice::store(stream, &slice.load(stream)?.gather(stream, &picks)?)?);
                stream.sync()?;
            }
        }
        let sample = Slice::concat(stream, self.input.types(), &parts)?;
        let stride = samples.div_ceil(count);
        let picks: Vec<_> = (stride - 1..samples).step_by(stride).collect();
        let picks = Indices::upload(stream, &picks, samples)?;
        Ok(sort(stream, &sample, &self.keys, None)?.gather(stream, &picks)?)
    }
}
