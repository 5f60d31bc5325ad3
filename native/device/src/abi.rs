//! What generated kernel bindings build on, and Rust's view of `kernels/common/types.h`.

use std::ffi::c_void;

pub use crate::launcher;

include!(concat!(env!("OUT_DIR"), "/common.rs"));

/// The arguments of a launcher. [`Stream::launch`](crate::Stream::launch) runs them.
pub trait Kernel: Copy + 'static {
    const NAME: &str;
    const HOST: Launcher<Self>;
    /// `None` in a build without CUDA.
    const CUDA: Option<Launcher<Self>>;
}

pub type Launcher<Args> = unsafe extern "C" fn(args: Args, stream: *mut c_void) -> i32;

/// Ties a struct to the two builds of its launcher.
#[macro_export]
macro_rules! launcher {
    ($args:ident, $host:ident, $cuda:ident) => {
        #[allow(improper_ctypes)]
        unsafe extern "C" {
            fn $host(args: $args, stream: *mut std::ffi::c_void) -> i32;
            #[cfg(feature = "cuda")]
            fn $cuda(args: $args, stream: *mut std::ffi::c_void) -> i32;
        }
        impl $crate::abi::Kernel for $args {
            const NAME: &str = stringify!($args);
            const HOST: $crate::abi::Launcher<Self> = $host;
            #[cfg(feature = "cuda")]
            const CUDA: Option<$crate::abi::Launcher<Self>> = Some($cuda);
            #[cfg(not(feature = "cuda"))]
            const CUDA: Option<$crate::abi::Launcher<Self>> = None;
        }
    };
}
