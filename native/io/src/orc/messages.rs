//! The parts of `orc_proto.proto` that a scan needs, under the same numbers.

use prost::{Enumeration, Message};

#[derive(Message)]
pub struct PostScript {
    #[prost(uint64, tag = "1")]
    pub footer_length: u64,
    #[prost(int32, tag = "2")]
    pub compression: i32,
    #[prost(uint64, tag = "3")]
    pub block_bytes: u64,
    #[prost(uint32, repeated, tag = "4")]
    pub version: Vec<u32>,
    #[prost(uint64, tag = "5")]
    pub metadata_length: u64,
    #[prost(uint32, tag = "6")]
    pub writer_version: u32,
    #[prost(string, tag = "8000")]
    pub magic: String,
}

#[derive(Message)]
pub struct Footer {
    #[prost(message, repeated, tag = "3")]
    pub stripes: Vec<Stripe>,
    #[prost(message, repeated, tag = "4")]
    pub types: Vec<Type>,
    #[prost(bytes, optional, tag = "10")]
    pub encryption: Option<Vec<u8>>,
}

#[derive(Message)]
pub struct Stripe {
    #[prost(uint64, tag = "1")]
    pub offset: u64,
    #[prost(uint64, tag = "2")]
    pub index_length: u64,
    #[prost(uint64, tag = "3")]
    pub data_length: u64,
    #[prost(uint64, tag = "4")]
    pub footer_length: u64,
    #[prost(uint64, tag = "5")]
    pub rows: u64,
}

#[derive(Message)]
pub struct Type {
    #[prost(enumeration = "Kind", tag = "1")]
    pub kind: i32,
    #[prost(uint32, repeated, tag = "2")]
    pub children: Vec<u32>,
    #[prost(string, repeated, tag = "3")]
    pub names: Vec<String>,
    #[prost(uint32, tag = "5")]
    pub precision: u32,
    #[prost(uint32, tag = "6")]
    pub scale: u32,
    #[prost(message, repeated, tag = "7")]
    pub attributes: Vec<Attribute>,
}

/// Those that Spark has a type for.
#[derive(Clone, Copy, Debug, PartialEq, Enumeration)]
pub enum Kind {
    Boolean = 0,
    Byte = 1,
    Short = 2,
    Int = 3,
    Long = 4,
    Float = 5,
    Double = 6,
    String = 7,
    Binary = 8,
    Timestamp = 9,
    List = 10,
    Map = 11,
    Struct = 12,
    Decimal = 14,
    Date = 15,
    Varchar = 16,
    Char = 17,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct StripeFooter {
    #[prost(message, repeated, tag = "1")]
    pub streams: Vec<StreamInfo>,
    #[prost(message, repeated, tag = "2")]
    pub encodings: Vec<Encoding>,
    #[prost(string, tag = "3")]
    pub zone: String,
}

#[derive(Message)]
pub struct StreamInfo {
    #[prost(int32, tag = "1")]
    pub kind: i32,
    #[prost(uint32, tag = "2")]
    pub column: u32,
    #[prost(uint64, tag = "3")]
    pub length: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamKind {
    Present = 0,
    Data = 1,
    Length = 2,
    Dictionary = 3,
    Secondary = 5,
}

#[derive(Clone, Copy, Message)]
pub struct Encoding {
    #[prost(int32, tag = "1")]
    pub kind: i32,
    #[prost(uint32, tag = "2")]
    pub dictionary_size: u32,
}

impl Encoding {
    pub const DIRECT: i32 = 0;
    pub const DIRECT_V2: i32 = 2;
    pub const DICTIONARY_V2: i32 = 3;
}

#[derive(Message)]
pub struct Metadata {
    #[prost(message, repeated, tag = "1")]
    pub stripes: Vec<StripeStatistics>,
}

#[derive(Message)]
pub struct StripeStatistics {
    #[prost(message, repeated, tag = "1")]
    pub columns: Vec<Statistics>,
}

#[derive(Message)]
pub struct Statistics {
    #[prost(uint64, optional, tag = "1")]
    pub values: Option<u64>,
    #[prost(message, optional, tag = "2")]
    pub integers: Option<NumberBounds>,
    #[prost(message, optional, tag = "4")]
    pub strings: Option<TextBounds>,
    #[prost(message, optional, tag = "7")]
    pub dates: Option<NumberBounds>,
    #[prost(bool, optional, tag = "10")]
    pub has_null: Option<bool>,
}

#[derive(Message)]
pub struct NumberBounds {
    #[prost(sint64, optional, tag = "1")]
    pub min: Option<i64>,
    #[prost(sint64, optional, tag = "2")]
    pub max: Option<i64>,
}

#[derive(Message)]
pub struct TextBounds {
    #[prost(bytes, optional, tag = "1")]
    pub min: Option<Vec<u8>>,
    #[prost(bytes, optional, tag = "2")]
    pub max: Option<Vec<u8>>,
}
