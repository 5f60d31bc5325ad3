//! The ORC scan, which decodes on the device, and the [`write`]r.
//!
//! The [`format`] reads a file's [`tail`], matches its types with the wanted ones in a [`tree`], and has
//! reader threads expand each of a stripe's [`streams`]. The [`decoder`] makes [`columns`] of those.
//! Whatever might come out differently from Spark is refused.

mod blocks;
mod columns;
mod decoder;
mod format;
mod messages;
mod streams;
mod tail;
mod tree;
mod write;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/orc.rs"));
}

pub use decoder::OrcDecoder;
pub use write::OrcEncoder;
