//! The *wide* functions: those whose work is on each element of an array.

use ferro_plan::{DataType, Expr, Op, Primitive, Scalar};

/// Whether it is one, or has one that can be evaluated apart.
pub fn is_wide(expr: &Expr) -> bool {
    let hides_its_parts = matches!(expr.op, Op::Loop(_) | Op::Try);
    Spread::of(expr).is_some() || (!hides_its_parts && expr.args.iter().any(is_wide))
}

pub enum Spread<'a> {
    /// The loop of the plugin's `tabulate` or `tabulateIf`, whose index is the variable `index`.
    Tabulate {
        count: &'a Expr,
        index: usize,
        keep: Option<&'a Expr>,
        item: &'a Expr,
    },
    SortedIndices {
        array: &'a Expr,
        element: DataType,
        flags: &'a [Expr],
    },
    FirstEquals {
        array: &'a Expr,
        element: DataType,
    },
    Flatten {
        arrays: &'a Expr,
        element: DataType,
    },
    Join {
        strings: &'a Expr,
        separator: &'a Expr,
    },
}

impl<'a> Spread<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let Op::Primitive { function, types, .. } = &expr.op else { return None };
        Some(match (function, &types[..], &expr.args[..]) {
            (Primitive::ListToArray, _, [list]) => return Self::of_loop(list),
            (Primitive::SortedIndices, &[element], [array, flags @ ..]) => {
                Self::SortedIndices { array, element, flags }
            }
            (Primitive::EqualIndices, &[element], [array, last])
                if last.op == Op::Literal(Scalar::Int(0)) =>
            {
                Self::FirstEquals { array, element }
            }
            (Primitive::Flatten, &[element], [arrays]) => Self::Flatten { arrays, element },
            (Primitive::Join, _, [strings, separator]) => Self::Join { strings, separator },
            _ => return None,
        })
    }

    fn of_loop(list: &'a Expr) -> Option<Self> {
        let (&Op::Loop(index), [_, count, step]) = (&list.op, &list.args[..]) else { return None };
        let (keep, append) = match (&step.op, &step.args[..]) {
            (Op::Case, [keep, append, _]) => (Some(keep), append),
            _ => (None, step),
        };
        match (&append.op, &append.args[..]) {
            (Op::Primitive { function: Primitive::Append, .. }, [_, item]) => {
                Some(Self::Tabulate { count, index, keep, item })
            }
            _ => None,
        }
    }
}
