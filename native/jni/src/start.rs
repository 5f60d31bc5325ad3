//! The process's engine.

use std::sync::Arc;

use ferro_device::{Device, DeviceKind, Faults, Options};
use ferro_exec::{Engine, Error, Result};
use ferro_plan::{AllocatorChoice, Config, DeviceChoice, StreamChoice};
use parking_lot::RwLock;

static ENGINE: RwLock<Option<Arc<Engine>>> = RwLock::new(None);

/// Opens the device, and describes it.
pub fn start(config: &Config) -> Result<String> {
    stop();
    let faults = Faults::from_environment()?;
    let open = |kind| {
        // On a cluster's executor, a host device's pool must fit in what the manager was told of.
        let is_bounded =
            config.host_memory_is_all && kind != DeviceKind::Cuda && config.device_memory.is_none();
        let half = config.host_memory.filter(|_| is_bounded).map(|bytes| bytes / 2);
        Device::open(&Options {
            kind,
            gpu: config.gpu,
            sharers: config.sharers,
            tasks: config.tasks,
            faults: faults.clone(),
            legacy_stream: config.streams == StreamChoice::Legacy,
            async_allocator: config.allocator == AllocatorChoice::Async,
            device_memory: config.device_memory.or(half),
            host_memory: half.or(config.host_memory),
            encrypts_spill: config.encrypts_spill,
            spill_dirs: config.spill_dirs.iter().map(Into::into).collect(),
        })
    };
    let device = match config.device {
        DeviceChoice::Cuda => open(DeviceKind::Cuda),
        DeviceChoice::Host => open(DeviceKind::Host),
        DeviceChoice::Auto => open(DeviceKind::Cuda).or_else(|error| match error {
            ferro_device::Error::NoGpu(_) => {
                log::warn!("Ferro runs on the host's CPUs, as there is {error}");
                open(DeviceKind::Host)
            }
            other => Err(other),
        }),
    }?;
    device.warm_up();
    let description = device.to_string();
    *ENGINE.write() = Some(Arc::new(Engine::new(device)));
    Ok(description)
}

pub fn stop() {
    let engine = ENGINE.write().take();
    drop(engine);
}

pub fn engine() -> Result<Arc<Engine>> {
    ENGINE.read().clone().ok_or_else(|| Error::Request("the device has not been started".into()))
}
