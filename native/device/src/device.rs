//! A device, and what all of its streams share.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fmt, fs, thread};

use crate::driver::{Driver, Gpu, Memory};
use crate::error::Result;
use crate::faults::{Faults, Injector};
use crate::memory::{Admission, Allocator, Holders, PinnedBuffer, Pool};
use crate::spill::{Cache, Cached, Disk, Resident, SpillStore};

const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;
const DEVICE_STEP: usize = 4 * GIB;
const PINNED_STEP: usize = 128 * MIB;
const FLAGS_STEP: usize = 64 << 10;
/// Pinning is slow, so this much is pinned in the background while the application starts.
const PINNED_AT_START: usize = 2 * GIB;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DeviceKind {
    Cuda,
    #[default]
    Host,
    /// For tests: the host, holding work back until something waits for it and poisoning memory
    /// that is new or freed.
    DeferredHost,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub kind: DeviceKind,
    /// Which of the visible GPUs.
    pub gpu: i32,
    /// How many processes are expected to share the GPU, or the machine. 0 counts as 1.
    pub sharers: usize,
    /// How many tasks may run at once. Sizes allow for at least 8.
    pub tasks: usize,
    /// One stream for all tasks, for comparison.
    pub legacy_stream: bool,
    /// `cudaMallocAsync` in place of arenas, for comparison.
    pub async_allocator: bool,
    /// By default this process's share of 90% of the GPU or, for the host device, of 30% of the
    /// machine's memory.
    pub device_memory: Option<usize>,
    /// By default an eighth of the machine's memory.
    pub host_memory: Option<usize>,
    /// By default the system's temporary folder.
    pub spill_dirs: Vec<PathBuf>,
    pub encrypts_spill: bool,
    pub faults: Faults,
}

pub struct Device {
    name: String,
    tasks: usize,
    pub(crate) driver: Driver,
    pub(crate) allocator: Arc<Allocator>,
    pub(crate) pinned: Arc<Pool>,
    /// For cancellations, apart from the other pinned memory so that a task can always start.
    pub(crate) flags: Arc<Pool>,
    pub(crate) admission: Admission,
    pub(crate) spill: SpillStore,
    pub(crate) cache: Cache<Resident>,
    host_cache: Cache<Vec<u8>>,
    pub(crate) holders: Holders,
    pub(crate) faults: Injector,
}

impl Device {
    pub fn open(options: &Options) -> Result<Arc<Self>> {
        let (machine, sharers) = (machine_memory(), options.sharers.max(1));
        let driver = match options.kind {
            DeviceKind::Cuda => Driver::Cuda(Gpu::open(options.gpu, options.legacy_stream)?),
            DeviceKind::Host => Driver::Host,
            DeviceKind::DeferredHost => Driver::DeferredHost(Arc::default()),
        };
        let (name, default_memory) = if let Some(gpu) = driver.gpu() {
            let (free, total) = gpu.memory()?;
            (format!("cuda ({})", gpu.name), free.min(total / sharers) / 10 * 9)
        } else {
            ("host".to_owned(), machine / sharers / 10 * 3)
        };
        let pool = |memory, limit, step| Pool::new(driver.clone(), memory, limit, step);
        let limit = options.device_memory.unwrap_or(default_memory);
        let allocator = if options.async_allocator {
            driver.gpu().map_or(Ok(()), Gpu::enable_stream_ordered_memory)?;
            let idle =
                if driver.gpu().is_some() { driver.queue()? } else { Driver::Host.queue()? };
            Allocator::Async { idle, limit, used: AtomicUsize::new(0) }
        } else {
            let pool = Box::new(pool(Memory::Device, limit, DEVICE_STEP));
            Allocator::Arenas { pool, arenas: Default::default() }
        };
        let host_limit = options.host_memory.unwrap_or(machine / 8);
        let pinned = Arc::new(pool(Memory::Pinned, host_limit, PINNED_STEP));
        let disk = Disk {
            folders: match &options.spill_dirs[..] {
                [] => vec![env::temp_dir()],
                given => given.to_vec(),
            },
            encrypts: options.encrypts_spill,
            is_full: options.faults.full_disk,
            used: Arc::default(),
        };
        Ok(Arc::new(Self {
            name,
            tasks: options.tasks.max(8),
            allocator: Arc::new(allocator),
            spill: SpillStore::new(disk, Arc::clone(&pinned)),
            pinned,
            flags: Arc::new(pool(Memory::Pinned, GIB, FLAGS_STEP)),
            driver,
            admission: Admission::default(),
            cache: Cache::default(),
            host_cache: Cache::default(),
            holders: Holders::default(),
            faults: Injector::new(options.faults.clone()),
        }))
    }

