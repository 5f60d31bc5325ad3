//! Rewriting expressions.

use ferro_column::Batch;
use ferro_plan::{Expr, Op};

/// The same expressions over just the columns that they read, and which those are.
pub fn narrowed(list: &[Expr]) -> (Vec<Expr>, Vec<usize>) {
    let (mut renumbered, mut reads) = (list.to_vec(), Vec::new());
    renumbered.iter_mut().for_each(|expr| renumber(expr, &mut reads));
    (renumbered, reads)
}

/// The same for expressions and their rows.
pub fn with_their_columns(list: &[Expr], rows: &Batch) -> (Vec<Expr>, Batch) {
    let (list, reads) = narrowed(list);
    (list, rows.project(reads))
}

/// Numbers an expression's columns by their places in `reads`, which gains those it lacks.
fn renumber(expr: &mut Expr, reads: &mut Vec<usize>) {
    if let Op::Column(column) = &mut expr.op {
        *column = reads.iter().position(|read| read == column).unwrap_or_else(|| {
            reads.push(*column);
            reads.len() - 1
        });
    }
    expr.args.iter_mut().for_each(|argument| renumber(argument, reads));
}

/// Puts a column or a constant in the place of a variable.
pub fn substitute(expr: &mut Expr, variable: usize, leaf: &Op) {
    let hidden = match expr.op {
        Op::Variable(number) if number == variable => return expr.op = leaf.clone(),
        Op::Let(first) => (first..first + expr.args.len() - 1).contains(&variable),
        Op::Loop(first) => (first..first + 2).contains(&variable),
        _ => false,
    };
    // Only the last argument sees the variables that hide this one.
    let seeing = expr.args.len() - usize::from(hidden);
    expr.args[..seeing].iter_mut().for_each(|argument| substitute(argument, variable, leaf));
}
