//! Settings that are read once, when an executor starts.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub device: DeviceChoice,
    /// Which of the visible GPUs.
    pub gpu: i32,
    /// How many executors are expected to share it.
    pub sharers: usize,
    /// How many tasks may run at once.
    pub tasks: usize,
    pub streams: StreamChoice,
    pub allocator: AllocatorChoice,
    /// Size of the device pool in bytes. `None` sizes it from the memory that is free.
    pub device_memory: Option<usize>,
    /// Bytes for pinned staging and for spill in host memory. `None` sizes it likewise.
    pub host_memory: Option<usize>,
    /// Whether the host device takes half of that for its pool, unless `device_memory` is given.
    pub host_memory_is_all: bool,
    /// Folders for spill files.
    pub spill_dirs: Vec<String>,
    pub encrypts_spill: bool,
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
