//! Devices, streams and memory.
