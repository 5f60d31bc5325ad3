//! What a join computes, whichever side it builds on and however it splits its input.

use std::rc::Rc;

use super::band::Band;
use crate::context::Context;
use crate::contract::pick;
use crate::plan::{JoinKind, Side};
use ferro_column::{Batch, Column, Indices};
use ferro_compute::negate;
use ferro_device::Stream;
use ferro_plan::{DataType, Expr, Expressions, Op, Scalar};

use crate::error::Result;
use crate::expression::Site;

pub struct Spec {
    pub kind: JoinKind,
    pub keys: Both<Site>,
    pub condition: Option<Rc<Condition>>,
    pub band: Option<Band>,
    /// As in the plan.
    pub last_first: bool,
    /// As in the plan, if the condition can fail.
    pub finishes_rows: bool,
}

/// Each form comes with the columns that it reads.
pub struct Condition {
    pub strict: (Site, Layout),
    /// If the strict form can fail in a join that stops at a row's first match: the one that gives
    /// null for a failure, and false for null.
    pub lenient: Option<(Site, Layout)>,
}

impl Condition {
    pub fn new(
        context: &Context,
        mut plan: Expressions,
        both: &Layout,
        stops: bool,
    ) -> Result<Self> {
        let compile = |plan: &Expressions| -> Result<_> {
            let site = Site::new(context, plan, &both.types())?;
            let reads = Layout(pick(&both.0, site.reads()));
            Ok((site, reads))
        };
        let strict = compile(&plan)?;
        if !stops || !strict.0.raises() {
            return Ok(Self { strict, lenient: None });
        }
        let boolean = |op, args| Expr { op, args, data_type: DataType::Boolean };
        plan.list.push(boolean(Op::Literal(Scalar::Int(0)), Vec::new()));
        plan.list = vec![boolean(Op::Try, vec![boolean(Op::Coalesce, plan.list)])];
        Ok(Self { strict, lenient: Some(compile(&plan)?) })
    }
}

impl Spec {
    /// Whether a side's rows come out according to whether they had a match.
    pub fn judges(&self, side: Side) -> bool {
        match self.kind {
            JoinKind::Inner => false,
            JoinKind::FullOuter => true,
            JoinKind::RightOuter => side == Side::Right,
            _ => side == Side::Left,
        }
    }

    /// Whether a row of this side that has no match contributes nothing.
    pub fn needs_a_match(&self, side: Side) -> bool {
        self.kind == JoinKind::LeftSemi || !self.judges(side)
    }

    pub fn raises(&self) -> bool {
        let condition = self.condition.iter().map(|condition| &condition.strict.0);
        self.keys.0.iter().chain(condition).any(Site::raises)
    }

    /// What rows of one side contribute to the output beyond pairs, given which of them had a match.
    pub fn judge(
        &self,
        stream: &Stream,
        output: &Layout,
        side: Side,
        rows: &Batch,
        matched: Column,
    ) -> Result<Batch> {
        let assemble = |count, rows| {
            output.assemble(stream, count, Both::with(side, rows, Rows::Nulls), Some(&matched))
        };
        let kept = match self.kind {
            JoinKind::Existence => return assemble(rows.rows(), Rows::All(rows)),
            JoinKind::LeftSemi => Indices::select(stream, &matched)?,
            _ => Indices::select(stream, &negate(stream, &matched)?)?,
        };
        let is_all = kept.len() == rows.rows();
        assemble(kept.len(), if is_all { Rows::All(rows) } else { Rows::Picked(rows, &kept) })
    }
}

/// Something for each side, the left first.
#[derive(Clone, Copy)]
pub struct Both<T>(pub [T; 2]);

impl<T> Both<T> {
    pub fn with(side: Side, there: T, opposite: T) -> Self {
        Self(if side == Side::Left { [there, opposite] } else { [opposite, there] })
    }

    /// That of `side`, then the other.
    pub fn starting_at(self, side: Side) -> [T; 2] {
        let [left, right] = self.0;
        Self::with(side, left, right).0
    }
}

impl<T> std::ops::Index<Side> for Both<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self.0[usize::from(side == Side::Right)]
    }
}

impl<T> std::ops::IndexMut<Side> for Both<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[usize::from(side == Side::Right)]
    }
}

pub fn opposite(side: Side) -> Side {
    if side == Side::Left { Side::Right } else { Side::Left }
}

#[derive(Clone, Copy)]
pub enum Origin {
    Column(Side, usize),
    /// Whether the row had a match, in an existence join.
    Matched,
}

/// What one side gives to some rows of output.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    All(&'a Batch),
    Picked(&'a Batch, &'a Indices),
    Nulls,
}

/// Columns, and where each comes from. Only these are ever gathered.
#[derive(Clone)]
pub struct Layout(pub Vec<(Origin, DataType)>);

impl Layout {
    pub fn of_side(side: Side, types: &[DataType]) -> Self {
        Self(types.iter().enumerate().map(|(at, &of)| (Origin::Column(side, at), of)).collect())
    }

    pub fn types(&self) -> Vec<DataType> {
        self.0.iter().map(|&(_, data_type)| data_type).collect()
    }

    /// Where a column is in the input of `side`, if it comes from there.
    pub fn origin(&self, column: usize, side: Side) -> Option<usize> {
        match self.0[column].0 {
            Origin::Column(of, at) if of == side => Some(at),
            _ => None,
        }
    }

    pub fn assemble(
        &self,
        stream: &Stream,
        count: usize,
        sides: Both<Rows>,
        matched: Option<&Column>,
    ) -> Result<Batch> {
        let columns_of = |side: Side| -> Result<_> {
            let wanted = (0..self.0.len()).filter_map(|column| self.origin(column, side));
            let columns = match sides[side] {
                Rows::All(rows) => rows.project(wanted).into_columns(),
                Rows::Picked(rows, picks) => {
                    rows.project(wanted).gather(stream, picks)?.into_columns()
                }
                Rows::Nulls => Vec::new(),
            };
            Ok(columns.into_iter())
        };
        let mut gathered = Both([columns_of(Side::Left)?, columns_of(Side::Right)?]);
        let column = |&(origin, data_type): &(Origin, DataType)| {
            let column = match origin {
                Origin::Column(side, _) => gathered[side].next(),
                Origin::Matched => matched.cloned(),
            };
            column.map_or_else(|| Column::repeat(stream, data_type, &Scalar::Null, count), Ok)
        };
        Ok(Batch::new(count, self.0.iter().map(column).collect::<Result<_, _>>()?))
    }
}
