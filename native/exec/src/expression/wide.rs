//! Heavy rows whose work is on the elements of arrays, as sorts, sets and lambdas are.
//!
//! An expression is taken apart around its wide functions. Each of those runs on the elements of all
//! rows at once, and gives a column, which the rest of the expression reads. That evaluates some
//! arguments that Spark would skip. So if any row fails, all are left to be evaluated row by row.

use std::slice;

use ferro_column::{Batch, Column, Indices};
use ferro_compute::Items;
use ferro_device::{Error, Stream};
use ferro_plan::{DataType, Expr, Function, OnError, Op, Scalar, SortKey};

use super::serial;
use super::spread::{Spread, is_wide};
use super::trees::{substitute, with_their_columns};

/// Gives `None` if the rows are to be evaluated one by one.
pub fn evaluate(
    stream: &Stream,
    list: &[Expr],
    rows: &Batch,
) -> ferro_device::Result<Option<Vec<Column>>> {
    match list.iter().map(|expr| Wide(stream).column(expr, rows)).collect() {
        Ok(columns) => Ok(Some(columns)),
        Err(Stop::GivesUp | Stop::Error(Error::Limit(_))) => Ok(None),
        Err(Stop::Error(error)) => Err(error),
    }
}

type Result<T> = std::result::Result<T, Stop>;

enum Stop {
    GivesUp,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

#[derive(Clone, Copy)]
struct Wide<'a>(&'a Stream);

