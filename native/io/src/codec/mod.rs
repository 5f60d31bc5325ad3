//! Compression for any format. Libraries have every codec on the [`host`], and the device compresses
//! [`bodies`] with the two common ones.

mod bodies;
mod host;

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/codec.rs"));
}

pub use bodies::{Body, PADDING, download};
pub use host::Codec;
