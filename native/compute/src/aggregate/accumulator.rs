//! What defines one of the primitives from which the plugin composes Spark's aggregate functions.

use std::cell::OnceCell;
use std::fmt::Debug;
use std::rc::Rc;

use ferro_column::{Column, Indices};
use ferro_device::{Error, Result, Stream};
use ferro_plan::DataType;

use super::folding::Folding;
use crate::kernels::{FramePart, FramedRows, GroupedRows};
use crate::sort::Members;

/// Reduces columns over each group or window frame to a *state*, which is some columns too. It also
/// merges states, and makes a result of one. Nulls are skipped unless an accumulator says not.
pub trait Accumulator: Debug {
    /// The columns that it reads.
    fn inputs(&self) -> Vec<usize>;

    /// The types of its results, or `None` if it cannot take inputs of these types.
    fn result_types(&self, inputs: &[DataType]) -> Option<Vec<DataType>>;

    /// Starts on a state for each span. `inputs` are those that it reads or, to merge, states.
    fn begin(
        &self,
        stream: &Stream,
        phase: Phase,
        inputs: Vec<Column>,
        spans: &Spans,
    ) -> Result<Begun>;

    fn finish(&self, _stream: &Stream, state: Vec<Column>) -> Result<Vec<Column>> {
        Ok(state)
    }

    /// The number of columns in a state, if it is not that of the results.
    fn state_width(&self, _inputs: &[DataType]) -> Option<usize> {
        None
    }

    /// The size of a state, if it is much larger than a row however few rows it is of.
    fn state_bytes(&self) -> usize {
        0
    }

    /// Whether a state grows with its rows.
    fn grows(&self) -> bool {
        false
    }

    /// Whether a state is small enough to have one for each row's frame.
    fn takes_frames(&self) -> bool {
        !self.grows() && self.state_bytes() == 0
    }

    /// What takes its place for frames that span chunks, where a null state must mean "no row
    /// here", and the part of each frame that this looks at.
    fn across_chunks(&self) -> Option<(Rc<dyn Accumulator>, FramePart)> {
        None
    }
}

/// The types that an accumulator gives for rows of these types. It must have been asked this before
/// it is begun.
pub fn result_types(accumulator: &dyn Accumulator, row: &[DataType]) -> Result<Vec<DataType>> {
    let inputs = accumulator.inputs().into_iter().map(|at| row.get(at).copied());
    let results = inputs.collect::<Option<Vec<_>>>().and_then(|it| accumulator.result_types(&it));
    results.ok_or_else(|| Error::Internal(format!("{accumulator:?} cannot take rows of {row:?}")))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// From rows to states.
    Update,
    /// From states to fewer states.
    Merge,
}

pub enum Begun {
    /// One kernel does all of these that a step has.
    Folding(Box<Folding>),
    Done(Vec<Column>),
}

impl From<Folding> for Begun {
    fn from(folding: Folding) -> Self {
        Self::Folding(Box::new(folding))
    }
}

/// The sets of rows that get a state each.
pub enum Spans<'a> {
    Groups { ids: &'a Indices, members: OnceCell<Members> },
    Frames(FramedRows),
}

impl Spans<'_> {
    pub fn count(&self) -> usize {
        match self {
            Self::Groups { ids, .. } => ids.source_rows(),
            Self::Frames(framed) => framed.frames as usize,
        }
    }

    /// Each row's group.
    pub fn ids(&self) -> Result<&Indices> {
        Ok(self.groups()?.0)
    }

    /// Each group's rows in their order, for as long as `self` lives.
    pub fn in_order(&self, stream: &Stream) -> Result<GroupedRows> {
        let (ids, members) = self.groups()?;
        let members = match members.get() {
            Some(found) => found,
            None => Members::new(stream, ids).map(|new| members.get_or_init(|| new))?,
        };
        let (rows, groups) = (ids.len() as i32, self.count() as i32);
        Ok(GroupedRows { ids: ids.ptr(), members: members.view(), rows, groups })
    }

    fn groups(&self) -> Result<(&Indices, &OnceCell<Members>)> {
        match self {
            Self::Groups { ids, members } => Ok((ids, members)),
            Self::Frames(_) => Err(Error::Internal("this aggregate cannot have a frame".into())),
        }
    }
}
