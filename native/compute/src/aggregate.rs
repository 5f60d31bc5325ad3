//! Grouped reductions.

use ferro_column::{Batch, Column};
use ferro_device::{Result, Stream};
use ferro_plan::{DataType, Reduction};

use crate::bloom::bloom_filter;
use crate::group::Groups;
use crate::kernels::{BLOCK_WORDS, Fold, Partial, ReduceGroupsArgs, ReduceInOrderArgs, ReduceJob};
use crate::reduce::{self, Folding, Phase};
use crate::sort::Members;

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
            |reduction: &Reduction| (*reduction, reduce::state_columns(reduction, input));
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
        let mut foldings = Vec::new();
        for (index, ((reduction, _), inputs)) in self.reductions.iter().zip(inputs).enumerate() {
            match *reduction {
                Reduction::BloomFilter { words, hashes, .. } if self.keys.is_empty() => {
                    states[index].push(bloom_filter(stream, &inputs[0], words, hashes)?);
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
        reduce_in_order(stream, &groups, &in_order)?;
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
        if matches!(folding.reducer.fold, Fold::ExactSum | Fold::FloatSum) { 4 } else { 1 }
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

fn reduce_in_order(stream: &Stream, groups: &Groups, foldings: &[&Folding]) -> Result<()> {
    if foldings.is_empty() {
        return Ok(());
    }
    let members = Members::new(stream, &groups.ids)?;
    let spare = stream.alloc::<Partial>(groups.ids.len())?;
    for folding in foldings {
        // SAFETY: the members are those of these ids, and `spare` has room for each row.
        unsafe {
            stream.launch(ReduceInOrderArgs {
                reducer: folding.reducer,
                ids: groups.ids.ptr(),
                members: members.view(),
                rows: groups.ids.len() as i32,
                groups: groups.count() as i32,
                spare: spare.ptr_mut(),
            })?;
        }
    }
    Ok(())
}
