//! Writing the files under test.

use std::sync::Arc;

use ferro_plan::{DataType, Scalar};
use parquet::basic::Encoding;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use tempfile::NamedTempFile;

use crate::model::Entries;

#[derive(Clone)]
pub struct TestColumn {
    pub name: String,
    /// As in a schema's text, with `_` for the name: `optional int32 _ (DATE)`.
    pub declaration: String,
    /// `None` asks for a dictionary.
    pub encoding: Option<Encoding>,
    /// The physical values. An INT96 is an integer of 96 bits.
    pub stored: Vec<Scalar>,
    pub read_as: DataType,
    pub expected: Vec<Scalar>,
}

impl TestColumn {
    /// A plain column whose values read as they are stored.
    pub fn new(name: &str, declaration: &str, read_as: DataType, values: Vec<Scalar>) -> Self {
        Self {
            name: name.to_owned(),
            declaration: declaration.to_owned(),
            encoding: Some(Encoding::PLAIN),
            stored: values.clone(),
            read_as,
            expected: values,
        }
    }
}

pub fn ints(values: impl IntoIterator<Item = i128>) -> Vec<Scalar> {
    values.into_iter().map(Scalar::Int).collect()
}

pub fn write(columns: &[TestColumn], group_rows: usize) -> NamedTempFile {
    write_with(columns, group_rows, WriterProperties::builder())
}

pub fn write_with(
    columns: &[TestColumn],
    group_rows: usize,
    mut properties: WriterPropertiesBuilder,
) -> NamedTempFile {
    let mut fields = String::new();
    for column in columns {
        fields += &(column.declaration.replacen(" _", &format!(" {}", column.name), 1) + ";");
        let path = || column.name.as_str().into();
        properties = properties.set_column_dictionary_enabled(path(), column.encoding.is_none());
        properties =
            properties.set_column_encoding(path(), column.encoding.unwrap_or(Encoding::PLAIN));
    }
    let rows = columns[0].stored.len();
    let group = |start| {
        let entries = |column: &TestColumn| {
            let values = column.stored[start..rows.min(start + group_rows)].to_vec();
            let definitions = values.iter().map(|value| (*value != Scalar::Null).into()).collect();
            Entries { repetitions: Vec::new(), definitions, values }
        };
        columns.iter().map(entries).collect()
    };
    write_entries(
        &fields,
        &(0..rows).step_by(group_rows).map(group).collect::<Vec<_>>(),
        properties,
    )
}

/// `fields` are as in a schema's text. Each row group has the entries of each leaf.
pub fn write_entries(
    fields: &str,
    groups: &[Vec<Entries>],
    properties: WriterPropertiesBuilder,
) -> NamedTempFile {
    let schema = Arc::new(parse_message_type(&format!("message test {{ {fields} }}")).unwrap());
    let file = NamedTempFile::new().unwrap();
    let mut writer =
        SerializedFileWriter::new(file.as_file(), schema, Arc::new(properties.build())).unwrap();
    for leaves in groups {
        let mut group = writer.next_row_group().unwrap();
        for entries in leaves {
            let mut chunk = group.next_column().unwrap().unwrap();
            write_chunk(chunk.untyped(), entries);
            chunk.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.close().unwrap();
    file
}

fn write_chunk(writer: &mut ColumnWriter, Entries { repetitions, definitions, values }: &Entries) {
    macro_rules! write_as {
        ($writer:ident, $variant:ident, $convert:expr) => {{
            let present = values.iter().filter_map(|value| match value {
                Scalar::$variant(value) => Some(value.to_owned()),
                _ => None,
            });
            let present: Vec<_> = present.map($convert).collect();
            let leaf = $writer.get_descriptor();
            let definitions = (leaf.max_def_level() > 0).then_some(&definitions[..]);
            let repetitions = (leaf.max_rep_level() > 0).then_some(&repetitions[..]);
            $writer.write_batch(&present, definitions, repetitions).unwrap()
        }};
    }
    let int96 = |x: i128| Int96::from(vec![x as u32, (x >> 32) as u32, (x >> 64) as u32]);
    match writer {
        ColumnWriter::BoolColumnWriter(to) => write_as!(to, Int, |x| x != 0),
        ColumnWriter::Int32ColumnWriter(to) => write_as!(to, Int, |x| x as i32),
        ColumnWriter::Int64ColumnWriter(to) => write_as!(to, Int, |x| x as i64),
        ColumnWriter::Int96ColumnWriter(to) => write_as!(to, Int, int96),
        ColumnWriter::FloatColumnWriter(to) => write_as!(to, Float, |x| x as f32),
        ColumnWriter::DoubleColumnWriter(to) => write_as!(to, Float, |x| x),
        ColumnWriter::ByteArrayColumnWriter(to) => write_as!(to, Bytes, ByteArray::from),
        ColumnWriter::FixedLenByteArrayColumnWriter(to) => {
            write_as!(to, Bytes, |x| ByteArray::from(x).into())
        }
    };
}
