//! A file's footer. Field ids are those of `parquet.thrift`.

use std::ops::Range;

use super::schema::{Leaf, Schema};
use super::thrift::{Input, Value, required};
use crate::codec::Codec;
use crate::fetch::OpenFile;
use crate::refusal::{Readable, Refusal, damaged_unless, unsupported};

const MAX_FOOTER_BYTES: u64 = 32 << 20;
/// The footer's size and the magic number.
const TAIL_BYTES: u64 = 8;
/// So much of a file's end holds most footers, and takes a store no longer to send than the tail.
const REMOTE_GUESS_BYTES: u64 = 64 << 10;

const TYPE_ORDER: i64 = 1;
const IEEE_754_TOTAL_ORDER: i64 = 2;

#[derive(Default)]
pub struct Footer {
    pub schema: Schema,
    pub row_groups: Vec<RowGroup>,
    /// For each leaf, whether its `bounds` follow the order of its type.
    pub type_ordered: Vec<bool>,
    pub spark_version: Option<String>,
    /// Whether Spark was told to write the hybrid calendar, in dates and timestamps or in INT96.
    pub legacy_datetime: bool,
    pub legacy_int96: bool,
    /// The size of the footer in the file.
    pub bytes: usize,
}

pub struct RowGroup {
    pub rows: usize,
    /// How many rows the file has before these.
    pub first_row: usize,
    /// The split that holds this offset reads the row group.
    pub midpoint: u64,
    /// One for each leaf.
    pub chunks: Vec<ChunkInfo>,
}

pub struct ChunkInfo {
    codec: usize,
    pub values: u64,
    pub start: u64,
    pub stored_bytes: usize,
    pub uncompressed_bytes: usize,
    pub statistics: Statistics,
    pub column_index: Option<Range<u64>>,
    pub offset_index: Option<Range<u64>>,
    pub bloom_filter: Option<u64>,
    /// Unlike `start`, this counts a dictionary offset of 0, as parquet-java does for midpoints.
    lowest_offset: u64,
}

#[derive(Default)]
pub struct Statistics {
    pub nulls: Option<i64>,
    /// The least and greatest value, plainly encoded.
    pub bounds: [Option<Box<[u8]>>; 2],
    /// The same from older writers, which compared everything as signed.
    pub signed_bounds: [Option<Box<[u8]>>; 2],
}

impl Footer {
    pub fn read(file: &OpenFile) -> Readable<Self> {
        let file_bytes = file.size();
        damaged_unless(file_bytes >= 4 + TAIL_BYTES, "it is too short for a Parquet file")?;
        let guess = if file.is_remote() { REMOTE_GUESS_BYTES.min(file_bytes) } else { TAIL_BYTES };
        let mut end = vec![0; guess as usize];
        file.read_exact_at(&mut end, file_bytes - guess)?;
        let (known, tail) = end.split_at((guess - TAIL_BYTES) as usize);
        let (tail, _) = tail.as_chunks::<4>();
        if &tail[1] == b"PARE" {
            return unsupported("it is encrypted");
        }
        damaged_unless(&tail[1] == b"PAR1", "it does not end as a Parquet file does")?;
        let size = u64::from(u32::from_le_bytes(tail[0]));
        damaged_unless(4 + size + TAIL_BYTES <= file_bytes, "its footer is larger than the file")?;
        if size > MAX_FOOTER_BYTES {
            return unsupported(format!("its footer is over {} MiB", MAX_FOOTER_BYTES >> 20));
        }
        if let Some(start) = known.len().checked_sub(size as usize) {
            return Self::parse(&known[start..]);
        }
        let mut bytes = vec![0; size as usize - known.len()];
        file.read_exact_at(&mut bytes, file_bytes - TAIL_BYTES - size)?;
        bytes.extend(known);
        Self::parse(&bytes)
    }

    fn parse(bytes: &[u8]) -> Readable<Self> {
        let mut footer = Self { bytes: bytes.len(), ..Self::default() };
        let mut required_fields = 0;
        Input(bytes).root().fields(|id, value| {
            if (1..=4).contains(&id) {
                // Row groups are checked against the schema, so these must come in order.
                required_fields += 1;
                damaged_unless(id == required_fields, "its footer is out of order")?;
            }
            match id {
                2 => Schema::parse(value).map(|schema| footer.schema = schema),
                4 => value.items(|item| {
                    let before =
                        footer.row_groups.last().map_or(0, |last| last.first_row + last.rows);
                    footer.row_groups.push(RowGroup::parse(item, &footer.schema.leaves, before)?);
                    Ok(())
                }),
                5 => value.items(|item| footer.parse_property(item)),
                7 => value.items(|order| {
                    footer
                        .type_ordered
                        .push(matches!(order.variant()?, TYPE_ORDER | IEEE_754_TOTAL_ORDER));
                    Ok(())
                }),
                8 => unsupported("it is encrypted"),
                _ => value.skip(),
            }
        })?;
        damaged_unless(required_fields == 4, "its footer is incomplete")?;
        footer.type_ordered.resize(footer.schema.leaves.len(), false);
        Ok(footer)
    }

