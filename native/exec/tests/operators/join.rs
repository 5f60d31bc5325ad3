use fastrand::Rng;
use ferro_exec::plan::JoinKind::*;
use ferro_exec::plan::{Band, Join, JoinKind, Operator, Side};
use ferro_plan::{Comparison, DataType, Expr, Expressions, Function, OnError, Op, Scalar};

use crate::expressions::{call, list, node};
use crate::harness::{Task, column, columns, engine};
use crate::values::{Row, any_types, compare, rows, shown, unordered};

/// Each side has the keys and then an `Int32`. The condition is that the left's is the smaller.
pub struct Case {
    pub keys: Vec<DataType>,
    pub left: Vec<Row>,
    pub right: Vec<Row>,
    pub kind: JoinKind,
    pub conditional: bool,
}

impl Case {
    pub fn types(&self) -> Vec<DataType> {
        [&self.keys[..], &[DataType::Int32]].concat()
    }

    fn matches(&self, left: &Row, right: &Row) -> bool {
        let order = |at: usize| {
            (left[at] != Scalar::Null && right[at] != Scalar::Null)
                .then(|| compare(&left[at], &right[at]))
        };
        let keys_match = |at| order(at).map_or(self.kind == NullAwareAnti, |order| order.is_eq());
        (0..self.keys.len()).all(keys_match)
            && (!self.conditional || order(self.keys.len()).is_some_and(|order| order.is_lt()))
    }

    fn expected(&self) -> Vec<Row> {
        let nulls = vec![Scalar::Null; self.keys.len() + 1];
        let mut output = Vec::new();
        for left in &self.left {
            let partners: Vec<_> =
                self.right.iter().filter(|right| self.matches(left, right)).collect();
            match (self.kind, partners.is_empty()) {
                (Existence, alone) => {
                    output.push([left.clone(), vec![Scalar::Int((!alone).into())]].concat())
                }
                (LeftSemi, false) | (LeftAnti | NullAwareAnti, true) => output.push(left.clone()),
                (LeftSemi | LeftAnti | NullAwareAnti, _) => {}
                (LeftOuter | FullOuter, true) => output.push([&left[..], &nulls].concat()),
                _ => output.extend(partners.into_iter().map(|right| [&left[..], right].concat())),
            }
        }
        if matches!(self.kind, RightOuter | FullOuter) {
            let alone = self
                .right
                .iter()
                .filter(|right| !self.left.iter().any(|left| self.matches(left, right)));
            output.extend(alone.map(|right| [&nulls[..], right].concat()));
        }
        output
    }

    pub fn plan(&self, left: Box<Operator>, right: Box<Operator>, build: Option<Side>) -> Operator {
        let sides =
            [self.keys.len(), 2 * self.keys.len() + 1].map(|at| column(at, DataType::Int32));
        let op =
            Op::Call { function: Function::Compare(Comparison::Less), on_error: OnError::Raise };
        let less = Expr { op, args: sides.into(), data_type: DataType::Boolean };
        let condition = self.conditional.then(|| Expressions { list: vec![less], ..columns(&[]) });
        let (left_keys, right_keys) = (columns(&self.keys), columns(&self.keys));
        Operator::Join(Join {
            left,
            right,
            left_keys,
            right_keys,
            condition,
            kind: self.kind,
            build,
            last_first: false,
            finishes_rows: false,
            band: None,
        })
    }
}

