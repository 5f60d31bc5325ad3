//! Which of a file's columns supply the wanted ones, by the rules of Spark and of Java's reader.

use ferro_plan::{Clock, DataType, FileField, FileType, OrcScan};

use super::messages::{Kind, Type};
use crate::assembly::Container;
use crate::refusal::{Readable, unsupported};

/// `column` is a type's place in the file's list.
pub enum Tree {
    Missing(DataType),
    Leaf { column: usize, kind: Kind, data_type: DataType },
    Nested { column: usize, container: Container, parts: Vec<Tree> },
}

impl Tree {
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Missing(data_type) | Self::Leaf { data_type, .. } => *data_type,
            Self::Nested { .. } => DataType::Binary,
        }
    }
}

pub fn bind(scan: &OrcScan, types: &[Type]) -> Readable<Vec<Tree>> {
    let (binder, root) = (Binder { types, case_sensitive: scan.case_sensitive }, &types[0]);
    if root.kind() != Kind::Struct || root.names.is_empty() || root.names[0] == "operation" {
        return unsupported("it is not a plain table");
    }
    if binder.clashes(root, &scan.table) {
        return unsupported("it has another kind of timestamp than its table");
    }
    if !root.names.iter().all(|name| name.starts_with("_col")) {
        return binder.fields(root, &scan.columns);
    }
    // Old versions of Hive gave their columns no names.
    let is_numbered =
        |name: &String| name.len() > 4 && name.bytes().skip(4).all(|it| it.is_ascii_digit());
    if !root.names.iter().all(is_numbered) || root.names.len() > scan.table.len() {
        return unsupported("its columns have neither names nor places");
    }
    let wanted = scan.columns.iter().zip(&scan.places);
    wanted.map(|(field, &place)| binder.field(root.children.get(place), field)).collect()
}

struct Binder<'a> {
    types: &'a [Type],
    case_sensitive: bool,
}

impl Binder<'_> {
    /// Spark compares the two by position, whatever their names.
    fn clashes(&self, group: &Type, table: &[Clock]) -> bool {
        group.children.iter().zip(table).any(|(&child, wanted)| {
            let of = &self.types[child as usize];
            match wanted {
                Clock::WallClock => of.kind() == Kind::Timestamp,
                Clock::Instant => of.attributes.iter().any(|it| it.value == "timestamp_ntz"),
                Clock::Fields(fields) => of.kind() == Kind::Struct && self.clashes(of, fields),
                Clock::None => false,
            }
        })
    }

    fn fields(&self, group: &Type, wanted: &[FileField]) -> Readable<Vec<Tree>> {
        let fold = |name: &str| if self.case_sensitive { name.into() } else { name.to_lowercase() };
        let mut by_name = std::collections::HashMap::<String, Vec<_>>::new();
        for (name, child) in group.names.iter().zip(&group.children) {
            by_name.entry(fold(name)).or_default().push(child);
        }
        let find = |field: &FileField| {
            let found = by_name.get_mut(&fold(&field.name)).map(std::mem::take);
            match found.as_deref() {
                None => self.field(None, field),
                Some(&[only]) => self.field(Some(only), field),
                Some(_) => unsupported(format!("the name `{}` is ambiguous", field.name)),
            }
        };
        wanted.iter().map(find).collect()
    }

    fn field(&self, found: Option<&u32>, wanted: &FileField) -> Readable<Tree> {
        let Some(&column) = found else { return Ok(Tree::Missing(wanted.file_type.data_type())) };
        let (column, of) = (column as usize, &self.types[column as usize]);
        let in_order = |fields: &[FileField]| -> Readable<_> {
            of.children.iter().zip(fields).map(|(child, it)| self.field(Some(child), it)).collect()
        };
        let (container, parts) = match (of.kind(), &wanted.file_type) {
            (kind, &FileType::Leaf(data_type)) if is_read_as(of, data_type) => {
                return Ok(Tree::Leaf { column, kind, data_type });
            }
            (Kind::Struct, FileType::Struct(fields)) => {
                (Container::Struct, self.fields(of, fields)?)
            }
            (Kind::List, FileType::Array(element)) => {
                (Container::Array, in_order(std::slice::from_ref(element))?)
            }
            (Kind::Map, FileType::Map(pair)) => (Container::Map, in_order(&**pair)?),
            (kind, _) => {
                return unsupported(format!(
                    "its column `{}` is of the type {kind:?}",
                    wanted.name
                ));
            }
        };
        Ok(Tree::Nested { column, container, parts })
    }
}

/// Java converts between most types, but only these conversions lose nothing.
fn is_read_as(of: &Type, to: DataType) -> bool {
    use DataType as To;
    match (of.kind(), to) {
        (Kind::Decimal, To::Decimal { precision, scale }) => {
            let (precision, scale) = (u32::from(precision), u32::from(scale));
            (of.scale.max(1)..=38).contains(&of.precision)
                && of.scale <= scale
                && of.precision - of.scale <= precision - scale
        }
        pair => matches!(
            pair,
            (Kind::Boolean, To::Boolean)
                | (Kind::Byte, To::Int8)
                | (Kind::Short, To::Int16 | To::Int32 | To::Int64)
                | (Kind::Int, To::Int32 | To::Int64)
                | (Kind::Long, To::Int64 | To::TimestampNtz)
                | (Kind::Float, To::Float32)
                | (Kind::Double, To::Float64)
                | (Kind::String | Kind::Varchar, To::String)
                | (Kind::Binary, To::Binary)
                | (Kind::Date, To::Date)
                | (Kind::Timestamp, To::Timestamp)
        ),
    }
}
