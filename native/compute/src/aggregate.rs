//! Grouped reductions.

use ferro_column::{Batch, Column};
use ferro_device::{Device, Result, Stream};
use ferro_plan::{DataType, Reduction};

use crate::bloom::bloom_filter;
use crate::group::Groups;
use crate::kernels::{
    BLOCK_WORDS, Fold, GroupedRows, Partial, ReduceGroupsArgs, ReduceInOrderArgs, ReduceJob,
};
use crate::reduce::{self, Folding, Phase};
use crate::sort::Members;
use crate::statistics::Statistics;
use crate::{collect, sketch};

/// A GPU's threads rarely meet if they are spread over this many states.
const SPREAD: usize = 32 << 10;
const MOST_COPIES: usize = 128;

/// Turns batches of rows into *states*, merges states, and turns a state into results. A state is a
/// batch too: the keys, then what each reduction has so far.
pub struct Aggregation {
    keys: Vec<usize>,
    /// With the number of columns in its state.
    reductions: Vec<(Reduction, usize)>,
}

impl Aggregation {
    pub fn new(input: &[DataType], keys: &[usize], reductions: &[Reduction]) -> Self {
        let with_width =
            |reduction: &Reduction| (reduction.clone(), reduce::state_columns(reduction, input));
        Self { keys: keys.to_vec(), reductions: reductions.iter().map(with_width).collect() }
    }

    pub fn update(&self, stream: &Stream, rows: &Batch) -> Result<Batch> {
        let groups = group(stream, &rows.project(self.keys.iter().copied()))?;
        self.reduce(stream, groups, Phase::Update, self.inputs(rows))
    }

    /// A state with a row for each of `rows`, which spares the search for equal keys.
    pub fn update_apart(&self, stream: &Stream, rows: &Batch) -> Result<Batch> {
        let groups = Groups::apart(stream, &rows.project(self.keys.iter().copied()))?;
        self.reduce(stream, groups, Phase::Update, self.inputs(rows))
    }

    /// For each of `rows`, the results of its group.
    pub fn spread(&self, stream: &Stream, rows: &Batch) -> Result<Batch> {
        let groups = group(stream, &rows.project(self.keys.iter().copied()))?;
        let ids = groups.ids.clone();
        let state = self.reduce(stream, groups, Phase::Update, self.inputs(rows))?;
        let results = self.finish(stream, &state)?;
        results.project(self.keys.len()..results.columns().len()).gather(stream, &ids)
    }

    /// How many groups' states make a batch. Only a sketch is much larger than the row it comes from.
    pub fn most_groups(&self, device: &Device) -> usize {
        let of_sketch = |(reduction, width): &(Reduction, usize)| {
            matches!(reduction, Reduction::Sketch(_)).then_some(width * size_of::<u64>())
        };
        let bytes: usize = self.reductions.iter().filter_map(of_sketch).sum();
        device.batch_bytes().checked_div(bytes).map_or(usize::MAX, |groups| groups.max(1))
    }

    pub fn count_groups(&self, stream: &Stream, rows: &Batch) -> Result<usize> {
        Ok(group(stream, &rows.project(self.keys.iter().copied()))?.count())
    }

    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    /// Merges states that were concatenated in the order of their rows.
    pub fn merge(&self, stream: &Stream, states: &Batch) -> Result<Batch> {
        let groups = group(stream, &states.project(0..self.keys.len()))?;
        self.reduce(stream, groups, Phase::Merge, self.split(states))
    }

    pub fn finish(&self, stream: &Stream, state: &Batch) -> Result<Batch> {
        let mut results = state.project(0..self.keys.len());
        for ((reduction, _), columns) in self.reductions.iter().zip(self.split(state)) {
            results = results.with_columns(reduce::finish(stream, reduction, columns)?);
        }
        Ok(results)
    }

    fn inputs(&self, rows: &Batch) -> Vec<Vec<Column>> {
        self.reductions.iter().map(|(reduction, _)| reduce::inputs(reduction, rows)).collect()
    }

    fn split(&self, state: &Batch) -> Vec<Vec<Column>> {
        let mut columns = state.columns()[self.keys.len()..].iter().cloned();
        self.reductions.iter().map(|(_, width)| columns.by_ref().take(*width).collect()).collect()
    }