#[test]
fn every_kind_agrees_with_nested_loops_whichever_side_is_built() {
    let (engine, mut rng) = (engine(8 << 20), Rng::with_seed(1));
    for kind in
        [Inner, LeftOuter, RightOuter, FullOuter, LeftSemi, LeftAnti, Existence, NullAwareAnti]
    {
        for round in 0..12 {
            let not_in = kind == NullAwareAnti;
            let keys = any_types(&mut rng, if not_in { 1 } else { [1, 0, 1, 2][round % 4] });
            let conditional = !not_in && rng.bool();
            let mut case = Case { keys, left: Vec::new(), right: Vec::new(), kind, conditional };
            let (types, distinct) = (case.types(), [6, 40, 5000][rng.usize(..3)]);
            let (left_rows, right_rows) = if round == 0 {
                (1500, 60)
            } else {
                (rng.usize(..3).pow(6), rng.usize(..4).pow(3))
            };
            case.left = rows(&mut rng, &types, left_rows, distinct);
            case.right = rows(&mut rng, &types, right_rows, distinct);
            let build = if not_in {
                Some(Side::Right)
            } else {
                [Some(Side::Left), Some(Side::Right), None][round % 3]
            };

            let mut task = Task::new(&engine);
            let plan =
                case.plan(task.input(&types, &case.left), task.input(&types, &case.right), build);
            let actual = task.run(plan).unwrap();
            assert_eq!(unordered(&actual), unordered(&case.expected()), "{kind:?}, round {round}");
        }
    }
    assert_eq!(engine.device.usage().device_used, 0);
}

#[test]
fn a_band_has_all_the_pairs_that_match() {
    let (engine, mut rng) = (engine(8 << 20), Rng::with_seed(3));
    for (round, kind) in (0..24).zip([Inner, FullOuter, LeftAnti, Existence].into_iter().cycle()) {
        let mut types = any_types(&mut rng, 2);
        types.push(DataType::Boolean);
        let sides = [400, 150].map(|count| rows(&mut rng, &types, count, [9, 500][round % 2]));
        let (count, build) = (1 + round % 3 % 2, Some([Side::Left, Side::Right][round / 4 % 2]));
        let [left_is_lower, is_strict] =
            [(); 2].map(|()| (0..count).map(|_| rng.bool()).collect::<Vec<_>>());
        let inequality = |at: usize| {
            let (left, right) = (column(at, types[at]), column(3 + at, types[at]));
            let comparison = if is_strict[at] { Comparison::Less } else { Comparison::LessOrEqual };
            call(
                Function::Compare(comparison),
                DataType::Boolean,
                if left_is_lower[at] { [left, right] } else { [right, left] },
            )
        };
        let condition = list([node(
            Op::And,
            DataType::Boolean,
            (0..count).map(inequality).collect::<Vec<_>>(),
        )]);
        let values = columns(&types[..count]);
        let band = Band { left: values.clone(), right: values, left_is_lower, is_strict };
        let [banded, all_pairs] = [Some(Box::new(band)), None].map(|band| {
            let mut task = Task::new(&engine);
            let [left, right] = [0, 1].map(|side| task.input(&types, &sides[side]));
            let keys = if round < 12 { columns(&[]) } else { list([column(2, types[2])]) };
            let join = Join {
                left,
                right,
                left_keys: keys.clone(),
                right_keys: keys,
                condition: Some(condition.clone()),
                kind,
                build,
                last_first: false,
                finishes_rows: false,
                band,
            };
            unordered(&task.run(Operator::Join(join)).unwrap())
        });
        assert!(banded == all_pairs, "{kind:?}, round {round}");
    }
}

#[test]
fn a_broadcast_is_read_once_and_its_join_keeps_the_probe_order() {
    let (engine, mut rng) = (engine(8 << 20), Rng::with_seed(2));
    let types = [DataType::String, DataType::Int32];
    let (left, right) = (rows(&mut rng, &types, 3000, 50), rows(&mut rng, &types, 70, 50));
    let case =
        Case { keys: vec![DataType::String], left, right, kind: LeftOuter, conditional: false };
    for sent in [&case.right[..], &[]] {
        let mut task = Task::new(&engine);
        let broadcast =
            Operator::Broadcast { slot: task.slot_of(&types, sent), id: 7, types: types.into() };
        let plan =
            case.plan(task.input(&types, &case.left), Box::new(broadcast), Some(Side::Right));
        assert_eq!(shown(&task.run(plan).unwrap()), shown(&case.expected()));
        // Taking the whole pool spills the rows and the table.
        drop(engine.device.stream().unwrap().alloc::<u8>(8 << 20).unwrap());
    }
}
