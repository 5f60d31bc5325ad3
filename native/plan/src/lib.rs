//! What the JVM's messages are made of: types, expressions, scans and settings. The tree of operators
//! is in `native/exec/src/plan.rs`, and each accumulator is its own message.
//!
//! Messages are CBOR in serde's default shape: a struct is a map of its fields, a variant with data
//! is a map of one entry (`{"filter": {...}}`), a variant without data is its name (`"inner"`), and
//! `None` is null. Variant names are in snake case. Columns are named by position.

mod config;
mod csv;
mod expr;
mod file_type;
mod orc;
mod parcel;
pub mod primitive;
mod scan;
mod types;
mod write;

pub use config::*;
pub use csv::*;
pub use expr::*;
pub use file_type::*;
pub use orc::*;
pub use parcel::*;
pub use primitive::Primitive;
pub use scan::*;
pub use types::*;
pub use write::*;

pub use serde::de::DeserializeOwned as Message;

/// How deep maps and lists may nest. The plugin's limits on plans and expressions stay below it.
const MAX_NESTING: usize = 512;

/// Decodes a message from the JVM. The error says what did not fit the schema.
pub fn decode<T: Message>(message: &[u8]) -> Result<T, String> {
    ciborium::de::from_reader_with_recursion_limit(message, MAX_NESTING)
        .map_err(|error| format!("malformed {}: {error}", std::any::type_name::<T>()))
}
