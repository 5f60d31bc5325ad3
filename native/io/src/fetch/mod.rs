//! Getting ranges of a file into host memory. Nothing here knows what the bytes mean.

mod bytes;
mod files;
mod local;
mod requests;
mod staged;

pub use bytes::{Bytes, RemoteFiles};
pub use files::{Fetch, Files, OpenFile};
pub use staged::Staged;
