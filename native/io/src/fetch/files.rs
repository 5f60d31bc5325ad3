//! One task's files, and when and on which thread their ranges are read.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{io, mem};

use ferro_device::{Cancellation, Device};

use super::bytes::{Bytes, RemoteFiles};
use super::local::LocalFile;
use super::requests;
use super::staged::Staged;
use crate::refusal::Readable;
use crate::threads::{FETCHERS, Pending};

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
    is_readable: AtomicBool,
    files: Files,
}

impl Files {
    pub fn new(device: &Arc<Device>, remote: Option<Arc<dyn RemoteFiles>>) -> Self {
        Self { device: Arc::clone(device), remote, bytes_read: Arc::default() }
    }

    pub fn is_remote(&self, path: &str) -> bool {
        self.remote.is_some() && !path.starts_with('/')
    }

    pub fn open(&self, path: &str) -> io::Result<OpenFile> {
        let remote = self.remote.as_ref().filter(|_| self.is_remote(path));
        let bytes = match remote {
            Some(remote) => remote.open(path)?,
            None => Box::new(LocalFile::open(Path::new(path))?),
        };
        let (is_remote, is_readable) = (remote.is_some(), AtomicBool::new(remote.is_none()));
        Ok(OpenFile { path: path.into(), bytes, is_remote, is_readable, files: self.clone() })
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

    /// As [`RemoteFiles::marked_rows`].
    pub fn marked_rows(&self, name: &str) -> io::Result<Vec<i64>> {
        let remote = self.files.remote.as_ref();
        remote.ok_or_else(|| io::Error::other("nothing knows its deleted rows"))?.marked_rows(name)
    }

    pub fn is_remote(&self) -> bool {
        self.is_remote
    }

    /// Begins to get some ranges. A store's answers are waited for, on threads that need no core.
    /// Reading a local file is a copy, and is left to the thread that goes on to use the bytes.
    pub fn fetch(self: &Arc<Self>, ranges: &[Option<Range<u64>>]) -> Vec<Option<Fetch>> {
        let requests = match self.is_remote {
            true => requests::plan(ranges),
            false => {
                (0..ranges.len()).filter(|&at| ranges[at].is_some()).map(|at| vec![at]).collect()
            }
        };
        let mut fetches: Vec<_> = ranges.iter().map(|_| None).collect();
        for members in requests {
            let own: Vec<_> = members.iter().filter_map(|&at| ranges[at].clone()).collect();
            let file = Arc::clone(self);
            let read = move || file.read_together(&own);
            let request =
                if self.is_remote { FETCHERS.spawn(read) } else { Pending::deferred(read) };
            for (place, at) in members.into_iter().enumerate() {
                fetches[at] = Some(Fetch { request: request.clone(), place });
            }
        }
        fetches
    }

    /// Gives what a cache has of a range, if this reader could have read that itself. A store may tell a
    /// file's status to one who cannot.
    pub fn vouch_for<T: Send + 'static>(
        self: &Arc<Self>,
        range: Range<u64>,
        kept: T,
    ) -> Pending<Readable<T>> {
        self.files.bytes_read.fetch_add(range.end - range.start, Relaxed);
        let file = Arc::clone(self);
        Pending::deferred(move || {
            if !file.is_readable.load(Relaxed) {
                file.read_exact_at(&mut [0], range.start)?;
            }
            Ok(kept)
        })
    }

    /// Gets a range now.
    pub fn read(&self, range: Range<u64>) -> io::Result<Staged> {
        Ok(self.read_together(&[range])?.remove(0))
    }

    pub fn read_exact_at(&self, to: &mut [u8], offset: u64) -> io::Result<()> {
        self.request(&mut [(offset, to)])
    }

    fn read_together(&self, ranges: &[Range<u64>]) -> io::Result<Vec<Staged>> {
        let room =
            |range: &Range<u64>| Staged::new(self.device(), (range.end - range.start) as usize);
        let mut buffers: Vec<_> = ranges.iter().map(room).collect();
        let parts = ranges.iter().zip(&mut buffers).map(|(range, to)| (range.start, &mut **to));
        self.request(&mut parts.collect::<Vec<_>>())?;
        Ok(buffers)
    }

    fn request(&self, parts: &mut [(u64, &mut [u8])]) -> io::Result<()> {
        self.files.bytes_read.fetch_add(parts.iter().map(|(_, to)| to.len() as u64).sum(), Relaxed);
        self.bytes.read(parts).inspect(|()| self.is_readable.store(true, Relaxed))
    }
}

/// A range that is on its way, perhaps with others.
pub struct Fetch {
    request: Pending<io::Result<Vec<Staged>>>,
    place: usize,
}

impl Fetch {
    pub fn wait(self, killed: Option<&Cancellation>) -> io::Result<Staged> {
        let own = |answer: &mut io::Result<Vec<Staged>>| match answer {
            Ok(all) => Ok(mem::replace(&mut all[self.place], Staged::Pageable(Vec::new()))),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        };
        self.request.share(killed, own).unwrap_or_else(|| Err(io::ErrorKind::Interrupted.into()))
    }
}
