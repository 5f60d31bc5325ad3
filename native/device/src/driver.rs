//! Runs launchers on the GPU or the host, and orders work with events.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::abi::Kernel;
use crate::{Error, Result};

pub mod runtime {
    use crate::abi::*;
    include!(concat!(env!("OUT_DIR"), "/device.rs"));
}
use runtime::{
    DescribeErrorArgs, DeviceInfo, EventArgs, EventStep, OpenDeviceArgs, RangeArgs,
    SelectDeviceArgs, SynchronizeArgs,
};

/// CUDA's fixed stream handles.
const LEGACY_STREAM: usize = 1;
const PER_THREAD_STREAM: usize = 2;

const OUT_OF_MEMORY: i32 = 2;
const STUB_DRIVER: i32 = 34;
const INSUFFICIENT_DRIVER: i32 = 35;
const NO_DEVICE: i32 = 100;
const INVALID_DEVICE: i32 = 101;
const ILLEGAL_ADDRESS: i32 = 700;
/// After one of these, every CUDA call of the process fails.
const STICKY: [i32; 11] = [214, 220, ILLEGAL_ADDRESS, 702, 710, 714, 715, 716, 717, 718, 719];

static GPU_IS_LOST: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The GPU that the CUDA runtime uses for this thread.
    static SELECTED: Cell<i32> = const { Cell::new(0) };
}

/// Whether a sticky error has left this process unable to use its GPU.
pub fn is_gpu_lost() -> bool {
    GPU_IS_LOST.load(Relaxed)
}

fn failure(call: &'static str, code: i32, text: String) -> Error {
    GPU_IS_LOST.fetch_or(STICKY.contains(&code), Relaxed);
    Error::Cuda { call, code, text }
}

pub fn injected_loss(call: &'static str) -> Error {
    failure(call, ILLEGAL_ADDRESS, "injected by a test".into())
}

#[derive(Clone, Copy, Debug)]
pub enum Driver {
    Cuda { gpu: i32, stream: usize },
    Host,
}

pub struct Gpu {
    pub name: String,
    pub free_bytes: usize,
    pub total_bytes: usize,
}

impl Driver {
    pub fn open_cuda(gpu: i32, legacy_stream: bool) -> Result<(Self, Gpu)> {
        let stream = if legacy_stream { LEGACY_STREAM } else { PER_THREAD_STREAM };
        let driver = Self::Cuda { gpu, stream };
        let mut info = DeviceInfo { name: [0; 256], free_bytes: 0, total_bytes: 0, capability: 0 };
        // SAFETY: the call writes only `info`, and before it returns.
        let opened = unsafe { driver.call(OpenDeviceArgs { gpu, info: &mut info }) };
        let name = CStr::from_bytes_until_nul(&info.name).unwrap_or_default().to_string_lossy();
        let missing = match opened {
            Ok(()) => {
                let DeviceInfo { free_bytes, total_bytes, .. } = info;
                return Ok((driver, Gpu { name: name.into(), free_bytes, total_bytes }));
            }
            Err(Error::Cuda { code: STUB_DRIVER | INSUFFICIENT_DRIVER, .. }) => {
                "the NVIDIA driver (libcuda.so.1, release 580 or later) is missing or too old"
                    .into()
            }
            Err(Error::Cuda { code: NO_DEVICE, .. }) => {
                "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES".into()
            }
            Err(Error::Cuda { code: INVALID_DEVICE, .. }) => {
                format!("there is no GPU number {gpu}")
            }
            // A GPU that is there but full must not pass for no GPU.
            Err(full @ Error::Cuda { code: OUT_OF_MEMORY, .. }) => return Err(full),
            Err(Error::Cuda { text, .. }) if info.capability == 0 => text,
            Err(Error::Cuda { text, .. }) => format!("{name} (sm_{}): {text}", info.capability),
            Err(other) => return Err(other),
        };
        Err(Error::NoGpu(missing))
    }

    /// Calls a launcher now, on the calling thread's stream.
    ///
    /// # Safety
    /// `args` must meet the contract in the launcher's header.
    pub unsafe fn call<K: Kernel>(self, args: K) -> Result<()> {
        let (launcher, stream) = match (self, K::CUDA) {
            (Self::Host, _) => (K::HOST, 0),
            (Self::Cuda { gpu, stream }, Some(launcher)) => {
                if SELECTED.replace(gpu) != gpu {
                    // SAFETY: the arguments hold no pointer.
                    unsafe { self.call(SelectDeviceArgs { gpu }) }
                        .inspect_err(|_| SELECTED.set(0))?;
                }
                (launcher, stream)
            }
            (Self::Cuda { .. }, None) => {
                return Err(Error::NoGpu("this jar was built without CUDA".into()));
            }
        };
        // SAFETY: the caller vouches for `args`, and the stream is one of CUDA's fixed handles.
        match unsafe { launcher(args, stream as *mut c_void) } {
            0 => Ok(()),
            code => Err(failure(K::NAME, code, self.describe(code))),
        }
    }

