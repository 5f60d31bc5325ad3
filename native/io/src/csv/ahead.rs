//! Keeps reader threads busy with the pieces that a task will want next.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ferro_device::Device;
use ferro_plan::{CsvFormat, FileSplit};

use super::piece::Piece;
use crate::readers::{Pending, spawn};
use crate::storage::{self, Bytes, RemoteFiles};

const MAX_PIECE_BYTES: u64 = 4 << 20;
/// No further piece is begun while this many, or the bytes of one text, wait for the task.
const MAX_PIECES: usize = 32;

/// What a task and its jobs share.
pub struct Task {
    pub device: Arc<Device>,
    pub format: CsvFormat,
    pub splits: Vec<FileSplit>,
    pub remote: Option<Arc<dyn RemoteFiles>>,
}

/// A split's file, which the first of its jobs opens.
type SharedFile = Arc<OnceLock<io::Result<Box<dyn Bytes>>>>;

impl Task {
    /// The size of the pieces that are joined on the device.
    pub fn text_bytes(&self) -> u64 {
        self.device.transfer_bytes().min(self.device.batch_bytes() / 2) as u64
    }

    fn read(&self, split: usize, file: &SharedFile, range: Range<u64>) -> io::Result<Piece> {
        let (split, format) = (&self.splits[split], &self.format);
        let file = file.get_or_init(|| storage::open(&split.path, self.remote.as_deref()));
        let file = file.as_deref().map_err(|error| io::Error::other(error.to_string()))?;
        let mut piece = Piece::read(&self.device, file, range.clone(), format.line_end)?;
        if range.start == split.start {
            let wants_header = format.has_header && range.start == 0;
            match piece.skip_to_record(format) {
                Some(line) if wants_header => piece.take_header(line, format),
                None if wants_header && range.end < split.length => {
                    return Err(io::Error::other("its header is too far from its start"));
                }
                _ => {}
            }
        }
        Ok(piece)
    }
}

pub struct Reading {
    pub split: usize,
    pub range: Range<u64>,
    pub piece: Pending<io::Result<Piece>>,
}

pub struct ReadAhead {
    task: Arc<Task>,
    /// The first split with a piece that is not begun, how much of it is, and its file.
    split: usize,
    begun: u64,
    file: SharedFile,
    reading: VecDeque<Reading>,
}

impl ReadAhead {
    pub fn new(task: Arc<Task>) -> Self {
        Self { task, split: 0, begun: 0, file: Arc::default(), reading: VecDeque::new() }
    }

    /// The next piece, if there is one and it is `wanted`.
    pub fn next_if(&mut self, wanted: impl FnOnce(&Reading) -> bool) -> Option<Reading> {
        self.fill();
        let next = wanted(self.reading.front()?).then(|| self.reading.pop_front())?;
        self.fill();
        next
    }

    /// Forgets what is left of a split.
    pub fn abandon(&mut self, split: usize) {
        self.reading.retain(|reading| reading.split != split);
        if self.split == split {
            self.next_split();
        }
    }

    fn next_split(&mut self) {
        (self.split, self.begun, self.file) = (self.split + 1, 0, Arc::default());
    }

    fn fill(&mut self) {
        let text_bytes = self.task.text_bytes();
        let piece_bytes = (text_bytes / 4).min(MAX_PIECE_BYTES);
        let size = |reading: &Reading| reading.range.end - reading.range.start;
        while self.reading.len() < MAX_PIECES
            && self.reading.iter().map(size).sum::<u64>() < text_bytes
            && let Some(&FileSplit { start, length, .. }) = self.task.splits.get(self.split)
        {
            let range = start + self.begun..start + length.min(self.begun + piece_bytes);
            let (task, split, file) = (Arc::clone(&self.task), self.split, Arc::clone(&self.file));
            let wanted = range.clone();
            let piece = spawn(move || task.read(split, &file, wanted));
            self.begun = range.end - start;
            self.reading.push_back(Reading { split, range, piece });
            if self.begun == length {
                self.next_split();
            }
        }
    }
}
