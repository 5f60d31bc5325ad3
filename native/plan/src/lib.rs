//! The plan that the JVM sends, and the only schema the two sides share.
//!
//! Messages are CBOR in serde's default shape: a struct is a map of its fields, a variant with data
//! is a map of one entry (`{"filter": {...}}`), a variant without data is its name (`"inner"`), and
//! `None` is null. Variant names are in snake case. Columns are named by position.

mod config;
mod csv;
mod expr;
mod file_type;
mod nested;
mod operator;
mod parcel;
mod reduction;
mod scan;
mod text;
mod types;
mod window;
mod write;

pub use config::*;
pub use csv::*;
pub use expr::*;
pub use file_type::*;
pub use nested::*;
pub use operator::*;
pub use parcel::*;
pub use reduction::*;
pub use scan::*;
pub use text::*;
pub use types::*;
pub use window::*;
pub use write::*;

pub use serde::de::DeserializeOwned as Message;

/// How deep maps and lists may nest. The plugin's limits on plans and expressions stay below it.
const MAX_NESTING: usize = 512;

/// Decodes a message from the JVM. The error says what did not fit the schema.
pub fn decode<T: Message>(message: &[u8]) -> Result<T, String> {
    ciborium::de::from_reader_with_recursion_limit(message, MAX_NESTING)
        .map_err(|error| format!("malformed {}: {error}", std::any::type_name::<T>()))
}