    fn describe(self, code: i32) -> String {
        let mut text = null();
        // SAFETY: the call cannot fail, and points `text` at a static C string.
        unsafe {
            let _ = self.call(DescribeErrorArgs { code, text: &mut text });
            CStr::from_ptr(text.cast()).to_string_lossy().into_owned()
        }
    }

    /// Opens an NVTX range on this thread. With no profiler attached, that does nothing.
    pub fn begin_range(self, name: &str) {
        // SAFETY: the call reads only the name, and before it returns.
        let _ = unsafe { self.call(RangeArgs { name: name.as_ptr(), size: name.len() }) };
    }

    pub fn end_range(self) {
        // SAFETY: a null name is not read.
        let _ = unsafe { self.call(RangeArgs { name: null(), size: 0 }) };
    }

    fn synchronize(self, every_stream: bool) -> Result<()> {
        // SAFETY: the arguments hold no pointer.
        unsafe { self.call(SynchronizeArgs { every_stream }) }
    }
}

struct Work(Box<dyn FnOnce()>);

// SAFETY: work holds only a launcher's plain arguments, whose pointers any thread may follow.
unsafe impl Send for Work {}

/// Work that the host device holds back, as a GPU may, so that tests notice a missing wait.
#[derive(Default)]
struct Backlog(Mutex<BacklogState>);

#[derive(Default)]
struct BacklogState {
    waiting: VecDeque<Work>,
    done: usize,
}

impl Backlog {
    fn run_until(&self, position: usize) {
        let mut state = self.0.lock();
        while state.done < position
            && let Some(work) = state.waiting.pop_front()
        {
            work.0();
            state.done += 1;
        }
    }
}

/// Opens a device's queues, and can wait for all of them.
pub struct Queues {
    pub driver: Driver,
    backlogs: Option<Mutex<Vec<Weak<Backlog>>>>,
}

impl Queues {
    pub fn new(driver: Driver, deferred: bool) -> Self {
        Self { driver, backlogs: deferred.then(Mutex::default) }
    }

    pub fn open(&self) -> Queue {
        let backlog = self.backlogs.as_ref().map(|all| {
            let backlog = Arc::default();
            all.lock().push(Arc::downgrade(&backlog));
            backlog
        });
        Queue { driver: self.driver, backlog }
    }

    pub fn synchronize_all(&self) -> Result<()> {
        if let Some(backlogs) = &self.backlogs {
            let open: Vec<_> = backlogs.lock().iter().filter_map(Weak::upgrade).collect();
            open.iter().for_each(|backlog| backlog.run_until(usize::MAX));
        }
        self.driver.synchronize(true)
    }
}

/// The calling thread's ordered work.
pub struct Queue {
    driver: Driver,
    backlog: Option<Arc<Backlog>>,
}

impl Queue {
    pub fn is_deferred(&self) -> bool {
        self.backlog.is_some()
    }

    /// # Safety
    /// `args` must meet the contract in the launcher's header when its turn comes.
    pub unsafe fn submit<K: Kernel>(&self, args: K) -> Result<()> {
        let driver = self.driver;
        // SAFETY: the caller vouches for `args`.
        let run = move || unsafe { driver.call(args) };
        let Some(backlog) = &self.backlog else { return run() };
        let work = Work(Box::new(move || run().expect("host launchers do not fail")));
        backlog.0.lock().waiting.push_back(work);
        Ok(())
    }

    pub fn synchronize(&self) -> Result<()> {
        if let Some(backlog) = &self.backlog {
            backlog.run_until(usize::MAX);
        }
        self.driver.synchronize(false)
    }

    /// Marks the end of the work submitted so far.
    pub fn record(&self) -> Result<Event> {
        let position = self.backlog.as_ref().map(|backlog| {
            let state = backlog.0.lock();
            (Arc::clone(backlog), state.done + state.waiting.len())
        });
        let (handle, _) = event_step(self.driver, EventStep::Record, 0)?;
        Ok(Event { driver: self.driver, handle, position })
    }

    /// Holds back this queue's later work until `event` is reached.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        if let Some((backlog, position)) = &event.position {
            backlog.run_until(*position);
        }
        event_step(self.driver, EventStep::Await, event.handle).map(drop)
    }
}

pub struct Event {
    driver: Driver,
    handle: usize,
    position: Option<(Arc<Backlog>, usize)>,
}

impl Event {
    pub fn is_reached(&self) -> Result<bool> {
        match &self.position {
            Some((backlog, position)) => Ok(backlog.0.lock().done >= *position),
            None => Ok(event_step(self.driver, EventStep::Query, self.handle)?.1),
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _ = event_step(self.driver, EventStep::Destroy, self.handle);
    }
}

fn event_step(driver: Driver, step: EventStep, handle: usize) -> Result<(usize, bool)> {
    let mut event = null_mut::<c_void>().with_addr(handle);
    let mut reached = false;
    // SAFETY: the call writes only these two locals, and a handle comes from a live `Event`.
    unsafe { driver.call(EventArgs { step, event: &mut event, reached: &mut reached })? };
    Ok((event.addr(), reached))
}
