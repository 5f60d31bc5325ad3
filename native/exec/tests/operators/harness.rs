//! Stands in for the JVM.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Slice};
use ferro_device::{Device, Options, Stream, testing};
use ferro_exec::plan::{Operator, Partitioning, Plan};
use ferro_exec::{Engine, Execution, Host, Piece, RemoteFiles, Result};
use ferro_plan::{DataType, Expr, Expressions, Op};

use crate::values::Row;

pub struct Task {
    pub engine: Arc<Engine>,
    pub stream: Stream,
    slots: Vec<VecDeque<Piece>>,
}

/// An engine whose small pool makes batches small, so that operators see many.
pub fn engine(device_memory: usize) -> Arc<Engine> {
    let options = Options { device_memory: Some(device_memory), ..testing::options() };
    Arc::new(Engine::new(Device::open(&options).unwrap()))
}

/// A sanitizer, which comes with the `async` allocator, takes milliseconds for a launch. So it gets
/// few rounds and rows, and no failing allocations.
pub fn is_sanitized() -> bool {
    testing::options().async_allocator
}

pub fn rounds(count: usize) -> std::ops::Range<usize> {
    if is_sanitized() { count - 1..count } else { 0..count }
}

pub fn many(rows: usize) -> usize {
    if is_sanitized() { 9000 } else { rows }
}

impl Task {
    pub fn new(engine: &Arc<Engine>) -> Self {
        Self {
            engine: Arc::clone(engine),
            stream: engine.device.stream().unwrap(),
            slots: Vec::new(),
        }
    }

    pub fn slot(&mut self, pieces: impl IntoIterator<Item = Piece>) -> u32 {
        self.slots.push(pieces.into_iter().collect());
        self.slots.len() as u32 - 1
    }

    /// The rows in at least five pieces, of which one is not packed.
    pub fn slot_of(&mut self, types: &[DataType], rows: &[Row]) -> u32 {
        let stream = self.stream.clone();
        self.slot(rows.chunks((rows.len() / 5 + 1).min(1000)).enumerate().map(|(index, rows)| {
            let batch = Batch::from_rows(&stream, types, rows).unwrap();
            if index == 2 {
                Piece::Shared(Slice::store(&stream, &batch).unwrap())
            } else {
                Piece::Packed(batch.pack(&stream).unwrap().to_vec())
            }
        }))
    }

    pub fn input(&mut self, types: &[DataType], rows: &[Row]) -> Box<Operator> {
        Box::new(Operator::Input { slot: self.slot_of(types, rows), types: types.to_vec() })
    }

    pub fn open(self, root: Operator, partitioning: Option<Partitioning>) -> Execution {
        let host = Rc::new(Slots(self.slots.into()));
        Execution::open(self.engine, self.stream, host, Plan { root, partitioning }).unwrap()
    }

    pub fn run(self, root: Operator) -> Result<Vec<Row>> {
        let (mut execution, mut rows) = (self.open(root, None), Vec::new());
        while execution.advance(false)?.is_some() {
            rows.extend(execution.current()?.to_rows(execution.stream())?);
        }
        Ok(rows)
    }
}

struct Slots(RefCell<Vec<VecDeque<Piece>>>);

impl Host for Slots {
    fn next(&self, slot: u32) -> Result<Option<Piece>> {
        Ok(self.0.borrow_mut()[slot as usize].pop_front())
    }

    fn next_ahead(&self, slot: u32) -> Result<Option<Piece>> {
        self.next(slot)
    }

    /// The slot's own number.
    fn parameters(&self, slot: u32) -> Result<Vec<u8>> {
        let mut message = Vec::new();
        ciborium::into_writer(&slot, &mut message).unwrap();
        Ok(message)
    }

    fn time_zone(&self) -> Result<Vec<u8>> {
        unreachable!("these tests have no ORC files")
    }

    fn send(&self, _: u32, _: &[u8]) -> Result<()> {
        unreachable!("these tests write no files")
    }

    fn remote_files(&self, _: u32) -> Result<Option<Arc<dyn RemoteFiles>>> {
        Ok(None)
    }

    fn read_with_spark(&self, _: u32, _: usize, _: u64, _: u64, reason: &str) -> Result<()> {
        panic!("{reason}")
    }

    fn read_text(&self, _: u32, _: &ferro_plan::FileSplit, _: usize) -> Result<Option<Vec<u8>>> {
        unreachable!("these tests read no compressed files")
    }

    /// The slot already holds the results.
    fn evaluate(&self, _: u32, _: &[u8]) -> Result<()> {
        Ok(())
    }
}

pub fn column(index: usize, data_type: DataType) -> Expr {
    Expr { op: Op::Column(index), args: Vec::new(), data_type }
}

/// The first columns, which have these types.
pub fn columns(types: &[DataType]) -> Expressions {
    Expressions {
        odd_rows: None,
        site: 0,
        list: types.iter().enumerate().map(|(index, &of)| column(index, of)).collect(),
        calls: Vec::new(),
    }
}
