//! The side that reads a neighbour's map output.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use ferro_column::{Block, Slice};
use ferro_device::{Imported, Stream};
use ferro_io::pieces;
use ferro_plan::DataType;
use parking_lot::{Condvar, Mutex};

use super::wire::{Address, Reply, Request, Sent, Welcome, Wire};
use crate::error::{Error, Result};
use crate::stores::BlockRun;

/// So many tasks can read from one neighbour at once.
const LINKS: usize = 8;

/// By the numbers that the JVM gave them.
#[derive(Default)]
pub struct Neighbours(Mutex<HashMap<usize, Arc<Neighbour>>>);

impl Neighbours {
    /// Fails if that executor is no neighbour, or if its memory cannot be opened from here.
    pub fn meet(&self, stream: &Stream, number: usize, address: &Address) -> io::Result<()> {
        // The windows of those that have gone would otherwise stay allocated.
        let gone: Vec<_> = self.0.lock().extract_if(|_, known| known.is_gone()).collect();
        drop(gone);
        let links = (0..LINKS).map(|_| Link::open(stream, address));
        let idle = Mutex::new(links.collect::<io::Result<_>>()?);
        self.0.lock().insert(number, Arc::new(Neighbour { idle, returned: Condvar::new() }));
        Ok(())
    }
}

struct Neighbour {
    idle: Mutex<Vec<Link>>,
    returned: Condvar,
}

impl Neighbour {
    fn is_gone(&self) -> bool {
        self.idle.lock().iter().any(|link| link.wire.is_closed())
    }

    fn with_link<T>(
        &self,
        stream: &Stream,
        work: impl FnOnce(&mut Link) -> Result<T>,
    ) -> Result<T> {
        let mut idle = self.idle.lock();
        while idle.is_empty() {
            stream.check_cancelled()?;
            self.returned.wait_for(&mut idle, Duration::from_millis(50));
        }
        let mut link = scopeguard::guard(idle.swap_remove(0), |link| {
            self.idle.lock().push(link);
            self.returned.notify_one();
        });
        drop(idle);
        work(&mut link)
    }
}

struct Link {
    wire: Wire,
    window: Imported,
    window_bytes: usize,
    /// A task that is cancelled leaves without its reply.
    is_reply_owed: bool,
}

impl Link {
    fn open(stream: &Stream, address: &Address) -> io::Result<Self> {
        let mut wire = address.connect()?;
        let Welcome { handle, window_bytes, greeting } = wire.receive()?;
        let open = || {
            let (window, word) =
                (Imported::open(stream.device(), &handle)?, stream.alloc::<u64>(1)?);
            window.copy_to(stream, 0, &word)?;
            stream.read::<u64>(&word, 0).map(|first| (window, first))
        };
        match open().map_err(io::Error::other)? {
            (window, first) if first == greeting => {
                Ok(Self { wire, window, window_bytes, is_reply_owed: false })
            }
            _ => Err(io::Error::other("its handle opens other memory here")),
        }
    }

    /// Fails only if this task is cancelled. What goes wrong with the neighbour is in the reply.
    fn ask(&mut self, stream: &Stream, request: &Request) -> Result<Reply> {
        if self.is_reply_owed {
            let _stale = self.reply(stream)?;
        }
        match self.wire.send(request) {
            Ok(()) => self.reply(stream),
            Err(cause) => Ok(Err(cause.to_string())),
        }
    }

    fn reply(&mut self, stream: &Stream) -> Result<Reply> {
        self.is_reply_owed = true;
        while !self.wire.has_news() {
            stream.check_cancelled()?;
        }
        self.is_reply_owed = false;
        Ok(self.wire.receive().unwrap_or_else(|_| Err("its executor has gone".into())))
    }
}

/// One task's reading of some blocks that a neighbour holds.
pub struct Fetch {
    neighbour: usize,
    shuffle: i32,
    runs: Vec<BlockRun>,
    /// `None` at the end.
    next_row: Option<usize>,
}

impl Fetch {
    /// No run is empty, and there is one at least.
    pub fn new(neighbour: usize, shuffle: i32, runs: Vec<BlockRun>) -> Self {
        Self { neighbour, shuffle, runs, next_row: Some(0) }
    }

    /// The next rows, about `most` or fewer, unless there are none. After a failure, they are still the next.
    pub fn next(
        &mut self,
        neighbours: &Neighbours,
        stream: &Stream,
        types: &[DataType],
        most: usize,
    ) -> Result<Option<Slice>> {
        let Some(first) = self.next_row else { return Ok(None) };
        let neighbour = neighbours.0.lock().get(&self.neighbour).cloned();
        let neighbour = neighbour.ok_or_else(|| self.lost("its executor has gone".into()))?;
        let request = Request::Rows { shuffle: self.shuffle, runs: self.runs.clone(), first, most };
        let (block, is_last) =
            neighbour.with_link(stream, |link| self.receive(link, stream, types, &request))?;
        let rows = Slice::store(stream, &block.into_batch(stream)?)?;
        self.next_row = (!is_last).then_some(first + rows.rows());
        Ok(Some(rows))
    }

    fn receive(
        &self,
        link: &mut Link,
        stream: &Stream,
        types: &[DataType],
        request: &Request,
    ) -> Result<(Block, bool)> {
        let Sent { block, is_last } = link.ask(stream, request)?.map_err(|why| self.lost(why))?;
        // SAFETY: the loop fills it with the block that the same plan made in the other executor.
        let block = unsafe { Block::unfilled(stream, types, &block)? };
        for part in pieces(0..block.bytes().len(), link.window_bytes) {
            if part.start > 0 {
                link.ask(stream, &Request::More)?.map_err(|why| self.lost(why))?;
            }
            link.window.copy_to(stream, 0, &block.bytes().slice(part))?;
            stream.sync()?;
        }
        Ok((block, is_last))
    }

    fn lost(&self, cause: String) -> Error {
        let (shuffle, map) = (self.shuffle, self.runs[0].map);
        Error::LostMapOutput { neighbour: Some(self.neighbour), shuffle, map, cause }
    }
}