    fn parse_property(&mut self, property: Value) -> Readable<()> {
        let (mut key, mut text) = (None, None);
        property.fields(|id, value| match id {
            1 => value.bytes().map(|bytes| key = Some(bytes)),
            2 => value.bytes().map(|bytes| text = Some(bytes)),
            _ => value.skip(),
        })?;
        match (required(key)?, text) {
            (b"org.apache.spark.version", Some(version)) => {
                self.spark_version = Some(String::from_utf8_lossy(version).into_owned());
            }
            (b"org.apache.spark.legacyDateTime", _) => self.legacy_datetime = true,
            (b"org.apache.spark.legacyINT96", _) => self.legacy_int96 = true,
            _ => {}
        }
        Ok(())
    }
}

impl RowGroup {
    fn parse(value: Value, leaves: &[Leaf], first_row: usize) -> Readable<Self> {
        const MISMATCH: &str = "a row group does not match its schema";
        let mut chunks: Vec<ChunkInfo> = Vec::new();
        let (mut rows, mut stored_bytes) = (None, None);
        value.fields(|id, value| match id {
            1 => value.items(|item| {
                let leaf = leaves.get(chunks.len()).ok_or(Refusal::Damaged(MISMATCH))?;
                ChunkInfo::parse(item, leaf).map(|chunk| chunks.push(chunk))
            }),
            3 => value.size().map(|count| rows = Some(count)),
            6 => value.integer().map(|bytes| stored_bytes = Some(bytes)),
            _ => value.skip(),
        })?;
        damaged_unless(chunks.len() == leaves.len() && !leaves.is_empty(), MISMATCH)?;
        let sizes = chunks.iter().map(|chunk| chunk.stored_bytes as u64);
        let stored_bytes = stored_bytes.unwrap_or_else(|| sizes.fold(0, u64::saturating_add));
        let midpoint = chunks[0].lowest_offset + stored_bytes / 2;
        Ok(Self { rows: required(rows)?, first_row, midpoint, chunks })
    }
}

impl ChunkInfo {
    pub fn bytes(&self) -> Range<u64> {
        self.start..self.start + self.stored_bytes as u64
    }

    /// From `CompressionCodec` in `parquet.thrift`.
    pub fn codec(&self) -> Readable<Codec> {
        Ok(match self.codec {
            0 => Codec::Uncompressed,
            1 => Codec::Snappy,
            2 => Codec::Gzip,
            3 => return unsupported("it is compressed with LZO"),
            4 => return unsupported("it is compressed with Brotli"),
            5 => Codec::HadoopLz4,
            6 => Codec::zstd()?,
            7 => Codec::Lz4Raw,
            _ => return unsupported("its codec is unknown"),
        })
    }

    fn parse(chunk: Value, leaf: &Leaf) -> Readable<Self> {
        let (mut info, mut places) = (None, [None::<u64>; 4]);
        chunk.fields(|id, value| match id {
            3 => Self::parse_metadata(value, leaf).map(|parsed| info = Some(parsed)),
            4..=7 => value.integer::<i64>().map(|it| places[id as usize - 4] = it.try_into().ok()),
            8 | 9 => unsupported("it is encrypted"),
            _ => value.skip(),
        })?;
        let range = |at: usize| Some(places[at]?..places[at]? + places[at + 1]?);
        Ok(Self { offset_index: range(0), column_index: range(2), ..required(info)? })
    }

    fn parse_metadata(metadata: Value, leaf: &Leaf) -> Readable<Self> {
        let (mut name, mut codec, mut values, mut uncompressed, mut stored) = Default::default();
        let (mut data_offset, mut dictionary_offset) = (None::<u64>, None);
        let (mut statistics, mut bloom_filter) = (Statistics::default(), None);
        metadata.fields(|id, value| {
            match id {
                3 => value.items(|part| part.bytes().map(|part| name = Some(part)))?,
                4 => codec = Some(value.size()?),
                5 => values = Some(value.integer()?),
                6 => uncompressed = Some(value.integer()?),
                7 => stored = Some(value.integer()?),
                9 => data_offset = Some(value.integer()?),
                11 => dictionary_offset = Some(value.integer()?),
                12 => statistics = Statistics::parse(value)?,
                14 => {
                    bloom_filter = u64::try_from(value.integer::<i64>()?).ok().filter(|&at| at > 0)
                }
                _ => value.skip()?,
            }
            Ok(())
        })?;
        // Spark finds a chunk by its name, and Ferro by its place.
        damaged_unless(name == Some(leaf.name.as_bytes()), "a chunk has another column's name")?;
        let data_offset = required(data_offset)?;
        let lowest_offset = data_offset.min(dictionary_offset.unwrap_or(u64::MAX));
        Ok(Self {
            codec: required(codec)?,
            values: required(values)?,
            start: if lowest_offset == 0 { data_offset } else { lowest_offset },
            stored_bytes: required(stored)?,
            uncompressed_bytes: required(uncompressed)?,
            statistics,
            column_index: None,
            offset_index: None,
            bloom_filter,
            lowest_offset,
        })
    }
}

impl Statistics {
    fn parse(value: Value) -> Readable<Self> {
        let mut statistics = Self::default();
        value.fields(|id, value| {
            match id {
                1 => statistics.signed_bounds[1] = Some(value.bytes()?.into()),
                2 => statistics.signed_bounds[0] = Some(value.bytes()?.into()),
                3 => statistics.nulls = Some(value.integer()?),
                5 => statistics.bounds[1] = Some(value.bytes()?.into()),
                6 => statistics.bounds[0] = Some(value.bytes()?.into()),
                _ => value.skip()?,
            }
            Ok(())
        })?;
        Ok(statistics)
    }
}
