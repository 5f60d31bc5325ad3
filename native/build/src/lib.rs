//! Compiles kernels for both devices and generates Rust's view of them.
