//! Settings that are read once, when an executor starts.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub device: DeviceChoice,
    pub streams: StreamChoice,
    pub allocator: AllocatorChoice,
    /// Size of the device pool in bytes. `None` sizes it from the memory that is free.
    pub device_memory: Option<usize>,
    /// Bytes for pinned staging and for spill in host memory. `None` sizes it likewise.
    pub host_memory: Option<usize>,
    /// Folders for spill files.
    pub spill_dirs: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceChoice {
    Auto,
    Cuda,
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StreamChoice {
    PerThread,
    Legacy,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AllocatorChoice {
    Arena,
    Async,
}
