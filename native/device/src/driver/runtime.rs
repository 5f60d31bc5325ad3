//! What is left to the CUDA runtime, through which kernels and CUB are launched, and what its errors
//! mean for the process. The driver's errors have the same numbers.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::abi::Kernel;
use crate::error::{Error, Result};

mod kernels {
    use crate::abi::*;
    include!(concat!(env!("OUT_DIR"), "/device.rs"));
}

const ILLEGAL_ADDRESS: i32 = 700;
/// After one of these, every CUDA call of the process fails.
const STICKY: [i32; 11] = [214, 220, ILLEGAL_ADDRESS, 702, 710, 714, 715, 716, 717, 718, 719];

pub const IS_BUILT: bool = kernels::ProbeArgs::CUDA.is_some();

static GPU_IS_LOST: AtomicBool = AtomicBool::new(false);

/// Whether a sticky error has left this process unable to use its GPU.
pub fn is_gpu_lost() -> bool {
    GPU_IS_LOST.load(Relaxed)
}

pub fn failure(call: &'static str, code: i32, text: String) -> Error {
    GPU_IS_LOST.fetch_or(STICKY.contains(&code), Relaxed);
    Error::Cuda { call, code, text }
}

pub fn injected_loss(call: &'static str) -> Error {
    failure(call, ILLEGAL_ADDRESS, "injected by a test".into())
}

/// Calls the GPU's build of a launcher.
///
/// # Safety
/// `args` must meet the contract in the launcher's header. If that launches anything, `stream` must
/// be a live stream of the calling thread's context.
pub unsafe fn call<K: Kernel>(args: K, stream: *mut c_void) -> Result<()> {
    let launcher = K::CUDA.expect("no GPU is opened in a build without CUDA");
    // SAFETY: the caller vouches for both.
    match unsafe { launcher(args, stream) } {
        0 => Ok(()),
        code => Err(failure(K::NAME, code, describe(code))),
    }
}

/// Fails unless the library has code for the GPU of the calling thread's context.
pub fn probe() -> Result<()> {
    // SAFETY: the arguments hold no pointer, and nothing is launched.
    unsafe { call(kernels::ProbeArgs { unused: 0 }, null_mut()) }
}

/// Opens an NVTX range on this thread or, for `None`, closes the innermost. With no profiler
/// attached, that does nothing.
pub fn range(name: Option<&str>) {
    let (name, size) = name.map_or((null(), 0), |name| (name.as_ptr(), name.len()));
    // SAFETY: the call reads only the name, and before it returns.
    let _ = unsafe { call(kernels::RangeArgs { name, size }, null_mut()) };
}

fn describe(code: i32) -> String {
    let mut text = null();
    // SAFETY: the call cannot fail, and points `text` at a static C string.
    unsafe {
        let _ = call(kernels::DescribeErrorArgs { code, text: &mut text }, null_mut());
        CStr::from_ptr(text.cast()).to_string_lossy().into_owned()
    }
}
