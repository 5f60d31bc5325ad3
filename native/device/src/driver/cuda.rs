//! A GPU, through NVIDIA's driver, which `cudarc` loads when it is first needed.
//!
//! This uses `cudarc`'s thin layer. Its owning types keep an error that they meet in a drop for some
//! later call, which here may be another task's.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};
use parking_lot::Mutex;

use super::runtime;
use crate::abi::Kernel;
use crate::error::{Error, Result};

/// CUDA 13.0, which came with release 580 of the driver.
const LEAST_DRIVER: i32 = 13000;
/// CUDA's fixed handle for the stream that every other waits for.
const LEGACY_STREAM: usize = 1;
const OUT_OF_MEMORY: i32 = CUresult::CUDA_ERROR_OUT_OF_MEMORY as i32;

thread_local! {
    /// The context that is current on this thread.
    static BOUND: Cell<usize> = const { Cell::new(0) };
}

/// A GPU's primary context, which the CUDA runtime uses too and which lasts as long as the process.
pub struct Gpu {
    pub number: i32,
    pub name: String,
    device: sys::CUdevice,
    context: usize,
    has_one_stream: bool,
    /// Streams of tasks that have ended.
    idle_streams: Mutex<Vec<usize>>,
}

impl Gpu {
    pub fn open(number: i32, has_one_stream: bool) -> Result<Arc<Self>> {
        start_driver()?;
        let device = result::device::get(number)
            .map_err(|_| Error::NoGpu(format!("there is no GPU number {number}")))?;
        let name = result::device::get_name(device).map_err(failed("cuDeviceGetName"))?;
        let idle_streams = Mutex::default();
        let mut gpu = Self { number, name, device, context: 0, has_one_stream, idle_streams };
        match gpu.create_context() {
            Ok(()) => Ok(Arc::new(gpu)),
            // A GPU that is there but full must not pass for no GPU.
            Err(Error::Cuda { code, text, .. }) if code != OUT_OF_MEMORY => {
                let major =
                    gpu.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
                let minor =
                    gpu.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
                Err(Error::NoGpu(format!("{} (sm_{major}{minor}): {text}", gpu.name)))
            }
            Err(other) => Err(other),
        }
    }

    fn create_context(&mut self) -> Result<()> {
        // SAFETY: the device came from the driver.
        let context = unsafe { result::primary_ctx::retain(self.device) };
        self.context = context.map_err(failed("cuDevicePrimaryCtxRetain"))? as usize;
        // A task that waits for the GPU leaves its core to a reader thread that has work.
        let yielding = sys::CUctx_flags::CU_CTX_SCHED_YIELD;
        self.call("cuCtxSetFlags", || result::ctx::set_flags(yielding))?;
        runtime::probe()
    }

    fn attribute(&self, attribute: Attribute) -> Result<i32> {
        // SAFETY: the device came from the driver.
        unsafe { result::device::get_attribute(self.device, attribute) }
            .map_err(failed("cuDeviceGetAttribute"))
    }

    /// The bytes that are free, and all.
    pub fn memory(&self) -> Result<(usize, usize)> {
        self.call("cuMemGetInfo", result::mem_get_info)
    }

