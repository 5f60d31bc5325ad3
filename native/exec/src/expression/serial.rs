//! Heavy rows whose work is serial by nature. A core of the host does one sooner than a thread of a GPU,
//! so a few go there. Many stay, since a GPU has more threads.

use std::sync::Arc;

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Error, Result, Stream};
use ferro_expr::{Evaluated, Evaluator, RowEvaluator, RowOutcome};
use ferro_io::WORKERS;
use ferro_plan::{DataType, Expr, Op, Scalar};

use super::trees::with_their_columns;

/// Each round that leaves many rows heavy allows them so much more.
const GROWTH: i64 = 16;
/// About how many threads of a GPU are worth a core.
const FEW_ROWS: usize = 64;

/// Gives results for the rows that were heavy. `redo` gets those rows, and the expressions of `list` that
/// are more than a column, and leaves no row heavy.
pub fn complete(
    stream: &Stream,
    list: &[Expr],
    input: &Batch,
    mut evaluated: Evaluated,
    redo: impl FnOnce(&[Expr], &Batch) -> Result<Evaluated>,
) -> Result<Evaluated> {
    let Some(heavy) = evaluated.heavy.take() else { return Ok(evaluated) };
    let reached =
        Indices::select(stream, &heavy.slice(0..evaluated.failed_row.unwrap_or(input.rows())))?;
    if reached.is_empty() {
        return Ok(evaluated);
    }
    let picks = reached.among(input.rows());
    let computed: Vec<_> =
        (0..list.len()).filter(|&at| !matches!(list[at].op, Op::Column(_))).collect();
    let exprs: Vec<_> = computed.iter().map(|&at| list[at].clone()).collect();
    let (exprs, rows) = with_their_columns(&exprs, input);
    let redone = redo(&exprs, &rows.gather(stream, &picks)?)?;

    for (at, values) in computed.into_iter().zip(&redone.columns) {
        evaluated.columns[at] = evaluated.columns[at].replace(stream, &picks, values)?;
    }
    if let Some(failed) = redone.failed_row {
        evaluated.failed_row = Some(stream.read::<i32>(picks.buffer(), failed)? as usize);
    }
    if let Some(odd) = redone.odd {
        let none = || Column::repeat(stream, DataType::Boolean, &Scalar::Int(0), input.rows());
        evaluated.odd = Some(evaluated.odd.map_or_else(none, Ok)?.replace(stream, &picks, &odd)?);
    }
    Ok(evaluated)
}

/// Evaluates rows that may be heavy.
pub fn evaluate(stream: &Stream, list: &[Expr], rows: &Batch, budget: i64) -> Result<Evaluated> {
    let evaluated = Evaluator::new(stream, list, &rows.types())?.evaluate_within(rows, budget)?;
    complete(stream, list, rows, evaluated, |list, rows| evaluate_heavy(stream, list, rows, budget))
}

/// Evaluates rows that need more than `budget`.
pub fn evaluate_heavy(
    stream: &Stream,
    list: &[Expr],
    rows: &Batch,
    budget: i64,
) -> Result<Evaluated> {
    if rows.rows() > FEW_ROWS {
        return evaluate(stream, list, rows, budget.saturating_mul(GROWTH));
    }
    let evaluator = Evaluator::new(stream, list, &rows.types())?;
    let types: Vec<_> = list.iter().map(|expr| expr.data_type).collect();
    let on_host =
        evaluator.for_rows().map(|each| on_host(stream, each, rows, &types)).transpose()?;
    on_host.flatten().map_or_else(|| evaluator.evaluate(rows), Ok)
}

/// Gives `None` if a row's work, or all the results, need more than a task's share of the host's memory.
fn on_host(
    stream: &Stream,
    evaluator: RowEvaluator,
    rows: &Batch,
    types: &[DataType],
) -> Result<Option<Evaluated>> {
    let (evaluator, most_bytes) = (Arc::new(evaluator), stream.device().staging_bytes());
    let begin = |row: Vec<Scalar>| {
        let (evaluator, killed) = (Arc::clone(&evaluator), stream.cancellation().cloned());
        WORKERS.spawn(move || evaluator.evaluate(&row, most_bytes, killed.as_ref()))
    };
    let (mut results, mut odd, mut failed_row, mut bytes) = (Vec::new(), Vec::new(), None, 0);
    while results.len() < rows.rows() {
        let rest = rows.slice(results.len()..rows.rows());
        let some = rest.slice(0..rest.rows_within(stream, most_bytes / 2)?);
        if some.text_bytes(stream)? > most_bytes {
            return Ok(None);
        }
        for job in some.to_rows(stream)?.into_iter().map(begin).collect::<Vec<_>>() {
            let outcome = job.wait(stream)?;
            odd.push(Scalar::Int(matches!(outcome, RowOutcome::Odd).into()));
            failed_row =
                failed_row.or(matches!(outcome, RowOutcome::Failed).then_some(results.len()));
            let values = match outcome {
                RowOutcome::Values(values) => values,
                RowOutcome::Failed | RowOutcome::Odd => vec![Scalar::Null; types.len()],
                RowOutcome::TooLarge => return Ok(None),
                RowOutcome::Cancelled => return Err(Error::Cancelled),
            };
            bytes += values.iter().map(|value| value.text().len()).sum::<usize>();
            if bytes > most_bytes {
                return Ok(None);
            }
            results.push(values);
        }
    }
    let odd = odd
        .contains(&Scalar::Int(1))
        .then(|| Column::from_scalars(stream, DataType::Boolean, &odd));
    let columns = Batch::from_rows(stream, types, &results)?.into_columns();
    Ok(Some(Evaluated { columns, failed_row, heavy: None, odd: odd.transpose()? }))
}
