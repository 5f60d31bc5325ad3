//! What neighbours say to each other, and who may.

use std::io::{self, BufReader, Read, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;

use ferro_column::Outline;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::stores::BlockRun;

/// A neighbour that hangs is not waited for. Later reads follow [`Wire::has_news`].
const WELCOME_WAIT: Duration = Duration::from_secs(30);

/// How to reach an executor.
#[derive(Clone)]
pub struct Address {
    /// Of an abstract socket, which another machine or container cannot see.
    pub name: String,
    /// Known to the application's processes alone.
    pub secret: String,
}

/// The server's first message.
#[derive(Serialize, Deserialize)]
pub struct Welcome {
    pub handle: Vec<u8>,
    pub window_bytes: usize,
    /// The window starts with this, which proves that the handle has opened the right memory.
    pub greeting: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The start of a new block, with the first of these rows.
    Rows { shuffle: i32, runs: Vec<BlockRun>, first: usize, most: usize },
    /// The next bytes of the last block.
    More,
}

/// One for each request, once the window is filled.
pub type Reply = Result<Sent, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sent {
    pub block: Outline,
    /// Whether the runs end with this block.
    pub is_last: bool,
}

pub struct Wire(BufReader<UnixStream>);

impl Address {
    pub(crate) fn bind(&self) -> io::Result<UnixListener> {
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&self.name)?)
    }

    pub(super) fn connect(&self) -> io::Result<Wire> {
        let mut socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(&self.name)?)?;
        check_user(&socket)?;
        socket.set_read_timeout(Some(WELCOME_WAIT))?;
        socket.write_all(self.secret.as_bytes())?;
        Ok(Wire(BufReader::new(socket)))
    }

    pub(crate) fn admit(&self, mut socket: UnixStream) -> io::Result<Wire> {
        check_user(&socket)?;
        let mut secret = vec![0; self.secret.len()];
        socket.read_exact(&mut secret)?;
        if secret != self.secret.as_bytes() {
            return Err(io::Error::other("it is of another application"));
        }
        Ok(Wire(BufReader::new(socket)))
    }
}

/// Anybody may use an abstract socket's name.
fn check_user(socket: &UnixStream) -> io::Result<()> {
    if rustix::net::sockopt::socket_peercred(socket)?.uid != rustix::process::geteuid() {
        return Err(io::Error::other("it belongs to another user"));
    }
    Ok(())
}

impl Wire {
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut bytes = Vec::new();
        ciborium::into_writer(message, &mut bytes).map_err(io::Error::other)?;
        self.0.get_mut().write_all(&bytes)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        ciborium::from_reader(&mut self.0).map_err(io::Error::other)
    }

    /// Waits for a message or the end, but not for long.
    pub fn has_news(&self) -> bool {
        self.events(&Timespec { tv_sec: 0, tv_nsec: 50_000_000 }).contains(PollFlags::IN)
    }

    pub fn is_closed(&self) -> bool {
        self.events(&Timespec::default()).contains(PollFlags::HUP)
    }

    /// None if a signal cuts the wait short.
    fn events(&self, patience: &Timespec) -> PollFlags {
        let mut watched = [PollFd::new(self.0.get_ref(), PollFlags::IN)];
        poll(&mut watched, Some(patience)).map_or(PollFlags::empty(), |_| watched[0].revents())
    }
}
