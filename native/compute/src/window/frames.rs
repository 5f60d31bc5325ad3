//! What a window function makes of each row's frame.

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, Scalar};

use crate::aggregate::{Accumulator, Begun, Phase, Spans, tree_nodes};
use crate::kernels::{FramedRows, Partial, PickNthArgs, ReduceFramesArgs};

/// Runs of the rows of a batch. One may be empty, with its end before its beginning.
pub struct Frames {
    begins: Buffer,
    ends: Buffer,
    rows: usize,
}

impl Frames {
    /// # Safety
    /// `begins` and `ends` must hold as many `i32`s, each in `0..=rows`.
    pub unsafe fn new(begins: Buffer, ends: Buffer, rows: usize) -> Self {
        Self { begins, ends, rows }
    }

    fn count(&self) -> usize {
        self.begins.len() / size_of::<i32>()
    }

    fn view(&self) -> FramedRows {
        let (rows, frames) = (self.rows as i32, self.count() as i32);
        FramedRows { rows, frames, begins: self.begins.ptr(), ends: self.ends.ptr() }
    }

    /// The accumulator's state for each frame.
    pub fn reduce(
        &self,
        stream: &Stream,
        accumulator: &dyn Accumulator,
        batch: &Batch,
    ) -> Result<Vec<Column>> {
        assert_eq!(batch.rows(), self.rows);
        let inputs = batch.project(accumulator.inputs()).into_columns();
        let spans = Spans::Frames(self.view());
        let folding = match accumulator.begin(stream, Phase::Update, inputs, &spans)? {
            Begun::Folding(folding) => folding,
            Begun::Done(state) => return Ok(state),
        };
        let tree = stream.alloc::<Partial>(tree_nodes(self.rows))?;
        let args = ReduceFramesArgs {
            reducer: folding.reducer,
            framed: self.view(),
            tree: tree.ptr_mut(),
        };
        // SAFETY: the frames lie within the batch, and the folding has an output row for each.
        unsafe {
            stream.launch(args)?;
            folding.into_state(stream)
        }
    }
}

/// Finds the nth value of each frame, in rows that may come a chunk at a time: in their order, or
/// the last chunk first if `n` is negative.
pub struct NthSearch {
    /// For each frame its value, or null so far.
    pub found: Column,
    remaining: Column,
    unfinished: Buffer,
    from_end: bool,
    ignore_nulls: bool,
}

impl NthSearch {
    pub fn new(
        stream: &Stream,
        data_type: DataType,
        n: i64,
        ignore_nulls: bool,
        frames: usize,
    ) -> Result<Self> {
        Ok(Self {
            found: Column::repeat(stream, data_type, &Scalar::Null, frames)?,
            remaining: Column::sequence(stream, DataType::Int64, n.saturating_abs(), 0, frames)?,
            unfinished: stream.filled::<u8>(1, 1)?,
            from_end: n < 0,
            ignore_nulls,
        })
    }

    pub fn look_in(&mut self, stream: &Stream, values: &Column, frames: &Frames) -> Result<()> {
        assert_eq!((values.rows(), self.found.rows()), (frames.rows, frames.count()));
        let candidates = candidates(stream, values, self.ignore_nulls)?;
        let choices =
            [values, &self.found].map(|column| Batch::new(column.rows(), vec![column.clone()]));
        let choices = Batch::concat(stream, &choices)?;
        let picks = stream.alloc::<i32>(frames.count())?;
        self.unfinished = stream.filled::<u8>(1, 0)?;
        // SAFETY: there is a pick and a remainder for each frame, and a pick is a candidate or, past
        // the rows, that frame's row of `found`.
        let picks = unsafe {
            stream.launch(PickNthArgs {
                candidates: candidates.ptr(),
                candidate_count: candidates.len() as i32,
                framed: frames.view(),
                from_end: self.from_end,
                remaining: self.remaining.values().ptr_mut(),
                picks: picks.ptr_mut(),
                unfinished: self.unfinished.ptr_mut(),
            })?;
            Indices::new(picks, choices.rows())
        };
        self.found = choices.column(0).gather(stream, &picks)?;
        Ok(())
    }

    /// Whether every frame's value has been found. Waits.
    pub fn is_finished(&self, stream: &Stream) -> Result<bool> {
        Ok(stream.read::<u8>(&self.unfinished, 0)? == 0)
    }
}

/// The rows that count in an [`NthSearch`].
pub fn candidates(stream: &Stream, values: &Column, ignore_nulls: bool) -> Result<Indices> {
    match values.valid() {
        Some(valid) if ignore_nulls => {
            Indices::select(stream, &Column::new(DataType::Boolean, valid.clone(), None))
        }
        _ => Indices::every(stream, 1, values.rows()),
    }
}