    /// Readies the driver's own pool, which not every GPU has, for [`Stream::allocate`].
    pub fn enable_stream_ordered_memory(&self) -> Result<()> {
        if self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
            return Err(Error::Limit(format!(
                "{} lacks cudaMallocAsync, which spark.ferro.memory.allocator=async needs",
                self.name
            )));
        }
        let mut keep_everything = u64::MAX;
        // SAFETY: the pool is this device's, and the attribute's value is 64 bits wide.
        self.call("cuMemPoolSetAttribute", || unsafe {
            result::mem_pool::set_attribute(
                result::device::get_default_mem_pool(self.device)?,
                sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                (&raw mut keep_everything).cast(),
            )
        })
    }

    /// Gives `None` if the GPU is full.
    pub fn allocate(&self, bytes: usize) -> Result<Option<usize>> {
        // SAFETY: the memory is only handed on as an address.
        let address = self.call("cuMemAlloc", || unsafe { result::malloc_sync(bytes) });
        Ok(unless_full(address)?.map(|address| address as usize))
    }

    /// # Safety
    /// The address must be from [`Self::allocate`], and no work may still use it.
    pub unsafe fn free(&self, address: usize) -> Result<()> {
        // SAFETY: the caller vouches for it.
        self.call("cuMemFree", || unsafe { result::free_sync(address as u64) })
    }

    /// Lets the GPU reach host memory at the same address. Gives `None` if it cannot lock so much.
    ///
    /// # Safety
    /// The range must stay mapped until [`Self::unpin`].
    pub unsafe fn pin(&self, address: usize, bytes: usize) -> Result<Option<()>> {
        // SAFETY: the caller vouches for the range.
        unless_full(self.call("cuMemHostRegister", || unsafe {
            let flags = sys::CU_MEMHOSTREGISTER_DEVICEMAP;
            sys::cuMemHostRegister_v2(address as *mut c_void, bytes, flags).result()
        }))
    }

    /// # Safety
    /// The address must have been pinned, and no work may still use it.
    pub unsafe fn unpin(&self, address: usize) -> Result<()> {
        // SAFETY: the caller vouches for it.
        self.call("cuMemHostUnregister", || unsafe {
            sys::cuMemHostUnregister(address as *mut c_void).result()
        })
    }

    /// The handle by which another process opens the whole allocation that starts at `address`.
    pub fn export(&self, address: usize) -> Result<Vec<u8>> {
        let mut handle = sys::CUipcMemHandle { reserved: [0; _] };
        // SAFETY: the call writes only `handle`, and refuses an address that is no allocation.
        self.call("cuIpcGetMemHandle", || unsafe {
            sys::cuIpcGetMemHandle(&mut handle, address as u64).result()
        })?;
        Ok(bytemuck::cast_slice(&handle.reserved).to_vec())
    }

    /// Maps another process's allocation, and gives its address and size. If it lies on another GPU,
    /// this turns on peer access to that one.
    pub fn import(&self, handle: &[u8]) -> Result<(usize, usize)> {
        let reserved = bytemuck::cast_slice(handle).try_into();
        let reserved = reserved.map_err(|_| Error::BadData("not a CUDA IPC handle".into()))?;
        let (mut address, mut bytes) = (0, 0);
        // SAFETY: the calls write only these two locals, and the driver checks the handle.
        self.call("cuIpcOpenMemHandle", || unsafe {
            let peers = sys::CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS as u32;
            let handle = sys::CUipcMemHandle { reserved };
            sys::cuIpcOpenMemHandle_v2(&mut address, handle, peers).result()?;
            sys::cuMemGetAddressRange_v2(std::ptr::null_mut(), &mut bytes, address).result()
        })?;
        Ok((address as usize, bytes))
    }

    /// # Safety
    /// The address must be from [`Self::import`], and no work may still use it.
    pub unsafe fn close_import(&self, address: usize) -> Result<()> {
        // SAFETY: the caller vouches for it.
        self.call("cuIpcCloseMemHandle", || unsafe {
            sys::cuIpcCloseMemHandle(address as u64).result()
        })
    }

    pub fn synchronize(&self) -> Result<()> {
        self.call("cuCtxSynchronize", result::ctx::synchronize)
    }

    pub fn stream(self: &Arc<Self>) -> Result<Stream> {
        let idle = self.idle_streams.lock().pop();
        let create = || result::stream::create(result::stream::StreamKind::NonBlocking);
        let handle = match idle {
            Some(handle) => handle,
            None if self.has_one_stream => LEGACY_STREAM,
            None => self.call("cuStreamCreate", create)? as usize,
        };
        Ok(Stream { gpu: Arc::clone(self), handle })
    }

    fn bind(&self) -> Result<()> {
        if BOUND.get() != self.context {
            // SAFETY: the context is never released.
            unsafe { result::ctx::set_current(self.context as sys::CUcontext) }
                .map_err(failed("cuCtxSetCurrent"))?;
            BOUND.set(self.context);
        }
        Ok(())
    }

    fn call<T>(
        &self,
        name: &'static str,
        call: impl FnOnce() -> Result<T, DriverError>,
    ) -> Result<T> {
        self.bind()?;
        call().map_err(failed(name))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        for handle in std::mem::take(self.idle_streams.get_mut()) {
            // SAFETY: each `Stream` holds the GPU, so none is left that has this handle.
            let _ =
                self.call("cuStreamDestroy", || unsafe { result::stream::destroy(handle as _) });
        }
    }
}

/// Ordered work. Any thread may add to it.
pub struct Stream {
    gpu: Arc<Gpu>,
    handle: usize,
}

