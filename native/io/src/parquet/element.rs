//! One field of a file's schema. Field ids and enum values are those of `parquet.thrift`.

use super::thrift::{Value, required};
use crate::refusal::{Readable, Refusal, damaged_unless};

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
    /// In milliseconds or microseconds. One that is not in UTC is a time on a wall clock.
    Timestamp {
        micros_per_unit: i64,
        in_utc: bool,
    },
    TimestampNanos,
    Signed,
    Unsigned {
        bits: u8,
    },
    List,
    Map,
    Variant,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Repetition {
    Required,
    Optional,
    Repeated,
}

pub struct Element {
    pub name: String,
    pub id: Option<i32>,
    /// `None` for a group.
    pub physical: Option<Physical>,
    pub annotation: Annotation,
    pub repetition: Repetition,
    pub children: usize,
}

impl Element {
    pub fn parse(value: Value) -> Readable<Self> {
        let (mut name, mut kind, mut repetition, mut converted, mut logical) = Default::default();
        let (mut length, mut children, mut scale, mut precision, mut field_id) = (0, 0, 0, 0, None);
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
                9 => field_id = Some(value.integer()?),
                10 => logical = Some(logical_type(value)?),
                _ => value.skip()?,
            }
            Ok(())
        })?;
        damaged_unless(kind.is_none() || required(repetition)? <= 2, "a repetition is unknown")?;
        // Where the two annotations name different types, parquet-java believes the older.
        let annotation = match (converted, logical) {
            (Some(5), Some(decimal @ Annotation::Decimal { .. })) => decimal,
            // The older cannot say that a time is on a wall clock.
            (Some(9), Some(time @ Annotation::Timestamp { micros_per_unit: 1000, .. }))
            | (Some(10), Some(time @ Annotation::Timestamp { micros_per_unit: 1, .. })) => time,
            (Some(converted), _) => converted_type(converted, precision, scale),
            (None, _) => logical.unwrap_or_default(),
        };
        Ok(Self {
            name: required(name)?,
            id: field_id,
            physical: kind.map(|kind| physical_type(kind, length)).transpose()?,
            annotation,
            repetition: match repetition {
                Some(1) => Repetition::Optional,
                Some(2) => Repetition::Repeated,
                _ => Repetition::Required,
            },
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
        1 | 2 => Annotation::Map,
        3 => Annotation::List,
        5 => decimal(precision, scale),
        6 => Annotation::Date,
        9 => Annotation::Timestamp { micros_per_unit: 1000, in_utc: true },
        10 => Annotation::Timestamp { micros_per_unit: 1, in_utc: true },
        11..=14 => Annotation::Unsigned { bits: 8 << (converted - 11) },
        15..=18 => Annotation::Signed,
        _ => Annotation::Other,
    }
}

fn logical_type(union: Value) -> Readable<Annotation> {
    let mut annotation = Annotation::Other;
    union.fields(|variant, value| {
        let (mut scale, mut precision, mut unit, mut bits, mut signed, mut in_utc) =
            Default::default();
        let mut version = 1;
        value.fields(|id, value| {
            match (variant, id) {
                (5, 1) => scale = value.integer()?,
                (5, 2) => precision = value.integer()?,
                (8, 1) => in_utc = value.boolean()?,
                (8, 2) => unit = value.variant()?,
                (10, 1) => bits = value.integer()?,
                (10, 2) => signed = value.boolean()?,
                (16, 1) => version = value.integer()?,
                _ => value.skip()?,
            }
            Ok(())
        })?;
        annotation = match variant {
            1 | 4 | 12 => Annotation::Text,
            2 => Annotation::Map,
            3 => Annotation::List,
            5 => decimal(precision, scale),
            6 => Annotation::Date,
            8 if unit == 1 => Annotation::Timestamp { micros_per_unit: 1000, in_utc },
            8 if unit == 2 => Annotation::Timestamp { micros_per_unit: 1, in_utc },
            8 if unit == 3 => Annotation::TimestampNanos,
            10 if signed => Annotation::Signed,
            10 => Annotation::Unsigned { bits },
            16 if version == 1 => Annotation::Variant,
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
