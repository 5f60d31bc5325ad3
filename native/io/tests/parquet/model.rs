//! Random nested types and values, with Spark's bytes and Parquet's levels for them.

use std::sync::LazyLock;

use fastrand::Rng;
use ferro_plan::{DataType, FileField, FileType, Scalar};

#[derive(Clone)]
pub enum Value {
    Leaf(Scalar),
    /// A struct's fields, an array's elements, or a map's keys and then its values.
    Items(Vec<Value>),
}

pub const NULL: Value = Value::Leaf(Scalar::Null);

static VARIANT_PARTS: LazyLock<[FileField; 2]> = LazyLock::new(|| {
    let file_type = || FileType::Leaf(DataType::Binary);
    ["value", "metadata"].map(|name| FileField {
        name: name.into(),
        id: None,
        nullable: false,
        file_type: file_type(),
    })
});

/// What a file has of a leaf.
#[derive(Debug, Default, PartialEq)]
pub struct Entries {
    pub repetitions: Vec<i16>,
    pub definitions: Vec<i16>,
    pub values: Vec<Scalar>,
}

pub fn random_field(rng: &mut Rng, name: &str, depth: usize) -> FileField {
    let file_type = random_type(rng, depth);
    FileField { name: name.to_owned(), id: None, nullable: rng.bool(), file_type }
}

fn random_type(rng: &mut Rng, depth: usize) -> FileType {
    let leaves = [DataType::Boolean, DataType::Int8, DataType::Int64, DataType::String];
    let (kind, fields, leaf) = (rng.u8(..7) / 2, rng.usize(1..4), rng.choice(leaves).unwrap());
    let mut part = |name: &str| {
        let depth = rng.usize(..depth);
        random_field(rng, name, depth)
    };
    match kind {
        _ if depth == 0 => FileType::Leaf(leaf),
        0 => FileType::Struct((0..fields).map(|at| part(&format!("f{at}"))).collect()),
        1 => FileType::Array(part("element").into()),
        3 => FileType::Variant(Box::default()),
        _ => FileType::Map([FileField { nullable: false, ..part("key") }, part("value")].into()),
    }
}

/// `variety` is about how many distinct values a leaf has.
pub fn random_value(rng: &mut Rng, field: &FileField, variety: i64) -> Value {
    let (number, count) = (rng.i64(..).rem_euclid(variety), rng.usize(..4));
    let count = if rng.u16(..500) == 0 { 70 } else { count };
    let parts: Vec<_> = match &field.file_type {
        _ if field.nullable && rng.u8(..5) == 0 => return NULL,
        FileType::Leaf(data_type) => {
            return Value::Leaf(match data_type {
                DataType::Boolean => Scalar::Int((number % 2).into()),
                DataType::Int8 => Scalar::Int((number as i8).into()),
                DataType::Int64 => Scalar::Int((-number).into()),
                _ => Scalar::Bytes(number.to_string().repeat(number as usize % 4).into()),
            });
        }
        FileType::Variant(_) => {
            let parts = [vec![3 << 2, number as u8], vec![1, 0, 0]];
            return Value::Items(parts.map(|bytes| Value::Leaf(Scalar::Bytes(bytes))).into());
        }
        FileType::Struct(fields) => fields.iter().collect(),
        FileType::Array(element) => vec![element; count],
        FileType::Map(pair) => pair.iter().flat_map(|part| vec![part; count]).collect(),
    };
    Value::Items(parts.into_iter().map(|part| random_value(rng, part, variety)).collect())
}

/// As in a schema's text.
pub fn declaration(FileField { name, nullable, file_type, .. }: &FileField) -> String {
    let repetition = if *nullable { "optional" } else { "required" };
    let all = |fields: &[FileField]| fields.iter().map(declaration).collect::<String>();
    let rest = match file_type {
        FileType::Leaf(DataType::Boolean) => format!("boolean {name};"),
        FileType::Leaf(DataType::Int8) => format!("int32 {name};"),
        FileType::Leaf(DataType::Int64) => format!("int64 {name};"),
        FileType::Leaf(_) => format!("binary {name};"),
        FileType::Struct(fields) => format!("group {name} {{ {} }}", all(fields)),
        FileType::Variant(_) => format!("group {name} {{ {} }}", all(&*VARIANT_PARTS)),
        FileType::Array(element) => {
            format!("group {name} (LIST) {{ repeated group list {{ {} }} }}", declaration(element))
        }
        FileType::Map(pair) => {
            format!("group {name} (MAP) {{ repeated group key_value {{ {} }} }}", all(&**pair))
        }
    };
    format!("{repetition} {rest}")
}