impl Wide<'_> {
    fn column(self, expr: &Expr, rows: &Batch) -> Result<Column> {
        let mut rows = rows.clone();
        let rest = self.hoist(expr, &mut rows)?;
        let (list, rows) = with_their_columns(&[rest], &rows);
        let mut evaluated = serial::evaluate(self.0, &list, &rows, self.0.device().row_budget())?;
        let is_whole = evaluated.failed_row.is_none() && evaluated.odd.is_none();
        evaluated.columns.pop().filter(|_| is_whole).ok_or(Stop::GivesUp)
    }

    /// The same for just some rows.
    fn column_of(self, expr: &Expr, rows: &Batch, picks: &Indices) -> Result<Column> {
        let (list, rows) = with_their_columns(slice::from_ref(expr), rows);
        self.column(&list[0], &rows.gather(self.0, picks)?)
    }

    /// Gives `rows` a column for each wide part. The expression that is left reads those.
    fn hoist(self, expr: &Expr, rows: &mut Batch) -> Result<Expr> {
        let column = match (&expr.op, &expr.args[..], Spread::of(expr)) {
            (.., Some(spread)) => self.spread(spread, rows)?,
            _ if !is_wide(expr) => return Ok(expr.clone()),
            (&Op::Let(first), [values @ .., body], _) => {
                let mut body = body.clone();
                for (variable, value) in (first..).zip(values) {
                    substitute(&mut body, variable, &self.leaf(value, rows)?.op);
                }
                return self.hoist(&body, rows);
            }
            (Op::Case, [branches @ .., otherwise], _) => self.case(branches, otherwise, rows)?,
            (Op::And | Op::Or | Op::Coalesce, [first, rest @ ..], _) => {
                let first = self.leaf(first, rows)?;
                return rest.iter().try_fold(first, |so_far, next| {
                    let reached = node(
                        Op::Case,
                        vec![settles(&expr.op, &so_far), null(next), next.clone()],
                        next.data_type,
                    );
                    let both = vec![so_far, self.leaf(&reached, rows)?];
                    self.leaf(&node(expr.op.clone(), both, expr.data_type), rows)
                });
            }
            (op, args, _) => {
                let args = args.iter().map(|arg| self.hoist(arg, rows)).collect::<Result<_>>()?;
                return Ok(node(op.clone(), args, expr.data_type));
            }
        };
        Ok(append(rows, column.with_type(expr.data_type)))
    }

    /// A constant, or a column of `rows`, with the expression's values.
    fn leaf(self, expr: &Expr, rows: &mut Batch) -> Result<Expr> {
        Ok(match expr.op {
            Op::Column(_) | Op::Literal(_) => expr.clone(),
            _ => {
                let column = self.column(expr, rows)?;
                append(rows, column)
            }
        })
    }

    /// Each part sees only the rows that reach it.
    fn case(self, branches: &[Expr], otherwise: &Expr, rows: &Batch) -> Result<Column> {
        let stream = self.0;
        let mut result = Column::repeat(stream, otherwise.data_type, &Scalar::Null, rows.rows())?;
        let mut open = Indices::every(stream, 1, rows.rows())?;
        for branch in branches.chunks(2) {
            let mut tested = Batch::new(open.len(), Vec::new());
            let holds = append(&mut tested, self.column_of(&branch[0], rows, &open)?);
            let fails =
                node(Op::Case, vec![holds.clone(), truth(false), truth(true)], DataType::Boolean);
            let rows_where = |test| -> Result<_> {
                Ok(open.gather(stream, &Indices::select(stream, &self.column(test, &tested)?)?)?)
            };
            let (taking, others) = (rows_where(&holds)?, rows_where(&fails)?);
            if !taking.is_empty() {
                result =
                    result.replace(stream, &taking, &self.column_of(&branch[1], rows, &taking)?)?;
            }
            if others.is_empty() {
                return Ok(result);
            }
            open = others;
        }
        Ok(result.replace(stream, &open, &self.column_of(otherwise, rows, &open)?)?)
    }

    fn spread(self, spread: Spread, rows: &Batch) -> Result<Column> {
        let stream = self.0;
        let (items, values) = match spread {
            Spread::Tabulate { count, index, keep, item } => {
                let convert = Op::Call { function: Function::Convert, on_error: OnError::Raise };
                let counts =
                    self.column(&node(convert, vec![count.clone()], DataType::Int32), rows)?;
                let mut items = Items::counted(stream, &counts)?;
                if let Some(keep) = keep {
                    items = items.filter(stream, &self.each(keep, index, rows, &items)?)?.0;
                }
                let values = self.each(item, index, rows, &items)?;
                (items, values)
            }
            Spread::SortedIndices { array, element, flags } => {
                return self.sorted_indices(&self.column(array, rows)?, element, flags, rows);
            }
            Spread::FirstEquals { array, element } => {
                let (items, values) = self.items(&self.column(array, rows)?, element)?;
                let places = items.first_equal_places(stream, values)?;
                (items, places)
            }
            Spread::Flatten { arrays, element } => {
                return self.flatten(&self.column(arrays, rows)?, element);
            }
            Spread::Join { strings, separator } => return self.join(strings, separator, rows),
        };
        Ok(items.arrays(stream, &values)?)
    }

    /// The values of a loop's body, which are one for each item.
    fn each(self, body: &Expr, index: usize, rows: &Batch, items: &Items) -> Result<Column> {
        let (mut list, rows) = with_their_columns(slice::from_ref(body), rows);
        let mut rows = rows.gather(self.0, items.owners())?;
        substitute(&mut list[0], index, &append(&mut rows, items.places.clone()).op);
        self.column(&list[0], &rows)
    }

    fn sorted_indices(
        self,
        arrays: &Column,
        element: DataType,
        flags: &[Expr],
        rows: &Batch,
    ) -> Result<Column> {
        let flags =
            flags.iter().map(|flag| self.constant_flag(flag, rows)).collect::<Result<Vec<_>>>()?;
        let &[descending, nulls_first, signed_zeros] = &flags[..] else {
            return Err(Stop::GivesUp);
        };
        let (items, values) = self.items(arrays, element)?;
        let mut keys = Batch::new(values.rows(), vec![values]);
        if signed_zeros && element.is_float() {
            let bits = if element.width() == 8 { DataType::Int64 } else { DataType::Int32 };
            keys = keys.with_columns([self.items(arrays, bits)?.1]);
        }
        let order: Vec<_> = (0..keys.columns().len())
            .map(|column| SortKey { column, descending, nulls_first })
            .collect();
        Ok(items.arrays(self.0, &items.sorted_places(self.0, keys, &order)?)?)
    }

    fn constant_flag(self, flag: &Expr, rows: &Batch) -> Result<bool> {
        let flags = self.column(flag, rows)?.to_scalars(self.0)?;
        let all_are = |value: bool| flags.iter().all(|flag| *flag == Scalar::Int(value.into()));
        [false, true].into_iter().find(|&value| all_are(value)).ok_or(Stop::GivesUp)
    }

    fn flatten(self, arrays: &Column, element: DataType) -> Result<Column> {
        let (outer, inner_arrays) = self.items(arrays, DataType::Binary)?;
        let (inner, values) = self.items(&inner_arrays, element)?;
        let flat = outer.flatten(self.0, inner)?.arrays(self.0, &values)?;
        let (missing, _) = outer.filter(self.0, &self.is_null(inner_arrays)?)?;
        self.with_nulls(&flat, missing.owners())
    }

    fn join(self, strings: &Expr, separator: &Expr, rows: &Batch) -> Result<Column> {
        let (stream, separators) = (self.0, self.column(separator, rows)?);
        let (all, values) = self.items(&self.column(strings, rows)?, DataType::String)?;
        let is_present =
            Column::new(DataType::Boolean, values.valid().ok_or(Stop::GivesUp)?.clone(), None);
        let (items, kept) = all.filter(stream, &is_present)?;
        let joined = items.joined(stream, &values.gather(stream, &kept)?, &separators)?;
        self.with_nulls(&joined, &Indices::select(stream, &self.is_null(separators)?)?)
    }

    fn items(self, arrays: &Column, element: DataType) -> Result<(Items, Column)> {
        // SAFETY: these are the arguments of a primitive, and the type that it names for their elements.
        Ok(unsafe { Items::of(self.0, arrays, element)? })
    }

    fn is_null(self, values: Column) -> Result<Column> {
        let mut rows = Batch::new(values.rows(), Vec::new());
        let test = node(Op::IsNull, vec![append(&mut rows, values)], DataType::Boolean);
        self.column(&test, &rows)
    }

    fn with_nulls(self, values: &Column, rows: &Indices) -> Result<Column> {
        let nulls = Column::repeat(self.0, values.data_type(), &Scalar::Null, rows.len())?;
        Ok(values.replace(self.0, rows, &nulls)?)
    }
}

/// The condition under which an `And`, an `Or` or a `Coalesce` looks no further than this value.
fn settles(op: &Op, value: &Expr) -> Expr {
    let not = |it| {
        node(
            Op::Call { function: Function::Not, on_error: OnError::Raise },
            vec![it],
            DataType::Boolean,
        )
    };
    match op {
        Op::And => not(value.clone()),
        Op::Or => value.clone(),
        _ => not(node(Op::IsNull, vec![value.clone()], DataType::Boolean)),
    }
}

/// Gives the expression that reads the new column.
fn append(rows: &mut Batch, column: Column) -> Expr {
    let reader = node(Op::Column(rows.columns().len()), Vec::new(), column.data_type());
    *rows = rows.clone().with_columns([column]);
    reader
}

fn node(op: Op, args: Vec<Expr>, data_type: DataType) -> Expr {
    Expr { op, args, data_type }
}

fn null(like: &Expr) -> Expr {
    node(Op::Literal(Scalar::Null), Vec::new(), like.data_type)
}

fn truth(value: bool) -> Expr {
    node(Op::Literal(Scalar::Int(value.into())), Vec::new(), DataType::Boolean)
}