    fn reduce(
        &self,
        stream: &Stream,
        groups: Groups,
        phase: Phase,
        inputs: Vec<Vec<Column>>,
    ) -> Result<Batch> {
        let mut states = vec![Vec::new(); inputs.len()];
        let (mut foldings, mut statistics) = (Vec::new(), Vec::new());
        for (index, ((reduction, _), inputs)) in self.reductions.iter().zip(inputs).enumerate() {
            match *reduction {
                Reduction::BloomFilter { words, hashes, .. } if self.keys.is_empty() => {
                    states[index].push(bloom_filter(stream, &inputs[0], words, hashes)?);
                }
                Reduction::Statistic(ref statistic) => {
                    let pending =
                        Statistics::new(stream, statistic, phase, inputs, groups.count())?;
                    statistics.push((index, pending));
                }
                Reduction::Sketch(ref sketch) => {
                    states[index] = sketch::fill(stream, sketch, phase, inputs, &groups.ids)?;
                }
                Reduction::Collect(ref list) => {
                    states[index].push(collect::list(stream, list, phase, inputs, &groups.ids)?);
                }
                Reduction::Tally(ref tally) => {
                    states[index].push(collect::tally(stream, tally, phase, inputs, &groups.ids)?);
                }
                _ => foldings
                    .push((index, Folding::new(stream, reduction, phase, inputs, groups.count())?)),
            }
        }
        let (in_order, atomic): (Vec<_>, Vec<_>) = (foldings.iter().map(|(_, folding)| folding))
            .partition(|folding| {
                matches!(folding.reducer.fold, Fold::Moments | Fold::MergeMoments)
            });
        reduce_atomically(stream, &groups, &atomic)?;
        if !in_order.is_empty() || !statistics.is_empty() {
            let members = Members::new(stream, &groups.ids)?;
            let grouped = GroupedRows {
                ids: groups.ids.ptr(),
                members: members.view(),
                rows: groups.ids.len() as i32,
                groups: groups.count() as i32,
            };
            // SAFETY: the members are those of these ids, and all was made for these rows and groups.
            unsafe {
                reduce_in_order(stream, grouped, &in_order)?;
                for (index, pending) in statistics {
                    states[index] = pending.of_groups(stream, grouped)?;
                }
            }
        }
        for (index, folding) in foldings {
            // SAFETY: each folding was in one of the two lists just launched.
            states[index] = unsafe { folding.into_state(stream)? };
        }
        Ok(groups.keys.with_columns(states.into_iter().flatten()))
    }
}

fn group(stream: &Stream, keys: &Batch) -> Result<Groups> {
    if keys.columns().is_empty() {
        Groups::single(stream, keys.rows())
    } else {
        Ok(Groups::find(stream, keys)?.0)
    }
}

/// The foldings read columns of the grouped rows and have an output row for each group.
fn reduce_atomically(stream: &Stream, groups: &Groups, foldings: &[&Folding]) -> Result<()> {
    let (rows, count) = (groups.ids.len(), groups.count());
    if foldings.is_empty() || count == 0 {
        return Ok(());
    }
    // A block's own states pay off if it has many rows for each.
    let is_gpu = stream.device().is_gpu();
    let in_blocks = is_gpu && 4 * count <= BLOCK_WORDS as usize && rows / count >= 1024;
    let spread = if in_blocks { BLOCK_WORDS as usize / 4 } else { SPREAD.min(rows / 16) };
    let copies = if is_gpu { 1 << (spread / count).clamp(1, MOST_COPIES).ilog2() } else { 1 };
    let words = |folding: &Folding| {
        use Fold::{BitOr, BitXor, ExactSum, FloatSum};
        if matches!(folding.reducer.fold, ExactSum | FloatSum | BitOr | BitXor) { 4 } else { 1 }
    };
    let all_words: usize = foldings.iter().map(|folding| words(folding)).sum();
    let partials = stream.filled::<u64>(all_words * count * copies, 0)?;

    let mut jobs = Vec::new();
    let mut next = partials.ptr_mut::<u64>();
    for folding in foldings {
        let (reducer, words) = (folding.reducer, words(folding));
        jobs.push(ReduceJob { reducer, partials: next, words: words as i32, rows: rows as i64 });
        next = next.wrapping_add(words * count * copies);
    }
    jobs.extend(jobs.clone().into_iter().map(|job| ReduceJob { rows: count as i64, ..job }));
    let jobs = stream.upload(&jobs)?;
    // SAFETY: each job has its own zeroed words for every copy of every group.
    unsafe {
        stream.launch(ReduceGroupsArgs {
            jobs: jobs.ptr(),
            count: foldings.len() as i32,
            ids: groups.ids.ptr(),
            rows: rows as i32,
            groups: count as i32,
            copies: copies as i32,
            in_blocks,
        })
    }
}

/// # Safety
/// The foldings must read columns of the grouped rows, and have an output row for each group.
unsafe fn reduce_in_order(
    stream: &Stream,
    grouped: GroupedRows,
    foldings: &[&Folding],
) -> Result<()> {
    for folding in foldings {
        let spare = stream.alloc::<Partial>(grouped.rows as usize)?;
        let args = ReduceInOrderArgs { reducer: folding.reducer, grouped, spare: spare.ptr_mut() };
        // SAFETY: the caller vouches for the folding, and `spare` has room for each row.
        unsafe { stream.launch(args)? };
    }
    Ok(())
}
