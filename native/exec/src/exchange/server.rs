//! Serves resident map output to [neighbours](crate::neighbours). Each link has a thread.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Weak};
use std::{io, thread};

use ferro_column::{Block, Slice};
use ferro_device::{Exported, Stream};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::neighbours::wire::{Address, Reply, Request, Sent, Welcome};
use crate::stores::BlockRun;

const MOST_WINDOW_BYTES: usize = 16 << 20;

/// Serves neighbours for as long as the engine lives.
pub fn listen(engine: &Arc<Engine>, address: Address) -> io::Result<()> {
    let (listener, engine) = (address.bind()?, Arc::downgrade(engine));
    let thread = || thread::Builder::new().name("ferro-neighbour".into());
    let accept = move || {
        for socket in listener.incoming().map_while(io::Result::ok) {
            let (engine, address) = (Weak::clone(&engine), address.clone());
            let _detached = thread().spawn(move || {
                let Err(cause) = serve(&engine, &address, socket);
                log::debug!("A link to a neighbour has ended: {cause}");
            });
        }
    };
    thread().spawn(accept).map(drop)
}

fn serve(
    engine: &Weak<Engine>,
    address: &Address,
    socket: UnixStream,
) -> Result<Infallible, Box<dyn std::error::Error>> {
    let engine = || engine.upgrade().ok_or("this executor has stopped");
    let mut wire = address.admit(socket)?;
    let (mut window, welcome) = Window::open(&*engine()?)?;
    wire.send(&welcome)?;
    loop {
        let request = wire.receive()?;
        let reply: Reply = window.fill(&*engine()?, request).map_err(|cause| cause.to_string());
        wire.send(&reply)?;
    }
}

struct Window {
    memory: Exported,
    bytes: usize,
    /// A block that is larger than the window, until the rest of it is asked for.
    unfinished: Option<Sending>,
}

struct Sending {
    block: Block,
    stream: Stream,
    sent: Sent,
    sent_bytes: usize,
}

impl Window {
    fn open(engine: &Engine) -> Result<(Self, Welcome)> {
        let (stream, greeting) = (engine.device.stream()?, fastrand::u64(1..));
        let bytes = engine.device.transfer_bytes().min(MOST_WINDOW_BYTES);
        let memory = Exported::zeroed(&stream, bytes)?;
        memory.copy_from(&stream, 0, &stream.upload(&[greeting])?)?;
        stream.sync()?;
        let welcome = Welcome { handle: memory.handle().into(), window_bytes: bytes, greeting };
        Ok((Self { memory, bytes, unfinished: None }, welcome))
    }

    fn fill(&mut self, engine: &Engine, request: Request) -> Result<Sent> {
        let unfinished = self.unfinished.take();
        let mut sending = match request {
            Request::Rows { shuffle, runs, first, most } => {
                Sending::start(engine, shuffle, &runs, first, most)?
            }
            Request::More => unfinished.ok_or(Error::Request("no block is unfinished".into()))?,
        };
        let Sending { block, stream, sent, sent_bytes } = &mut sending;
        let end = block.bytes().len().min(*sent_bytes + self.bytes);
        self.memory.copy_from(stream, 0, &block.bytes().slice(*sent_bytes..end))?;
        stream.sync()?;
        *sent_bytes = end;
        let sent = sent.clone();
        self.unfinished = (end < block.bytes().len()).then_some(sending);
        Ok(sent)
    }
}

impl Sending {
    fn start(
        engine: &Engine,
        shuffle: i32,
        runs: &[BlockRun],
        first: usize,
        most: usize,
    ) -> Result<Self> {
        let (device, stream) = (&engine.device, engine.device.stream()?);
        let all = engine.shuffles.slices(shuffle, runs)?;
        let end: usize = all.iter().map(Slice::rows).sum();
        if first >= end || most == 0 {
            return Err(Error::Request(format!("these blocks have no row {first}")));
        }
        let bytes = device.transfer_bytes().min(device.batch_bytes() / 4);
        let mut rest = VecDeque::from(Slice::range_of(&all, first..end));
        let rows = Slice::concat(&stream, &[], &Slice::take_first(&mut rest, most, bytes))?;
        let rows = rows.slice(0..rows.rows_within(&stream, 3 * bytes)?);
        let block = rows.to_block(&stream)?;
        let sent = Sent { block: block.outline(), is_last: first + rows.rows() == end };
        Ok(Self { block, stream, sent, sent_bytes: 0 })
    }
}