    /// Starts filling both pools in the background, ahead of the first scan.
    pub fn warm_up(self: &Arc<Self>) {
        if !self.is_gpu() {
            return;
        }
        let steps = PINNED_AT_START.min(self.pinned.limit / 2) / PINNED_STEP;
        let device = Arc::downgrade(self);
        thread::spawn(move || {
            device.upgrade().inspect(|device| device.allocator.warm_up());
            for _ in 0..steps {
                let Some(device) = device.upgrade() else { return };
                if !matches!(device.pinned.grow(PINNED_STEP), Ok(true)) {
                    return;
                }
            }
        });
    }

    /// Gives `None` if the pinned pool is full. A task asks its stream, which waits.
    pub fn try_pinned(&self, len: usize) -> Result<Option<PinnedBuffer>> {
        let buffer = PinnedBuffer::new(&self.pinned, len)?;
        self.host_cache.evict(self.host_cache.bytes().saturating_sub(self.pinned.unclaimed()));
        Ok(buffer)
    }

    /// What `Stream::cache` was given, if it is still there.
    pub fn cached(&self, key: &str, query: Option<u64>) -> Option<Arc<Cached>> {
        self.cache.get(key, query)
    }

    /// Keeps bytes in the host memory that the pinned pool has not claimed, until it does.
    pub fn cache_on_host(&self, key: String, data: Vec<u8>, note: Arc<dyn Any + Send + Sync>) {
        let cached = Cached { bytes: data.len(), data, note, query: None };
        self.host_cache.insert(key, cached, self.pinned.unclaimed());
    }

    pub fn cached_on_host(&self, key: &str) -> Option<Arc<Cached<Vec<u8>>>> {
        self.host_cache.get(key, None)
    }

    pub fn is_gpu(&self) -> bool {
        self.driver.gpu().is_some()
    }

    /// The rows that a batch should have: enough to fill a GPU, or few enough for the host's caches.
    pub fn batch_rows(&self) -> usize {
        let most = if self.is_gpu() { 8 * MIB } else { 256 << 10 };
        most.min(self.batch_bytes() / 16)
    }

    /// The bytes that a batch should have, so that eight for each task fit in half of the pool.
    pub fn batch_bytes(&self) -> usize {
        (self.allocator.capacity() / (16 * self.tasks)).clamp(64 << 10, 512 * MIB)
    }

    /// The work that makes a row *heavy*, or too much for one thread: 64 KiB of text, or about a thousand
    /// elements. Either keeps it for some milliseconds.
    pub fn row_budget(&self) -> i64 {
        if self.faults.makes_rows_heavy() { 30 } else { 64 << 10 }
    }

    /// The other half of the pool, which is for reservations.
    pub(crate) fn reservable_bytes(&self) -> usize {
        self.allocator.capacity() / 2
    }

    /// The most that one step of an operator may take. An operator splits input that needs more.
    pub fn step_bytes(&self) -> usize {
        (self.reservable_bytes() / 3).min(16 * GIB)
    }

    /// One task's share of the half of host memory that spilled data leaves free.
    pub fn staging_bytes(&self) -> usize {
        self.pinned.limit / (2 * self.tasks)
    }

    /// The bytes that one copy to or from the host should have.
    pub fn transfer_bytes(&self) -> usize {
        (self.staging_bytes() / 4).clamp(4096, 64 * MIB)
    }

    pub fn usage(&self) -> Usage {
        Usage {
            device_used: self.allocator.used().saturating_sub(self.cache.bytes()),
            device_limit: self.allocator.limit(),
            reserved: self.admission.reserved(),
            host_used: self.pinned.used(),
            host_limit: self.pinned.limit,
            disk_used: self.spill.disk.used.load(Relaxed),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pool, host) = (self.allocator.limit() / MIB, self.pinned.limit / MIB);
        write!(f, "{}, pool {pool} MiB, host memory {host} MiB", self.name)
    }
}

/// Bytes in use, and their limits. What the cache holds counts as free.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Usage {
    pub device_used: usize,
    pub device_limit: usize,
    pub reserved: usize,
    pub host_used: usize,
    pub host_limit: usize,
    pub disk_used: usize,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device_used, device_limit, reserved, host_used, host_limit, disk_used } = self;
        write!(
            f,
            "{device_used} of {device_limit} bytes of spark.ferro.memory.device are in use \
             ({reserved} reserved by tasks), {host_used} of {host_limit} of \
             spark.ferro.memory.host, and {disk_used} on disk"
        )
    }
}

/// Physical memory, or the container's limit if that is lower.
fn machine_memory() -> usize {
    // SAFETY: `sysconf` takes no pointer.
    let physical =
        unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
    ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .iter()
        .filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok())
        .fold(physical as usize, usize::min)
}