/// The value as a column holds it.
pub fn scalar(field: &FileField, value: &Value) -> Scalar {
    let items = match value {
        Value::Leaf(scalar) => return scalar.clone(),
        Value::Items(items) => items,
    };
    let array = |element: &FileField, items: &[Value]| {
        let width = element.file_type.data_type().width().min(8);
        let items: Vec<_> = items.iter().map(|item| (element, item)).collect();
        unsafe_layout(&(items.len() as u64).to_le_bytes(), width, &items)
    };
    Scalar::Bytes(match &field.file_type {
        FileType::Struct(all) => unsafe_layout(&[], 8, &all.iter().zip(items).collect::<Vec<_>>()),
        FileType::Array(element) => array(element, items),
        FileType::Map(pair) => {
            let (keys, values) = items.split_at(items.len() / 2);
            let keys = array(&pair[0], keys);
            [&(keys.len() as u64).to_le_bytes()[..], &keys, &array(&pair[1], values)].concat()
        }
        FileType::Variant(_) => match &items[..] {
            [Value::Leaf(Scalar::Bytes(value)), Value::Leaf(Scalar::Bytes(metadata))] => {
                [&(value.len() as u32).to_le_bytes()[..], value, metadata].concat()
            }
            _ => unreachable!("a variant has two binaries"),
        },
        FileType::Leaf(_) => unreachable!("a leaf has no items"),
    })
}

fn unsafe_layout(header: &[u8], width: usize, items: &[(&FileField, &Value)]) -> Vec<u8> {
    let slots = header.len() + items.len().div_ceil(64) * 8;
    let mut bytes = header.to_vec();
    bytes.resize((slots + items.len() * width).next_multiple_of(8), 0);
    for (at, (field, item)) in items.iter().enumerate() {
        let (word, size) = match scalar(field, item) {
            Scalar::Int(number) => (number as u64, field.file_type.data_type().width()),
            Scalar::Bytes(tail) => {
                let word = (bytes.len() as u64) << 32 | tail.len() as u64;
                bytes.extend(tail);
                bytes.resize(bytes.len().next_multiple_of(8), 0);
                (word, 8)
            }
            _ => {
                bytes[header.len() + at / 8] |= 1 << (at % 8);
                continue;
            }
        };
        bytes[slots + at * width..][..size].copy_from_slice(&word.to_le_bytes()[..size]);
    }
    bytes
}

/// One for each leaf.
pub fn entries(field: &FileField, rows: &[Value]) -> Vec<Entries> {
    let mut leaves: Vec<_> = (0..count_leaves(field)).map(|_| Entries::default()).collect();
    rows.iter().for_each(|row| shred(field, Some(row), [0; 3], &mut leaves));
    leaves
}

fn count_leaves(field: &FileField) -> usize {
    parts(field).iter().map(count_leaves).sum::<usize>().max(1)
}

fn parts(field: &FileField) -> &[FileField] {
    match &field.file_type {
        FileType::Leaf(_) => &[],
        FileType::Struct(fields) => fields,
        FileType::Variant(_) => &*VARIANT_PARTS,
        FileType::Array(element) => std::slice::from_ref(element),
        FileType::Map(pair) => &**pair,
    }
}

/// `value` is `None` within something that is null or empty. `depth` counts the arrays around it.
fn shred(field: &FileField, value: Option<&Value>, levels: [i16; 3], mut leaves: &mut [Entries]) {
    let value = value.filter(|value| !matches!(value, Value::Leaf(Scalar::Null)));
    let [repetition, definition, depth] = levels;
    let definition = definition + i16::from(field.nullable && value.is_some());
    let items = if let Some(Value::Items(items)) = value { &items[..] } else { &[] };
    if parts(field).is_empty() {
        leaves[0].repetitions.push(repetition);
        leaves[0].definitions.push(definition);
        if let Some(Value::Leaf(scalar)) = value {
            leaves[0].values.push(scalar.clone());
        }
    }
    for (at, part) in parts(field).iter().enumerate() {
        let own = leaves.split_off_mut(..count_leaves(part)).unwrap();
        if items.is_empty() || matches!(field.file_type, FileType::Struct(_) | FileType::Variant(_))
        {
            shred(part, items.get(at), [repetition, definition, depth], own);
            continue;
        }
        let count = items.len() / parts(field).len();
        for (index, item) in items[at * count..][..count].iter().enumerate() {
            let repetition = if index == 0 { repetition } else { depth + 1 };
            shred(part, Some(item), [repetition, definition + 1, depth + 1], own);
        }
    }
}
