//! The schema in a file's footer. Field ids and enum values are those of `parquet.thrift`.

use std::collections::HashMap;

use super::refusal::{Readable, Refusal, damaged_unless, unsupported};
use super::thrift::{Value, required};

#[derive(Default)]
pub struct Schema {
    /// The primitive fields at any depth, in the order of a row group's chunks.
    pub leaves: Vec<Leaf>,
    /// The top-level fields, by lower-case name.
    fields: HashMap<String, Vec<TopField>>,
}

struct TopField {
    name: String,
    /// `None` if the field is nested or repeated.
    leaf: Option<usize>,
}

pub struct Leaf {
    pub name: String,
    pub physical: Physical,
    pub annotation: Annotation,
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Physical {
    Boolean,
    Int32,
    Int64,
    Int96,
    Float,
    Double,
    ByteArray,
    FixedLenByteArray(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Annotation {
    #[default]
    None,
    /// String, enum or JSON.
    Text,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Date,
    TimestampMillis,
    TimestampMicros,
    Signed,
    Unsigned {
        bits: u8,
    },
    Other,
}

impl Schema {
    /// Reads the fields, which are listed depth first, each group with its number of children.
    pub fn parse(list: Value) -> Readable<Self> {
        let mut schema = Self::default();
        let (mut top_left, mut nested_left) = (None, 0);
        list.items(|item| {
            let element = Element::parse(item)?;
            let Some(top_left) = &mut top_left else {
                top_left = Some(element.children);
                return Ok(());
            };
            if nested_left > 0 {
                nested_left -= 1;
            } else {
                damaged_unless(*top_left > 0, "its schema has too many fields")?;
                *top_left -= 1;
                let flat = element.physical.is_some() && !element.repeated;
                let leaf = flat.then_some(schema.leaves.len());
                let namesakes = schema.fields.entry(element.name.to_lowercase()).or_default();
                namesakes.push(TopField { name: element.name.clone(), leaf });
            }
            let Element { name, annotation, optional, .. } = element;
            match element.physical {
                Some(physical) => schema.leaves.push(Leaf { name, physical, annotation, optional }),
                None => nested_left += element.children,
            }
            Ok(())
        })?;
        damaged_unless(top_left == Some(0) && nested_left == 0, "its schema lacks fields")?;
        Ok(schema)
    }

    /// The leaf that a column reads, or `None` if the file lacks the column.
    pub fn find(&self, name: &str, case_sensitive: bool) -> Readable<Option<usize>> {
        let namesakes = self.fields.get(&name.to_lowercase()).into_iter().flatten();
        let mut matches = namesakes.filter(|field| !case_sensitive || field.name == name);
        match (matches.next(), matches.next()) {
            (None, _) => Ok(None),
            (Some(TopField { leaf: Some(leaf), .. }), None) => Ok(Some(*leaf)),
            (Some(_), None) => unsupported(format!("its column `{name}` is nested")),
            (Some(_), Some(_)) => unsupported(format!("several of its columns match `{name}`")),
        }
    }
}

struct Element {
    name: String,
    /// `None` for a group.
    physical: Option<Physical>,
    annotation: Annotation,
    optional: bool,
    repeated: bool,
    children: usize,
}

impl Element {
    fn parse(value: Value) -> Readable<Self> {
        let (mut name, mut kind, mut repetition, mut converted, mut logical) = Default::default();
        let (mut length, mut children, mut scale, mut precision) = (0, 0, 0, 0);
        value.fields(|id, value| {
            match id {
                1 => kind = Some(value.size()?),
                2 => length = value.integer()?,
                3 => repetition = Some(value.size()?),
                4 => name = Some(String::from_utf8_lossy(value.bytes()?).into_owned()),
                5 => children = value.size()?,
                6 => converted = Some(value.size()?),
                7 => scale = value.integer()?,
                8 => precision = value.integer()?,
                10 => logical = Some(logical_type(value)?),
                _ => value.skip()?,
            }
            Ok(())
        })?;
        damaged_unless(kind.is_none() || required(repetition)? <= 2, "a repetition is unknown")?;
        // Where the two annotations name different types, parquet-java believes the older.
        let annotation = match (converted, logical) {
            (Some(5), Some(decimal @ Annotation::Decimal { .. })) => decimal,
            (Some(converted), _) => converted_type(converted, precision, scale),
            (None, _) => logical.unwrap_or_default(),
        };
        Ok(Self {
            name: required(name)?,
            physical: kind.map(|kind| physical_type(kind, length)).transpose()?,
            annotation,
            optional: repetition == Some(1),
            repeated: repetition == Some(2),
            children,
        })
    }
}

fn physical_type(kind: usize, length: i32) -> Readable<Physical> {
    Ok(match kind {
        0 => Physical::Boolean,
        1 => Physical::Int32,
        2 => Physical::Int64,
        3 => Physical::Int96,
        4 => Physical::Float,
        5 => Physical::Double,
        6 => Physical::ByteArray,
        7 if length > 0 => Physical::FixedLenByteArray(length as usize),
        _ => return Err(Refusal::Damaged("a column's type is unknown")),
    })
}

fn converted_type(converted: usize, precision: i32, scale: i32) -> Annotation {
    match converted {
        0 | 4 | 19 => Annotation::Text,
        5 => decimal(precision, scale),
        6 => Annotation::Date,
        9 => Annotation::TimestampMillis,
        10 => Annotation::TimestampMicros,
        11..=14 => Annotation::Unsigned { bits: 8 << (converted - 11) },
        15..=18 => Annotation::Signed,
        _ => Annotation::Other,
    }
}

fn logical_type(union: Value) -> Readable<Annotation> {
    let mut annotation = Annotation::Other;
    union.fields(|variant, value| {
        let (mut scale, mut precision, mut unit, mut bits, mut signed) = Default::default();
        value.fields(|id, value| {
            match (variant, id) {
                (5, 1) => scale = value.integer()?,
                (5, 2) => precision = value.integer()?,
                (8, 2) => unit = value.variant()?,
                (10, 1) => bits = value.integer()?,
                (10, 2) => signed = value.boolean()?,
                _ => value.skip()?,
            }
            Ok(())
        })?;
        annotation = match variant {
            1 | 4 | 12 => Annotation::Text,
            5 => decimal(precision, scale),
            6 => Annotation::Date,
            8 if unit == 1 => Annotation::TimestampMillis,
            8 if unit == 2 => Annotation::TimestampMicros,
            10 if signed => Annotation::Signed,
            10 => Annotation::Unsigned { bits },
            _ => Annotation::Other,
        };
        Ok(())
    })?;
    Ok(annotation)
}

fn decimal(precision: i32, scale: i32) -> Annotation {
    if (1..=38).contains(&precision) && (0..=precision).contains(&scale) {
        Annotation::Decimal { precision: precision as u8, scale: scale as u8 }
    } else {
        Annotation::Other
    }
}
