//! From columns to the entries of a file's leaves.

use std::ptr::{null, null_mut};

use ferro_column::{Batch, Column, Indices, MAX_ROWS, prefix_sum};
use ferro_device::{Buffer, Error, Result, Stream};
use ferro_plan::{DataType, FileField, FileType};

use crate::parquet::kernels::{CountEntriesArgs, DescendArgs, Descent, EntryList, MoveStartsArgs};

/// A field at any depth, with an entry for each value, null and empty array in or around it.
pub struct Entries {
    pub values: Column,
    pub definitions: Buffer,
    pub max_definition: u8,
    /// `None` outside all arrays and maps, where each row is one entry.
    pub repeated: Option<Repeated>,
}

#[derive(Clone)]
pub struct Repeated {
    pub repetitions: Buffer,
    pub max_repetition: u8,
    /// Each row's first entry, and then the number of entries.
    pub starts: Buffer,
}

/// In the order of a row group's chunks.
pub fn leaves(stream: &Stream, fields: &[FileField], rows: &Batch) -> Result<Vec<Entries>> {
    let mut shredder = Shredder { stream, stray_null: stream.filled::<i32>(1, 0)?, leaves: vec![] };
    for (field, column) in fields.iter().zip(rows.columns()) {
        assert_eq!(field.file_type.data_type().width(), column.data_type().width());
        let entries = Entries::of_column(stream, field, column)?;
        shredder.visit(entries, &field.file_type)?;
        let is_nested = !matches!(field.file_type, FileType::Leaf(_));
        if is_nested && stream.read::<i32>(&shredder.stray_null, 0)? != 0 {
            return Err(stray_null(field));
        }
    }
    Ok(shredder.leaves)
}

fn stray_null(field: &FileField) -> Error {
    Error::BadData(format!("the column `{}` has a null where its type allows none", field.name))
}

impl Entries {
    fn of_column(stream: &Stream, field: &FileField, column: &Column) -> Result<Self> {
        let definitions = match column.valid() {
            Some(valid) if field.nullable => valid.clone(),
            _ => stream.filled::<u8>(column.rows(), field.nullable.into())?,
        };
        if let Some(valid) = column.valid().filter(|_| !field.nullable) {
            let valid = Column::new(DataType::Boolean, valid.clone(), None);
            if Indices::select(stream, &valid)?.len() < column.rows() {
                return Err(stray_null(field));
            }
        }
        let values = column.clone().with_type(field.file_type.data_type());
        Ok(Self { values, definitions, max_definition: field.nullable.into(), repeated: None })
    }

    fn list(&self) -> EntryList {
        EntryList {
            values: self.values.view(),
            definitions: self.definitions.ptr(),
            repetitions: self.repeated.as_ref().map_or(null(), |it| it.repetitions.ptr()),
            count: self.values.rows() as i64,
        }
    }
}

struct Shredder<'a> {
    stream: &'a Stream,
    stray_null: Buffer,
    leaves: Vec<Entries>,
}

impl Shredder<'_> {
    fn visit(&mut self, entries: Entries, file_type: &FileType) -> Result<()> {
        match file_type {
            FileType::Leaf(_) => self.leaves.push(entries),
            FileType::Struct(fields) => {
                for (position, field) in fields.iter().enumerate() {
                    let child = self.field(&entries, Descent::Field, fields, position)?;
                    self.visit(child, &field.file_type)?;
                }
            }
            FileType::Variant(_) => {
                let file_type = FileType::Leaf(DataType::Binary);
                let part = FileField { name: String::new(), id: None, nullable: false, file_type };
                let parts = [part.clone(), part];
                for position in 0..parts.len() {
                    let child = self.field(&entries, Descent::VariantField, &parts, position)?;
                    self.leaves.push(child);
                }
            }
            FileType::Array(element) => {
                let child = self.elements(&entries, Descent::Elements, element)?;
                self.visit(child, &element.file_type)?;
            }
            FileType::Map(pair) => {
                for (descent, field) in [Descent::Keys, Descent::Values].into_iter().zip(&**pair) {
                    let child = self.elements(&entries, descent, field)?;
                    self.visit(child, &field.file_type)?;
                }
            }
        }
        Ok(())
    }

    fn field(
        &self,
        parent: &Entries,
        descent: Descent,
        fields: &[FileField],
        position: usize,
    ) -> Result<Entries> {
        let (child, args) = self.child(parent, &fields[position], parent.values.rows())?;
        let (field, fields) = (position as i32, fields.len() as i32);
        // SAFETY: the parent's values have these fields, and the child has as many entries.
        unsafe { self.stream.launch(DescendArgs { descent, field, fields, ..args })? };
        Ok(child)
    }

    fn elements(&self, parent: &Entries, descent: Descent, field: &FileField) -> Result<Entries> {
        let (stream, parents) = (self.stream, parent.values.rows());
        let offsets = stream.alloc::<i64>(parents + 1)?;
        let args = CountEntriesArgs { parent: parent.list(), descent, counts: offsets.ptr_mut() };
        // SAFETY: the parent's values are what `descent` takes, and there is room for the counts.
        unsafe { stream.launch(args)? };
        prefix_sum(stream, &offsets)?;
        let count = stream.read::<i64>(&offsets, parents)? as usize;
        if count > MAX_ROWS {
            return Err(Error::Limit(format!("a row group cannot have {count} elements")));
        }

        let outer = parent.repeated.as_ref();
        let edges = outer.map_or(parents + 1, |outer| outer.starts.len() / size_of::<i32>());
        let repeated = Repeated {
            repetitions: stream.alloc::<u8>(count)?,
            max_repetition: outer.map_or(0, |outer| outer.max_repetition) + 1,
            starts: stream.alloc::<i32>(edges)?,
        };
        let (child, args) = self.child(parent, field, count)?;
        // SAFETY: the offsets are the parent's and end at `count`, for which the child has room. Each
        // of the parent's starts is one of its entries, or their number.
        unsafe {
            stream.launch(DescendArgs {
                descent,
                offsets: offsets.ptr(),
                repetition: repeated.max_repetition,
                repetitions: repeated.repetitions.ptr_mut(),
                ..args
            })?;
            stream.launch(MoveStartsArgs {
                from: outer.map_or(null(), |outer| outer.starts.ptr()),
                offsets: offsets.ptr(),
                to: repeated.starts.ptr_mut(),
                count: edges as i64,
            })?;
        }
        Ok(Entries { max_definition: child.max_definition + 1, repeated: Some(repeated), ..child })
    }

    /// Room for a child's entries, and the arguments that every descent to it shares.
    fn child(
        &self,
        parent: &Entries,
        field: &FileField,
        count: usize,
    ) -> Result<(Entries, DescendArgs)> {
        let values = Column::alloc(self.stream, field.file_type.data_type(), count, true)?;
        let child = Entries {
            values: values.with_heaps_of(&parent.values),
            definitions: self.stream.alloc::<u8>(count)?,
            max_definition: parent.max_definition + u8::from(field.nullable),
            repeated: parent.repeated.clone(),
        };
        let args = DescendArgs {
            parent: parent.list(),
            descent: Descent::Field,
            field: 0,
            fields: 0,
            offsets: null(),
            repetition: 0,
            optional: field.nullable,
            count: count as i64,
            values: child.values.out(),
            definitions: child.definitions.ptr_mut(),
            repetitions: null_mut(),
            stray_null: self.stray_null.ptr_mut(),
        };
        Ok((child, args))
    }
}
