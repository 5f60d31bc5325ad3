//! The writer's pages, as the `parquet` crate decodes them.

use std::num::NonZero;
use std::sync::Arc;

use fastrand::Rng;
use ferro_column::Batch;
use ferro_device::testing;
use ferro_plan::{Compression, FileField, ParquetFormat, Scalar, SinkFormat, TimestampForm};
use parquet::basic::Encoding::{PLAIN, RLE, RLE_DICTIONARY};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use crate::model::*;

// Kinds of part.
const START_CHUNK: u32 = 1;
const DICTIONARY: u32 = 2;
const PLAIN_PAGE: u32 = 3;
const INDEX_PAGE: u32 = 4;

#[derive(Default)]
struct Chunk {
    pages: Vec<Page>,
    bounds: Vec<Vec<u8>>,
}

fn chunks(parts: impl Iterator<Item = Vec<u8>>) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    for part in parts {
        let head: [u32; 7] = bytemuck::pod_read_unaligned(&part[..28]);
        let [kind, _, num_values, _, _, least, greatest] = head;
        chunks.extend((kind == START_CHUNK).then(Chunk::default));
        let (bounds, body) = part[28..].split_at((least + greatest) as usize);
        let buf = body.to_vec().into();
        let page = match kind {
            DICTIONARY => {
                Page::DictionaryPage { buf, num_values, encoding: PLAIN, is_sorted: false }
            }
            PLAIN_PAGE | INDEX_PAGE => Page::DataPage {
                buf,
                num_values,
                encoding: if kind == PLAIN_PAGE { PLAIN } else { RLE_DICTIONARY },
                def_level_encoding: RLE,
                rep_level_encoding: RLE,
                statistics: None,
            },
            _ => continue,
        };
        let chunk = chunks.last_mut().unwrap();
        chunk.pages.push(page);
        if kind != DICTIONARY && head[3] < num_values {
            chunk
                .bounds
                .extend(<[_; 2]>::from(bounds.split_at(least as usize)).map(<[u8]>::to_vec));
        }
    }
    chunks
}

struct Pages(std::vec::IntoIter<Page>);

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Ok)
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    /// Says that each page ends a row.
    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(None)
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

fn decode(leaf: ColumnDescPtr, pages: Vec<Page>) -> Entries {
    let (mut repetitions, mut definitions) = (Vec::new(), Vec::new());
    macro_rules! read {
        ($reader:ident, $scalar:expr) => {{
            let (mut values, levels) =
                (Vec::new(), (Some(&mut definitions), Some(&mut repetitions)));
            let (.., count) =
                $reader.read_records(1 << 20, levels.0, levels.1, &mut values).unwrap();
            (count, values.into_iter().map($scalar).collect())
        }};
    }
    let (count, values) = match get_column_reader(leaf, Box::new(Pages(pages.into_iter()))) {
        ColumnReader::BoolColumnReader(mut from) => read!(from, |x| Scalar::Int(x.into())),
        ColumnReader::Int32ColumnReader(mut from) => read!(from, |x| Scalar::Int(x.into())),
        ColumnReader::Int64ColumnReader(mut from) => read!(from, |x| Scalar::Int(x.into())),
        ColumnReader::ByteArrayColumnReader(mut from) => {
            read!(from, |x: ByteArray| Scalar::Bytes(x.data().to_vec()))
        }
        _ => unreachable!("the model has no other leaves"),
    };
    // Levels that are always 0 are not stored.
    repetitions.resize(count, 0);
    definitions.resize(count, 0);
    Entries { repetitions, definitions, values }
}

/// The least and the greatest of some values, in a form that sorts as they do.
fn extremes(values: impl Iterator<Item = Scalar> + Clone) -> [Option<(i128, Vec<u8>)>; 2] {
    let keys = values.map(|value| match value {
        Scalar::Int(number) => (number, Vec::new()),
        Scalar::Bytes(bytes) => (0, bytes),
        _ => unreachable!("the model has no other values"),
    });
    [keys.clone().min(), keys.max()]
}

fn check(field: &FileField, rows: &[Value], chunks: Vec<Chunk>) {
    let schema = parse_message_type(&format!("message test {{ {} }}", declaration(field)));
    let schema = SchemaDescriptor::new(Arc::new(schema.unwrap()));
    assert_eq!(chunks.len(), schema.num_columns());
    for (at, (chunk, expected)) in chunks.into_iter().zip(entries(field, rows)).enumerate() {
        assert!(decode(schema.column(at), chunk.pages) == expected, "{}", declaration(field));
        let bounds = chunk.bounds.iter().map(|plain| match (&expected.values[0], plain.last()) {
            (Scalar::Int(_), Some(&top)) => {
                let sign = i128::from(top as i8 >> 7);
                Scalar::Int(plain.iter().rev().fold(sign, |sum, &byte| sum << 8 | i128::from(byte)))
            }
            _ => Scalar::Bytes(plain.clone()),
        });
        assert_eq!(extremes(bounds), extremes(expected.values.iter().cloned()));
    }
}

#[test]
fn random_types_keep_their_levels_values_and_bounds() {
    let (mut rng, stream) = (Rng::with_seed(3), testing::stream());
    let mut dictionaries = 0;
    for _ in 0..80 {
        let (depth, variety) = (rng.usize(..4), rng.choice([1, 9, 300, 1 << 40]).unwrap());
        let field = random_field(&mut rng, "column", depth);
        let mut rows = Vec::new();
        while rows.len() < 1500 {
            let run = if rng.u8(..200) == 0 { rng.usize(..300) } else { 1 };
            rows.extend(vec![random_value(&mut rng, &field, variety); run]);
        }
        let mut any = |sizes: [usize; 3]| NonZero::new(rng.choice(sizes).unwrap()).unwrap();
        let format = ParquetFormat {
            compression: Compression::Uncompressed,
            timestamps: TimestampForm::Int96,
            group_bytes: NonZero::<usize>::MAX,
            group_rows: NonZero::<usize>::MAX,
            page_bytes: any([100, 5000, 1 << 20]),
            page_rows: any([33, 700, 20_000]),
            dictionary_bytes: any([1, 200, 1 << 20]).get() - 1,
        };
        let scalars: Vec<_> = rows.iter().map(|row| vec![scalar(&field, row)]).collect();
        let batch = Batch::from_rows(&stream, &[field.file_type.data_type()], &scalars).unwrap();
        let cut = rng.usize(2..rows.len());
        let (fields, groups) = ([field], [0..1, 1..cut, cut..rows.len()]);
        let encoder = ferro_io::encoder(SinkFormat::Parquet(format), fields.to_vec());
        let encoded = encoder.encode(&stream, &batch, &groups).unwrap();
        for (group, range) in encoded.into_iter().zip(groups) {
            let chunks = chunks(group.parts(&stream).map(|part| part.unwrap()));
            dictionaries += chunks.iter().filter(|it| it.pages[0].is_dictionary_page()).count();
            check(&fields[0], &rows[range], chunks);
        }
    }
    assert!(dictionaries > 30, "{dictionaries}");
}
