//! From the entries of leaves to nested values.

use std::collections::HashMap;
use std::ops::Range;

use ferro_column::{Batch, Column, Indices};
use ferro_device::Result;
use ferro_plan::Scalar;

use super::entries::{self, Leaves, ROWS};
use super::group::GroupRef;
use super::tree::{Nested, Tree};
use super::variant;
use crate::assembly::Assembly;
use crate::parquet::kernels::{Fault, Scope};
use crate::parquet::status::Checked;

/// Some rows of a nested column, counted from the start of the row group. Waits.
pub fn read(from: GroupRef, tree: &Tree, rows: Range<usize>) -> Result<Checked<Column>> {
    match entries::decode(from, tree, &rows)? {
        Ok(leaves) => column(from, leaves, tree, rows.len()),
        Err(fault) => Ok(Err(fault)),
    }
}

fn column(from: GroupRef, leaves: Leaves, tree: &Tree, rows: usize) -> Result<Checked<Column>> {
    match (Assembler { from, leaves, starts: HashMap::new() }).build(tree, ROWS, rows) {
        Ok(column) => Ok(from.status.check(from.stream)?.map(|()| column)),
        Err(Stop::Refused(fault)) => Ok(Err((from.group, fault))),
        Err(Stop::Device(error)) => Err(error),
    }
}

type Stop = crate::refusal::Stop<Fault>;

struct Assembler<'a> {
    from: GroupRef<'a>,
    leaves: Leaves,
    /// By chunk, and by the repetition level of a scope.
    starts: HashMap<(usize, u8), Option<Indices>>,
}

impl Assembler<'_> {
    /// A value for each of the `count` elements of a scope.
    fn build(&mut self, tree: &Tree, scope: Scope, count: usize) -> Result<Column, Stop> {
        let stream = self.from.stream;
        match tree {
            Tree::Missing(data_type) => {
                Ok(Column::repeat(stream, *data_type, &Scalar::Null, count)?)
            }
            Tree::Nested(nested) => self.nest(nested, scope, count),
            Tree::Computed { stored, steps } => {
                let stored = self.build(stored, scope, count)?;
                // A value that could not be assembled must not be read.
                self.from.status.check(stream)?.map_err(|(_, fault)| Stop::Refused(fault))?;
                variant::compute(stream, stored, steps)?.map_err(Stop::Refused)
            }
            Tree::Leaf { chunk, .. } => {
                let starts = self.agreed_starts(*chunk, scope, count)?;
                let values = self.leaves[chunk].values.as_ref().expect("a leaf's values are read");
                match starts.filter(|starts| starts.len() < values.rows()) {
                    Some(starts) => Ok(values.gather(stream, &starts)?),
                    None => Ok(values.clone()),
                }
            }
        }
    }

    fn nest(&mut self, nested: &Nested, scope: Scope, count: usize) -> Result<Column, Stop> {
        let starts = self.agreed_starts(nested.witness, scope, count)?;
        let elements = nested.inner.map(|inner| self.starts(nested.witness, inner));
        let elements = elements.transpose()?.flatten();
        let (inner, rows) =
            (nested.inner.unwrap_or(scope), elements.as_ref().map_or(count, Indices::len));
        let parts = nested.parts.iter().map(|part| self.build(part, inner, rows));
        let parts = Batch::new(rows, parts.collect::<Result<_, _>>()?);

        let assembly = Assembly {
            container: nested.container,
            count,
            parts,
            definitions: Some((&self.leaves[&nested.witness].definitions, nested.definition)),
            starts: starts.as_ref(),
            element_starts: elements.as_ref(),
        };
        // SAFETY: whatever the levels were, the witness has `count` starts among its entries, and
        // the parts have a row for each struct or each element.
        unsafe { assembly.build(self.from.stream)? }.ok_or(Stop::Refused(Fault::TooLarge))
    }

    /// All the leaves within a scope must give it the same number of elements.
    fn agreed_starts(
        &mut self,
        chunk: usize,
        scope: Scope,
        count: usize,
    ) -> Result<Option<Indices>, Stop> {
        let starts = self.starts(chunk, scope)?;
        let found = starts.as_ref().map_or(self.leaves[&chunk].definitions.len(), Indices::len);
        if found == count { Ok(starts) } else { Err(Stop::Refused(Fault::BadLevels)) }
    }

    fn starts(&mut self, chunk: usize, scope: Scope) -> Result<Option<Indices>> {
        let key = (chunk, scope.repetition);
        if let Some(starts) = self.starts.get(&key) {
            return Ok(starts.clone());
        }
        let starts = self.leaves[&chunk].starts(self.from, scope)?;
        self.starts.insert(key, starts.clone());
        Ok(starts)
    }
}
