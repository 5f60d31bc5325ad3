//! One task's files, and when and on which thread their ranges are read.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ferro_device::Device;

use super::bytes::{Bytes, RemoteFiles};
use super::local::LocalFile;
use super::staged::Staged;
use crate::threads::{self, Pending};

#[derive(Clone)]
pub struct Files {
    pub device: Arc<Device>,
    remote: Option<Arc<dyn RemoteFiles>>,
    bytes_read: Arc<AtomicU64>,
}

pub struct OpenFile {
    pub path: String,
    bytes: Box<dyn Bytes>,
    is_remote: bool,
    files: Files,
}

impl Files {
    pub fn new(device: &Arc<Device>, remote: Option<Arc<dyn RemoteFiles>>) -> Self {
        Self { device: Arc::clone(device), remote, bytes_read: Arc::default() }
    }

    pub fn open(&self, path: &str) -> io::Result<OpenFile> {
        let remote = self.remote.as_ref().filter(|_| !path.starts_with('/'));
        let bytes = match remote {
            Some(remote) => remote.open(path)?,
            None => Box::new(LocalFile::open(Path::new(path))?),
        };
        Ok(OpenFile { path: path.into(), bytes, is_remote: remote.is_some(), files: self.clone() })
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }
}

impl OpenFile {
    pub fn device(&self) -> &Arc<Device> {
        &self.files.device
    }

    pub fn size(&self) -> u64 {
        self.bytes.size()
    }

    /// As [`Bytes::identity`].
    pub fn identity(&self) -> Option<&str> {
        self.bytes.identity()
    }

    /// Begins to get a range. A store's answer is waited for, on a thread that needs no core. Reading
    /// a local file is a copy, and is left to the thread that goes on to use the bytes.
    pub fn fetch(self: &Arc<Self>, range: Range<u64>) -> Pending<io::Result<Staged>> {
        let file = Arc::clone(self);
        let read = move || file.read(range);
        if self.is_remote { threads::FETCHERS.spawn(read) } else { Pending::deferred(read) }
    }

    /// Gets a range now.
    pub fn read(&self, range: Range<u64>) -> io::Result<Staged> {
        let mut bytes = Staged::new(self.device(), (range.end - range.start) as usize);
        self.read_exact_at(&mut bytes, range.start)?;
        Ok(bytes)
    }

    pub fn read_exact_at(&self, to: &mut [u8], offset: u64) -> io::Result<()> {
        self.files.bytes_read.fetch_add(to.len() as u64, Relaxed);
        self.bytes.read_exact_at(to, offset)
    }
}
