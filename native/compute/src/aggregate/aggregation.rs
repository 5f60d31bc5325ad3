//! Grouped reductions.

use std::cell::OnceCell;
use std::rc::Rc;

use ferro_column::{Batch, Column};
use ferro_device::{Device, Result, Stream};
use ferro_plan::DataType;

use super::accumulator::{Accumulator, Begun, Phase, Spans, result_types};
use super::folding::Folding;
use crate::group::Groups;
use crate::kernels::{BLOCK_WORDS, Fold, Partial, ReduceGroupsArgs, ReduceInOrderArgs, ReduceJob};

/// A GPU's threads rarely meet if they are spread over this many states.
const SPREAD: usize = 32 << 10;
const MOST_COPIES: usize = 128;

/// Turns batches of rows into *states*, merges states, and turns a state into results. A state is a
/// batch too: the keys, then what each reduction has so far.
pub struct Aggregation {
    keys: Vec<usize>,
    /// Each with the number of columns in its state.
    accumulators: Vec<(Rc<dyn Accumulator>, usize)>,
    types: Vec<DataType>,
}

impl Aggregation {
    /// Fails unless each accumulator can take rows of the types `input`.
    pub fn new(
        input: &[DataType],
        keys: &[usize],
        accumulators: impl IntoIterator<Item = Rc<dyn Accumulator>>,
    ) -> Result<Self> {
        let mut types: Vec<_> = keys.iter().map(|&key| input[key]).collect();
        let with_width = |accumulator: Rc<dyn Accumulator>| {
            let results = result_types(&*accumulator, input)?;
            let read: Vec<_> = accumulator.inputs().into_iter().map(|at| input[at]).collect();
            let width = accumulator.state_width(&read).unwrap_or(results.len());
            types.extend(results);
            Ok((accumulator, width))
        };
        let accumulators = accumulators.into_iter().map(with_width).collect::<Result<_>>()?;
        Ok(Self { keys: keys.to_vec(), accumulators, types })
    }

    /// Those of the keys, and then of the results.
    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    /// Whether a group's state grows with its rows.
    pub fn grows(&self) -> bool {
        self.accumulators.iter().any(|(accumulator, _)| accumulator.grows())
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

    /// How many groups' states make a batch, if a state is much larger than the row it comes from.
    pub fn most_groups(&self, device: &Device) -> usize {
        let bytes: usize = self.accumulators.iter().map(|(it, _)| it.state_bytes()).sum();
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
        for ((accumulator, _), columns) in self.accumulators.iter().zip(self.split(state)) {
            results = results.with_columns(accumulator.finish(stream, columns)?);
        }
        Ok(results)
    }

    /// The results, where `rows` are all that there are.
    pub fn of(&self, stream: &Stream, rows: &Batch) -> Result<Batch> {
        self.finish(stream, &self.update(stream, rows)?)
    }

    fn inputs(&self, rows: &Batch) -> Vec<Vec<Column>> {
        self.accumulators.iter().map(|(it, _)| rows.project(it.inputs()).into_columns()).collect()
    }

    fn split(&self, state: &Batch) -> Vec<Vec<Column>> {
        let mut columns = state.columns()[self.keys.len()..].iter().cloned();
        self.accumulators.iter().map(|(_, width)| columns.by_ref().take(*width).collect()).collect()
    }

    fn reduce(
        &self,
        stream: &Stream,
        groups: Groups,
        phase: Phase,
        inputs: Vec<Vec<Column>>,
    ) -> Result<Batch> {
        let spans = Spans::Groups { ids: &groups.ids, members: OnceCell::new() };
        let begun = self.accumulators.iter().zip(inputs);
        let begun = begun.map(|((it, _), inputs)| it.begin(stream, phase, inputs, &spans));
        let begun: Vec<_> = begun.collect::<Result<_>>()?;

        let mut atomic = Vec::new();
        for begun in &begun {
            let Begun::Folding(folding) = begun else { continue };
            match folding.reducer.fold {
                Fold::Moments | Fold::MergeMoments => reduce_in_order(stream, &spans, folding)?,
                _ => atomic.push(&**folding),
            }
        }
        reduce_atomically(stream, &groups, &atomic)?;

        let mut state = groups.keys.clone();
        for begun in begun {
            state = state.with_columns(match begun {
                // SAFETY: each folding was just launched, in one of the two ways.
                Begun::Folding(folding) => unsafe { folding.into_state(stream)? },
                Begun::Done(columns) => columns,
            });
        }
        Ok(state)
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

/// The folding reads columns of the grouped rows and has an output row for each group.
fn reduce_in_order(stream: &Stream, spans: &Spans, folding: &Folding) -> Result<()> {
    let grouped = spans.in_order(stream)?;
    let spare = stream.alloc::<Partial>(grouped.rows as usize)?;
    let args = ReduceInOrderArgs { reducer: folding.reducer, grouped, spare: spare.ptr_mut() };
    // SAFETY: the folding was begun for these spans, and `spare` has room for each row.
    unsafe { stream.launch(args) }
}
