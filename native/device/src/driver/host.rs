//! The host's own memory and, for tests, work that it holds back.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::ptr::null_mut;

use parking_lot::Mutex;

const PAGE_BYTES: usize = 4096;

/// Pages that cost nothing until they are touched.
pub fn map_pages(bytes: usize) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let address = map(bytes, flags, -1).ok()?;
    // SAFETY: the range was just mapped, and advice changes none of its bytes.
    unsafe { libc::madvise(address as _, bytes, libc::MADV_HUGEPAGE) };
    Some(address)
}

/// # Safety
/// The range must be mapped, and not in use.
pub unsafe fn touch_pages(address: usize, bytes: usize) {
    for page in (address..address + bytes).step_by(PAGE_BYTES) {
        // SAFETY: the caller vouches for the range.
        unsafe { (page as *mut u8).write_volatile(0) };
    }
}

/// # Safety
/// The range must be one whole mapping, and not in use.
pub unsafe fn unmap_pages(address: usize, bytes: usize) {
    // SAFETY: the caller vouches for the range.
    unsafe { libc::munmap(address as _, bytes) };
}

fn map(bytes: usize, flags: i32, descriptor: i32) -> io::Result<usize> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the system chooses an address that is not in use.
    match unsafe { libc::mmap(null_mut(), bytes, access, flags, descriptor, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        address => Ok(address as usize),
    }
}

/// A file in memory, mapped. It is sealed, so that nobody can cut it short of the mapping.
pub struct SharedFile {
    file: File,
    pub address: usize,
    pub bytes: usize,
}

impl SharedFile {
    pub fn create(bytes: usize) -> io::Result<Self> {
        let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
        // SAFETY: the name is a C string, and the new descriptor has no other owner.
        let file =
            unsafe { File::from_raw_fd(checked(libc::memfd_create(c"ferro".as_ptr(), flags))?) };
        file.set_len(bytes as u64)?;
        // SAFETY: the descriptor is open, and the call takes no pointer.
        checked(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_SHRINK) })?;
        Self::map(file)
    }

    pub fn open(path: &str) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        // SAFETY: the descriptor is open, and the call takes no pointer.
        let seals = checked(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GET_SEALS) })?;
        if seals & libc::F_SEAL_SHRINK == 0 {
            return Err(io::Error::other("it is not sealed"));
        }
        Self::map(file)
    }

    fn map(file: File) -> io::Result<Self> {
        let bytes = file.metadata()?.len() as usize;
        Ok(Self { address: map(bytes, libc::MAP_SHARED, file.as_raw_fd())?, bytes, file })
    }

    /// What another process of this user opens.
    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.file.as_raw_fd())
    }
}

impl Drop for SharedFile {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own, and its owner has waited for all work on it.
        unsafe { unmap_pages(self.address, self.bytes) };
    }
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

struct Work(Box<dyn FnOnce()>);

// SAFETY: work holds only a launcher's plain arguments, whose pointers any thread may follow.
unsafe impl Send for Work {}

/// Work that the host device holds back, as a GPU may, so that tests notice a missing wait.
#[derive(Default)]
pub struct Backlog(Mutex<BacklogState>);

#[derive(Default)]
struct BacklogState {
    waiting: VecDeque<Work>,
    done: usize,
}

impl Backlog {
    /// # Safety
    /// Any thread must be able to do the work.
    pub unsafe fn push(&self, work: impl FnOnce() + 'static) {
        self.0.lock().waiting.push_back(Work(Box::new(work)));
    }

    /// The position after the last work.
    pub fn end(&self) -> usize {
        let state = self.0.lock();
        state.done + state.waiting.len()
    }

    pub fn has_reached(&self, position: usize) -> bool {
        self.0.lock().done >= position
    }

    pub fn run_until(&self, position: usize) {
        let mut state = self.0.lock();
        while state.done < position
            && let Some(work) = state.waiting.pop_front()
        {
            work.0();
            state.done += 1;
        }
    }
}
