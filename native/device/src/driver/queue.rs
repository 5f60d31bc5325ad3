//! Ordered work on either device, and events that mark a place in it.

use std::ptr::{self, null_mut};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use super::cuda;
use super::host::Backlog;
use super::runtime;
use crate::abi::Kernel;
use crate::error::Result;

/// Any thread may add to it.
pub enum Queue {
    Cuda(cuda::Stream),
    /// The host does each piece of work at once...
    Immediate,
    /// ...or, in tests, when something waits for it.
    Deferred(Arc<Backlog>),
}

impl Queue {
    /// # Safety
    /// `args` must meet the contract in the launcher's header when its turn comes.
    pub unsafe fn launch<K: Kernel>(&self, args: K) -> Result<()> {
        // SAFETY: the caller vouches for `args`.
        unsafe {
            match self {
                Self::Cuda(stream) => stream.launch(args),
                _ => self.on_host(move || assert_eq!(K::HOST(args, null_mut()), 0, "{}", K::NAME)),
            }
        }
    }

    /// # Safety
    /// The ranges must not overlap, and must stay valid until the copy has run.
    pub unsafe fn copy(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe {
            match self {
                _ if bytes == 0 => Ok(()),
                Self::Cuda(stream) => stream.copy(to.addr(), from.addr(), bytes),
                _ => self.on_host(move || ptr::copy_nonoverlapping(from, to, bytes)),
            }
        }
    }

    /// # Safety
    /// The range must be device memory that stays valid until the fill has run.
    pub unsafe fn fill(&self, to: *mut u8, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe {
            match self {
                _ if bytes == 0 => Ok(()),
                Self::Cuda(stream) => stream.fill(to.addr(), byte, bytes),
                _ => self.on_host(move || to.write_bytes(byte, bytes)),
            }
        }
    }

    /// Memory of its own allocation, for this queue's later work. Gives `None` if there is too little.
    pub fn allocate(&self, bytes: usize, alignment: usize) -> Result<Option<usize>> {
        match self {
            Self::Cuda(stream) => stream.allocate(bytes),
            _ => {
                // SAFETY: the size is a multiple of the alignment, as the call asks.
                let at =
                    unsafe { libc::aligned_alloc(alignment, bytes.next_multiple_of(alignment)) };
                Ok((!at.is_null()).then_some(at as usize))
            }
        }
    }

    /// # Safety
    /// The address must be from [`Self::allocate`], and only this queue's work so far may use it.
    pub unsafe fn free(&self, address: usize) -> Result<()> {
        // SAFETY: the caller vouches for the address.
        unsafe {
            match self {
                Self::Cuda(stream) => stream.free(address),
                _ => self.on_host(move || libc::free(address as _)),
            }
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        match self {
            Self::Cuda(stream) => stream.synchronize()?,
            Self::Immediate => {}
            Self::Deferred(backlog) => backlog.run_until(usize::MAX),
        }
        Ok(())
    }

    /// Marks the end of the work so far.
    pub fn record(&self) -> Result<Event> {
        Ok(match self {
            Self::Cuda(stream) => Event::Cuda(stream.record()?),
            Self::Immediate => Event::Past,
            Self::Deferred(backlog) => Event::Position(Arc::clone(backlog), backlog.end()),
        })
    }

    /// Holds back this queue's later work until `event` is reached.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        match (self, event) {
            (Self::Cuda(stream), Event::Cuda(event)) => stream.wait_for(event),
            _ => event.wait_until(Instant::now()),
        }
    }

    /// Does some work under a name, which a GPU's profiler shows.
    pub fn named<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let Self::Cuda(_) = self else { return work() };
        runtime::range(Some(name));
        let result = work();
        runtime::range(None);
        result
    }

    /// # Safety
    /// Any thread must be able to do the work.
    unsafe fn on_host(&self, work: impl FnOnce() + 'static) -> Result<()> {
        match self {
            // SAFETY: the caller vouches for the work.
            Self::Deferred(backlog) => unsafe { backlog.push(work) },
            _ => work(),
        }
        Ok(())
    }
}

pub enum Event {
    Cuda(cuda::Event),
    Past,
    Position(Arc<Backlog>, usize),
}

impl Event {
    pub fn is_reached(&self) -> Result<bool> {
        match self {
            Self::Cuda(event) => event.is_reached(),
            Self::Past => Ok(true),
            Self::Position(backlog, position) => Ok(backlog.has_reached(*position)),
        }
    }

    /// Waits for the event, but for a GPU's no longer than the deadline.
    pub fn wait_until(&self, deadline: Instant) -> Result<()> {
        if let Self::Position(backlog, position) = self {
            backlog.run_until(*position);
        }
        while !self.is_reached()? && Instant::now() < deadline {
            thread::yield_now();
        }
        Ok(())
    }
}
