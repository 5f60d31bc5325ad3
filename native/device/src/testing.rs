//! The device that tests and benchmarks run on.
//!
//! `FERRO_TEST_DEVICE=cuda` picks the GPU. `FERRO_TEST_ALLOCATOR=async` gives each buffer its own
//! allocation, so that a sanitizer sees its bounds.

use std::env;
use std::sync::{Arc, LazyLock};

use crate::{Device, DeviceKind, Options, Stream};

/// Options for a test: without a GPU, the host that defers work and poisons memory.
pub fn options() -> Options {
    let is = |variable, value| env::var(variable).is_ok_and(|actual| actual == value);
    Options {
        kind: if is("FERRO_TEST_DEVICE", "cuda") {
            DeviceKind::Cuda
        } else {
            DeviceKind::DeferredHost
        },
        async_allocator: is("FERRO_TEST_ALLOCATOR", "async"),
        device_memory: Some(1 << 30),
        host_memory: Some(512 << 20),
        ..Options::default()
    }
}

/// A stream on a device that all tests of the process share.
pub fn stream() -> Stream {
    static DEVICE: LazyLock<Arc<Device>> =
        LazyLock::new(|| Device::open(&options()).expect("the test device opens"));
    DEVICE.stream().expect("a stream opens")
}

/// The product's defaults.
pub fn benchmark_options() -> Options {
    let kind = if options().kind == DeviceKind::Cuda { DeviceKind::Cuda } else { DeviceKind::Host };
    Options { kind, ..Options::default() }
}

pub fn benchmark_device() -> Arc<Device> {
    Device::open(&benchmark_options()).expect("the benchmark device opens")
}