impl Stream {
    /// # Safety
    /// `args` must meet the contract in the launcher's header when its turn comes.
    pub unsafe fn launch<K: Kernel>(&self, args: K) -> Result<()> {
        self.gpu.bind()?;
        // SAFETY: the caller vouches for `args`, and the stream's context was just made current.
        unsafe { runtime::call(args, self.handle as *mut c_void) }
    }

    /// # Safety
    /// Both ranges must stay valid until the copy has run.
    pub unsafe fn copy(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        self.gpu.call("cuMemcpyAsync", || unsafe {
            sys::cuMemcpyAsync(to as u64, from as u64, bytes, self.raw()).result()
        })
    }

    /// # Safety
    /// The range must be device memory that stays valid until the fill has run.
    pub unsafe fn fill(&self, to: usize, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.gpu.call("cuMemsetD8Async", || unsafe {
            result::memset_d8_async(to as u64, byte, bytes, self.raw())
        })
    }

    /// Memory that this stream's later work may use. Gives `None` if the GPU is full.
    pub fn allocate(&self, bytes: usize) -> Result<Option<usize>> {
        // SAFETY: the stream is alive, and the memory is only handed on as an address.
        let allocate = || unsafe { result::malloc_async(self.raw(), bytes) };
        Ok(unless_full(self.gpu.call("cuMemAllocAsync", allocate))?.map(|at| at as usize))
    }

    /// # Safety
    /// The address must be from [`Self::allocate`], and only this stream's work so far may use it.
    pub unsafe fn free(&self, address: usize) -> Result<()> {
        // SAFETY: the caller vouches for it.
        self.gpu
            .call("cuMemFreeAsync", || unsafe { result::free_async(address as u64, self.raw()) })
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.gpu.call("cuStreamSynchronize", || unsafe { result::stream::synchronize(self.raw()) })
    }

    pub fn record(&self) -> Result<Event> {
        let create = || result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING);
        let handle = self.gpu.call("cuEventCreate", create)?;
        let event = Event { gpu: Arc::clone(&self.gpu), handle: handle as usize };
        // SAFETY: both are alive.
        self.gpu.call("cuEventRecord", || unsafe { result::event::record(handle, self.raw()) })?;
        Ok(event)
    }

    pub fn wait_for(&self, event: &Event) -> Result<()> {
        let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: both are alive.
        self.gpu.call("cuStreamWaitEvent", || unsafe {
            result::stream::wait_event(self.raw(), event.handle as _, flags)
        })
    }

    fn raw(&self) -> sys::CUstream {
        self.handle as _
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.handle != LEGACY_STREAM {
            self.gpu.idle_streams.lock().push(self.handle);
        }
    }
}

pub struct Event {
    gpu: Arc<Gpu>,
    handle: usize,
}

impl Event {
    pub fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        self.gpu.call("cuEventQuery", || match unsafe { result::event::query(self.handle as _) } {
            Err(DriverError(CUresult::CUDA_ERROR_NOT_READY)) => Ok(false),
            answer => answer.map(|()| true),
        })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is alive, and the driver keeps what work in flight needs of it.
        let destroy = || unsafe { result::event::destroy(self.handle as _) };
        let _ = self.gpu.call("cuEventDestroy", destroy);
    }
}

fn start_driver() -> Result<()> {
    let lacking = |cause: &str| Err(Error::NoGpu(cause.into()));
    if !runtime::IS_BUILT {
        return lacking("this jar was built without CUDA");
    }
    let mut version = 0;
    // SAFETY: NVIDIA's library is safe to load, and the call writes only `version`. Any other call
    // would panic without the library, or with an old one.
    let is_there = unsafe {
        sys::is_culib_present() && sys::cuDriverGetVersion(&mut version).result().is_ok()
    };
    if !is_there || version < LEAST_DRIVER {
        return lacking(
            "the NVIDIA driver (libcuda.so.1, release 580 or later) is missing or too old",
        );
    }
    match result::init() {
        Ok(()) => Ok(()),
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
            lacking("the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES")
        }
        Err(other) => lacking(&describe(other)),
    }
}

fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(|_| "unknown".into(), |text| text.to_string_lossy().into())
}

fn failed(call: &'static str) -> impl FnOnce(DriverError) -> Error {
    move |error| runtime::failure(call, error.0 as i32, describe(error))
}

fn unless_full<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Cuda { code: OUT_OF_MEMORY, .. }) => Ok(None),
        other => other.map(Some),
    }
}
